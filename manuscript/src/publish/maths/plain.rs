//! A formula on one line, for where only text can stand.

use super::terms::{Place, Style, Term};

const RAISED: &str = "0⁰ 1¹ 2² 3³ 4⁴ 5⁵ 6⁶ 7⁷ 8⁸ 9⁹ +⁺ −⁻ nⁿ ′′ ″″ ∘° °° ∗*";
const LOWERED: &str = "0₀ 1₁ 2₂ 3₃ 4₄ 5₅ 6₆ 7₇ 8₈ 9₉ +₊ −₋";

pub(super) fn line(terms: &[Term]) -> String {
    terms.iter().map(term).collect()
}

fn term(term: &Term) -> String {
    match term {
        Term::Sign(sign, _) if !sign.is_empty() && "=≠<>≤≥≈→".contains(sign) => {
            format!(" {sign} ")
        }
        Term::Variable(text) | Term::Upright(text) | Term::Sign(text, _) | Term::Text(text, _) => {
            text.clone()
        }
        Term::Function(name) => format!("\u{2009}{name}\u{2009}"),
        Term::Space(_) | Term::Styled(Style::Hidden | Style::Strut, _) => " ".into(),
        Term::Fenced { open, inner, close } => format!("{open}{}{close}", line(inner)),
        Term::Fraction { above, below, bar: true } => format!("{}/{}", unit(above), unit(below)),
        Term::Fraction { above, below, .. } => format!("{} {}", unit(above), unit(below)),
        Term::Root { degree, of } => format!("{}√{}", script(degree, '^', RAISED), unit(of)),
        Term::Scripts { base, below, above, place } => {
            let scripts = script(below, '_', LOWERED) + &script(above, '^', RAISED);
            if *place == Place::Before { scripts + &line(base) } else { line(base) + &scripts }
        }
        Term::Marked { base: inner, .. } | Term::Styled(_, inner) => line(inner),
        Term::Table(table) => {
            let cells =
                |row: &Vec<Vec<Term>>| row.iter().map(|cell| line(cell)).collect::<Vec<_>>();
            table.rows.iter().map(|row| cells(row).join(" ")).collect::<Vec<_>>().join("; ")
        }
    }
}

fn unit(terms: &[Term]) -> String {
    if terms.len() > 1 { format!("({})", line(terms)) } else { line(terms) }
}

/// In Unicode's own small characters, if `pairs` has them all.
fn script(terms: &[Term], sign: char, pairs: &str) -> String {
    let small = |c: char| pairs.split(' ').find_map(|pair| pair.strip_prefix(c));
    let shrunk: Option<String> = line(terms).chars().map(small).collect();
    shrunk.unwrap_or_else(|| format!("{sign}{}", unit(terms)))
}
