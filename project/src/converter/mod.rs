//! Reads and sets documents in a child `xsarena` process, under limits on memory and time.
//!
//! A small PDF can take gigabytes to read, or never end, and a long book takes gigabytes to set. In
//! a child neither can take a coordinator or a run down with it, and only `xsarena` has to link the
//! readers and the typesetter.
//!
//! The `parent` starts the child's `process` and sends it `messages`. The `child` answers them with whatever
//! [`Formats`] its program brings, and ends itself when it passes one of the `limits`.
//! A service also leaves its jobs' own `templates` to it.

mod child;
mod edition;
mod import;
mod limits;
mod messages;
mod parent;
mod process;
mod snippet;
mod templates;

pub(crate) use self::parent::Converter;
pub use self::{
    child::{Formats, serve},
    edition::{Edition, Format, Published},
    import::{Imported, Original},
    messages::{ARGUMENT, Source},
    snippet::{Rendered, Snippet},
    templates::confine_templates,
};
