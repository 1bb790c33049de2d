//! PDF, set by Typst.
//!
//! Typst needs some 2 KB for each word that it sets at once, so it is given a piece at a time and
//! only the finished pages are kept. What spans the pieces is done here.
//!
//! - `source` writes each division of the book as calls of the `design`, in the `geometry` of its
//!   page.
//! - `galley` has the `press` set a division, and reads the `marks` on its pages.
//! - `plan` orders and numbers the pages. The contents and the index are set from it.
//! - `binding` adds margins and running heads, and points the links at their pages.

mod binding;
mod fonts;
mod galley;
mod geometry;
mod marks;
mod plan;
mod press;
mod setup;
mod source;

use std::{collections::HashSet, num::NonZeroUsize, thread};

use rayon::prelude::*;
use typst::{
    diag::{SourceDiagnostic, SourceResult},
    foundations::Smart,
};
use typst_layout::PagedDocument;
use typst_pdf::PdfOptions;
use xsarena_prose::markdown::Lines;

use self::{
    binding::Binding,
    plan::{Division, Gathering, Plan},
    press::Press,
    source::Style,
};
use super::{Error, Options, Warning, book::Book, maths::Formula};

/// Each holds a piece in memory.
const MOST_THREADS: usize = 4;
/// The contents and the index move the pages that they cite. Their own length hardly depends on
/// the numbers, so the second round mostly changes nothing.
const MOST_ROUNDS: usize = 5;

pub(super) fn write(
    book: &Book,
    options: &Options,
    markdown: &str,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<u8>, Error> {
    let divisions = Division::all(book, options.print);
    let (style, press) = setup::prepare(book, options, &divisions);
    if !style.missing.is_empty() {
        warnings.push(fonts::missing_characters(markdown, &style.missing)?);
    }
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20).build();
    let shop = Shop { style: &style, press: &press, divisions: &divisions, markdown };
    let pdf = pool.map_err(Error::writing)?.install(|| shop.pdf(warnings));
    // A server would otherwise keep the cache for ever.
    press::forget_everything();
    pdf.map_err(|errors| Error::Writing(format!("typesetting failed: {}", cause(&errors))))
}

struct Shop<'a> {
    style: &'a Style<'a>,
    press: &'a Press,
    divisions: &'a [Division<'a>],
    markdown: &'a str,
}

impl Shop<'_> {
    fn pdf(&self, warnings: &mut Vec<Warning>) -> SourceResult<Vec<u8>> {
        let (gatherings, plan) = self.paginate(warnings)?;
        let binding = Binding { style: self.style, divisions: self.divisions, plan: &plan };
        let pages = binding.bind(self.press, gatherings)?;
        let document = PagedDocument::new(pages, setup::information(&self.style.book.metadata));
        let creator = Smart::Custom(Some("XSArena".into()));
        let options = PdfOptions { creator, ..Default::default() };
        typst_pdf::pdf(&document, &options).map(without_suspects)
    }

    fn paginate(&self, warnings: &mut Vec<Warning>) -> SourceResult<(Vec<Gathering>, Plan)> {
        let mut gatherings: Vec<_> = self.divisions.iter().map(|_| Gathering::default()).collect();
        let (citing, mut due): (Vec<_>, Vec<_>) =
            (0..self.divisions.len()).partition(|&index| self.divisions[index].cites_pages());
        let mut plan = Plan::default();
        for round in 0..MOST_ROUNDS {
            let set = due.par_iter().map(|&index| self.set(index, &plan));
            for (&index, (gathering, found)) in due.iter().zip(set.collect::<Result<Vec<_>, _>>()?)
            {
                gatherings[index] = gathering;
                // The contents repeat the formulas of headings.
                if !matches!(self.divisions[index], Division::Contents) && round <= 1 {
                    warnings.extend(found);
                }
            }
            let used = plan;
            plan = Plan::new(self.divisions, &gatherings, self.style.print);
            let is_stale = |&index: &usize| {
                let units =
                    |plan| self.style.write(self.divisions[index], plan, &HashSet::new()).units;
                round == 0 || units(&used) != units(&plan)
            };
            due = citing.iter().copied().filter(is_stale).collect();
        }
        Ok((gatherings, plan))
    }

    /// Sets a division. If that fails, the formulas at fault are found and shown as typed.
    fn set(&self, index: usize, plan: &Plan) -> SourceResult<(Gathering, Vec<Warning>)> {
        let mut unset = HashSet::new();
        let mut warnings = Vec::new();
        let written = self.style.write(self.divisions[index], plan, &unset);
        let frames = galley::set(self.press, index, &written.units).or_else(|_| {
            for formula in &written.formulas {
                let source = formula.typst();
                if let Err(errors) = self.press.set("formula", &source) {
                    let message = format!("a formula is shown as typed: {}", cause(&errors));
                    warnings.push(Warning { line: self.line_of(formula), message });
                    unset.insert(source);
                }
                press::forget_old_pieces();
            }
            let written = self.style.write(self.divisions[index], plan, &unset);
            galley::set(self.press, index, &written.units)
        })?;
        Ok((Gathering::new(frames), warnings))
    }

    fn line_of(&self, formula: &Formula) -> usize {
        // In a quotation or a list, only each of its lines is as in the manuscript.
        let longest = formula.tex().lines().map(str::trim).max_by_key(|line| line.len());
        let start = self.markdown.find(formula.tex()).or_else(|| self.markdown.find(longest?));
        Lines::new(self.markdown).at(start.unwrap_or(0))
    }
}

/// Poppler 22 calls this entry of the catalogue a syntax error, and it only states the default.
/// Spaces take its place, so that every offset in the file stays right.
fn without_suspects(mut pdf: Vec<u8>) -> Vec<u8> {
    const ENTRY: &[u8] = b"/Suspects false";
    if let Some(at) = memchr::memmem::rfind(&pdf, ENTRY) {
        pdf[at..at + ENTRY.len()].fill(b' ');
    }
    pdf
}

fn cause(errors: &[SourceDiagnostic]) -> &str {
    errors.first().map_or("", |error| error.message.as_str())
}

#[cfg(test)]
mod tests {
    use crate::publish::{Format, Options, publish};

    #[test]
    fn a_file_is_marked_as_tagged_and_says_nothing_of_suspects() {
        let pdf = publish("Rye.", Format::Pdf, &Options::default(), &|_| Err(String::new()));
        let pdf = pdf.unwrap().bytes;
        let pdf = String::from_utf8_lossy(&pdf);
        assert!(pdf.contains("/Marked true") && !pdf.contains("/Suspects"));
    }
}
