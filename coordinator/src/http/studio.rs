//! What the console needs from the command line, which alone knows the settings and the formats.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xsarena_protocol::Submission;

use super::Problem;

/// Makes jobs from forms and the project's settings. Its methods may block.
pub trait Resolver: Send + Sync {
    fn choices(&self) -> Result<FormChoices, Problem>;

    fn resolve(&self, form: BookForm) -> Result<Submission, Problem>;
}

/// Typesets Markdown. Its methods may block.
pub trait Publisher: Send + Sync {
    /// The extensions of the formats that it can write.
    fn formats(&self) -> Vec<&'static str>;

    /// Reads no file that the text names. `title` stands in if the text has none.
    fn publish(&self, markdown: &str, title: &str, format: &str) -> Result<Vec<u8>, Problem>;

    /// A name for the file, without its extension.
    fn file_stem(&self, title: &str) -> String;
}

/// A book to write. What is left out comes from the coordinator's settings. No field names a file
/// or an address.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BookForm {
    /// What the book is about.
    pub subject: String,
    /// A Markdown outline, which then decides the number of sections.
    pub outline: Option<String>,
    /// Write only the outline, to be edited and approved.
    #[serde(default)]
    pub plan_only: bool,
    /// Of each section: `standard`, `long`, `very-long` or `max`.
    pub length: Option<String>,
    /// `medium`, `long` or `book`: 12, 24 or 40 sections.
    pub span: Option<String>,
    /// The number of sections, instead of `span`.
    pub chunks: Option<u32>,
    /// The length of the whole book, instead of `length`.
    pub words: Option<u32>,
    /// `chapters`, `serial` or `sections`.
    pub flow: Option<String>,
    /// A tag such as `de` or `pt-BR`.
    pub language: Option<String>,
    /// The name of a base directive; `/api/choices` lists these and the next three.
    pub base: Option<String>,
    pub role: Option<String>,
    pub profile: Option<String>,
    pub overlays: Option<Vec<String>>,
    /// The name of a backend that a worker offers.
    pub backend: Option<String>,
    pub model: Option<String>,
    /// Lower goes first.
    pub priority: Option<i32>,
    /// In US dollars. The job pauses before it can cost more.
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
}

/// The directives that a form may name, and the settings that it starts from.
#[derive(Debug, Serialize, ToSchema)]
pub struct FormChoices {
    pub bases: Vec<String>,
    pub roles: Vec<String>,
    pub profiles: Vec<String>,
    pub overlays: Vec<String>,
    /// By the name of the form's field.
    #[schema(value_type = Object)]
    pub defaults: serde_json::Map<String, serde_json::Value>,
}
