//! From a plan to the book that follows it.

use crate::{Order, Outline, Spec, SpecError};

impl Order {
    /// The order for the book that this plan outlined, with the outline as its author left it.
    /// `None` unless this is the order of a plan.
    pub fn approved(mut self, outline: &str) -> Option<Result<Self, SpecError>> {
        let book = match &mut self.spec {
            Spec::Book(book) if book.plan_only => book,
            _ => return None,
        };
        let outline = match Outline::parse(outline) {
            Ok(outline) => outline,
            Err(error) => {
                let error = SpecError::new(format!("the outline cannot be used: {error}"));
                let hint = "write `## Chapter` and `### Section` headings, or a nested list";
                return Some(Err(error.hint(hint)));
            }
        };
        book.sections = outline.section_count() as u32;
        book.outline = Some(outline);
        book.plan_only = false;
        // Those were the planner's to keep to. The author may have added a chapter since.
        self.additions.shape.chapters = None;
        self.additions.shape.sections = None;
        Some(Ok(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Blobs, BookSpec, open};

    #[test]
    fn an_approved_outline_may_have_more_chapters_than_its_plan_was_asked_for() {
        let plan = BookSpec { subject: "Bread".into(), plan_only: true, ..BookSpec::default() };
        let mut order = Order::from(Spec::Book(plan));
        order.additions.shape.chapters = Some(2);
        let book = order.approved("## Flour\n## Salt\n## Oven").unwrap().unwrap();
        let book = open(&book.to_bytes(), &Blobs::new()).unwrap();
        assert_eq!(book.progress().chunks_total, 3);
    }
}
