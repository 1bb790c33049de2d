use super::*;
use crate::import::element::Element;

fn read(tex: &str) -> Result<Formula, String> {
    Formulas::default().read(tex, true)
}

/// The same in every format.
fn assert_same(typed: &str, meant: &str) {
    assert_eq!(read(typed).unwrap().terms, read(meant).unwrap().terms, "{typed}");
}

#[test]
fn what_textbooks_write_is_well_formed_in_mathml_and_in_word() {
    let all = include_str!("formulas.txt").lines();
    let refused: Vec<_> = all.clone().filter_map(|tex| Some((tex, read(tex).err()?))).collect();
    assert_eq!(refused, []);
    for tex in all {
        let formula = read(tex).unwrap();
        for xml in [formula.mathml(), formula.omml()] {
            assert!(!Element::parse(&xml).unwrap().text().is_empty(), "{tex}");
        }
        #[cfg(feature = "pdf")]
        assert!(
            !::typst::syntax::parse(&formula.typst()).diagnosis().errors,
            "{}",
            formula.typst()
        );
    }
}

#[test]
fn a_sum_in_word_holds_its_limits_and_its_operand() {
    let omml = read(r"\sum_{i=1}^n (a+b)c + d").unwrap().omml();
    let root = Element::parse(&omml).unwrap();
    let sum = root.child("nary").unwrap();
    let parts = ["sub", "sup", "e"].map(|part| sum.child(part).unwrap().text());
    assert_eq!(parts, ["i=1", "n", "a+bc"]);
}

#[test]
fn brackets_in_word_hold_what_stands_between_them() {
    for (typed, meant) in [
        (r"(a + [b])^2", r"\left(a + \left[b\right]\right)^2"),
        (r"\{x : |x| \in [0, 1)\}", r"\left\{x : \left|x\right| \in \left[0, 1\right)\right\}"),
        (r"P(A|B) P(B|A)", r"P\left(A \mid B\right) P\left(B \mid A\right)"),
    ] {
        assert_eq!(read(typed).unwrap().omml(), read(meant).unwrap().omml(), "{typed}");
    }
    let deep = read(&("(".repeat(4000) + &")".repeat(4000))).unwrap().omml();
    assert!(Element::parse(&deep).is_ok());
}

#[test]
fn a_definition_serves_the_rest_of_the_book() {
    let mut formulas = Formulas::default();
    assert!(formulas.read(r"\newcommand{\pair}[2][0]{(#1, #2)}", true).unwrap().is_empty());
    let used = formulas.read(r"\pair{x} \pair[y]z", true).unwrap();
    assert_eq!(used.terms, read("(0, x)(y, z)").unwrap().terms);
}

#[test]
fn loose_typing_means_what_it_seems_to() {
    assert_same("50% + 1", r"50\% + 1");
    assert_same("a % a remark\n + b", "a + b");
    assert_same(r"a &= b \\[2pt] &= c \\", r"\begin{aligned} a &= b \\ &= c \end{aligned}");
    assert_same(r"a \\ [0, 1]", r"\begin{gathered} a \\ {[}0, 1] \end{gathered}");
    assert_same(r"\text{if $x$ is odd}", r"\text{if }x\text{ is odd}");
    assert_same(
        r"\ce{Ca(OH)2 -> Ca^2+}",
        r"\mathrm{Ca}(\mathrm{OH})_2 \longrightarrow \mathrm{Ca}^{2+}",
    );
}

#[test]
fn a_heading_s_formula_reads_as_plain_text() {
    assert_eq!(read(r"E = \frac{mc^2}{x_i + 1}").unwrap().plain(), "E = (mc²)/(x_i+1)");
    assert_eq!(read("30^{°}").unwrap().plain(), "30°");
}

#[test]
fn a_tag_and_a_label_are_left_to_the_book() {
    let formula = read(r"\begin{equation} x \tag{2a} \label{eq:x} \end{equation}").unwrap();
    assert_eq!((formula.tag(), formula.label()), (Some("2a"), Some("eq:x")));
    assert_eq!(formula.terms, read("x").unwrap().terms);
}

#[test]
fn a_formula_that_cannot_be_set_gives_its_reason() {
    let refused = [
        (r"\nosuch x".to_string(), r#"unknown command "\nosuch""#),
        (r"\frac{a".into(), "closing"),
        (r"\def\a{\a\a}\a".into(), "never ends"),
        (r"\def\a{\a}\a".into(), "never ends"),
        ("x+".repeat(1_000_000), "more than 10000 signs"),
        ("{".repeat(4000) + &"}".repeat(4000), "nested"),
        (r"\sqrt".repeat(500) + " x", "nested"),
    ];
    for (tex, reason) in refused {
        let given = read(&tex).unwrap_err();
        assert!(given.contains(reason), "{given}");
    }
}

#[cfg(feature = "pdf")]
#[test]
fn text_cannot_become_typst_code() {
    use ::typst::syntax::{SyntaxKind, SyntaxNode, parse};
    fn runs_anything(node: &SyntaxNode) -> bool {
        matches!(node.kind(), SyntaxKind::Hash | SyntaxKind::MathIdent | SyntaxKind::LineComment)
            || node.children().any(runs_anything)
    }
    let tex = r#"\#panic(1) \$ \text{\textbackslash" \#panic() \$} \backslash u\{41\} read"#;
    let typst = read(tex).unwrap().typst();
    let tree = parse(&typst);
    assert!(!tree.diagnosis().errors && !runs_anything(&tree), "{typst}");
}
