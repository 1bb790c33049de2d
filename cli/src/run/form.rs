//! A book as the web console asks for it.

use xsarena_coordinator::BookForm;

use super::order::{Destination, Order, Product, parse_outline};
use crate::{context::Context, error::Result, jobs::Work};

/// A blank field takes its value from the settings.
pub(crate) fn work_from_form(form: BookForm, context: &Context) -> Result<Work> {
    let text = form.outline.filter(|text| !text.trim().is_empty());
    let parse = |text: String| parse_outline(&text.replace("\r\n", "\n"), "outline");
    let outline = text.map(parse).transpose()?;
    let number = |number: Option<u32>| number.map(|number| number.to_string());
    let fields = [
        ("length", "length", form.length),
        ("span", "span", form.span.filter(|_| outline.is_none())),
        ("chunks", "chunks", number(form.chunks).filter(|_| outline.is_none())),
        ("words", "words", number(form.words)),
        ("flow", "flow", form.flow),
        ("language", "language", form.language),
        ("base", "base", form.base),
        ("role", "role", form.role),
        ("active_profile", "profile", form.profile),
        // The comma makes an empty list a choice of no overlays, rather than a blank.
        ("overlays_active", "overlays", form.overlays.map(|names| names.join(",") + ",")),
    ];
    let mut context = context.clone();
    for (key, field, value) in fields {
        context.settings.set_flag(key, field, value)?;
    }
    let product = if form.plan_only { Product::Outline } else { Product::Book };
    let destination = Destination::Caller;
    Order { outline, product, destination, ..Order::about(&form.subject) }.into_work(&context)
}
