//! A book as the web console asks for it.

use serde::Deserialize;

use super::order::{Order, Product, parse_outline};
use crate::{context::Context, error::Result, jobs::Work};

/// A blank field takes its value from the settings. No field names a file.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Form {
    pub subject: String,
    /// The text of an outline, which then decides the number of sections.
    pub outline: Option<String>,
    pub length: Option<String>,
    pub span: Option<String>,
    pub chunks: Option<u32>,
    pub words: Option<u32>,
    pub flow: Option<String>,
    pub language: Option<String>,
    pub base: Option<String>,
    pub role: Option<String>,
    pub profile: Option<String>,
    pub overlays: Option<Vec<String>>,
    pub plan_only: bool,
}

impl Form {
    /// The work's `out` is the usual path for its subject.
    pub fn work(self, context: &Context) -> Result<Work> {
        let text = self.outline.filter(|text| !text.trim().is_empty());
        let parse = |text: String| parse_outline(&text.replace("\r\n", "\n"), "outline");
        let outline = text.map(parse).transpose()?;
        let number = |number: Option<u32>| number.map(|number| number.to_string());
        let fields = [
            ("length", "length", self.length),
            ("span", "span", self.span.filter(|_| outline.is_none())),
            ("chunks", "chunks", number(self.chunks).filter(|_| outline.is_none())),
            ("words", "words", number(self.words)),
            ("flow", "flow", self.flow),
            ("language", "language", self.language),
            ("base", "base", self.base),
            ("role", "role", self.role),
            ("active_profile", "profile", self.profile),
            // The comma makes an empty list a choice of no overlays, rather than a blank.
            ("overlays_active", "overlays", self.overlays.map(|names| names.join(",") + ",")),
        ];
        let mut context = context.clone();
        for (key, field, value) in fields {
            context.settings.set_flag(key, field, value)?;
        }
        let product = if self.plan_only { Product::Outline } else { Product::Book };
        Order { outline, product, ..Order::about(&self.subject) }.into_work(&context)
    }
}
