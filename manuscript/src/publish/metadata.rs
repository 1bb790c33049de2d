//! Title, author, language and cover: from the caller, the front matter or the text itself.

use serde::Deserialize;

use super::{Error, Loader, Options, picture::Picture, typography};
use crate::{Document, detect_language, language};

pub(super) struct Metadata {
    pub title: String,
    pub subtitle: Option<String>,
    pub authors: Vec<String>,
    /// A well-formed BCP 47 tag.
    pub language: String,
    pub cover: Option<Picture>,
}

#[derive(Default, Deserialize)]
struct FrontMatter {
    #[serde(alias = "Title")]
    title: Option<String>,
    #[serde(alias = "Subtitle")]
    subtitle: Option<String>,
    #[serde(default, alias = "Author", alias = "authors")]
    author: serde_json::Value,
    #[serde(alias = "Language", alias = "lang")]
    language: Option<String>,
    #[serde(alias = "Cover", alias = "cover-image")]
    cover: Option<String>,
}

impl Metadata {
    pub fn read(document: &Document, options: &Options, load: Loader) -> Result<Self, Error> {
        let front = FrontMatter::read(document)?;
        let language = match options.language.clone().or(front.language) {
            Some(written) => language::tag(&written).ok_or(Error::Language(written))?,
            None => detect_language(document.text).unwrap_or("en").into(),
        };
        let line = |text: String| {
            let words: Vec<_> = text.split_whitespace().collect();
            let text = typography::Quotes::new(&language).curl(&words.join(" "));
            Some(text).filter(|text| !text.is_empty())
        };
        let heading = document.title.as_ref().map(|title| title.text.clone());
        let fallback = Some(options.fallback_title.clone());
        let mut titles = [options.title.clone(), front.title, heading, fallback].into_iter();
        let authors =
            options.author.clone().map_or_else(|| names(&front.author), |name| vec![name]);
        let cover = match (&options.cover, front.cover) {
            (Some(bytes), _) => Some(Picture::new(bytes.clone())),
            (None, path) => path.map(|path| {
                load(&path).and_then(Picture::new).map_err(|cause| format!("{path}: {cause}"))
            }),
        };
        Ok(Self {
            title: titles.find_map(|title| line(title?)).unwrap_or("Untitled".into()),
            subtitle: front.subtitle.and_then(line),
            authors: authors.into_iter().filter_map(line).collect(),
            cover: cover.transpose().map_err(Error::Cover)?,
            language,
        })
    }

    pub fn is_right_to_left(&self) -> bool {
        let language = language::primary(&self.language);
        ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"].contains(&language.as_str())
    }

    /// The heading of the table of contents. The title serves in a language that is not listed.
    pub fn contents_title(&self) -> &str {
        let language = language::primary(&self.language);
        let word = |entry: &'static str| entry.strip_prefix(&language)?.strip_prefix(':');
        CONTENTS.split(',').find_map(word).unwrap_or(&self.title)
    }
}

const CONTENTS: &str = "ar:المحتويات,bg:Съдържание,ca:Índex,cs:Obsah,da:Indhold,de:Inhalt,\
    el:Περιεχόμενα,en:Contents,es:Índice,fa:فهرست مطالب,fi:Sisällys,fr:Table des matières,\
    he:תוכן העניינים,hi:विषय-सूची,hu:Tartalom,id:Daftar Isi,it:Indice,ja:目次,ko:차례,nb:Innhold,\
    nl:Inhoud,no:Innhold,pl:Spis treści,pt:Sumário,ro:Cuprins,ru:Содержание,sk:Obsah,sv:Innehåll,\
    th:สารบัญ,tr:İçindekiler,uk:Зміст,vi:Mục lục,zh:目录";

/// The language that the front matter names, if it names one.
pub(crate) fn declared_language(document: &Document) -> Option<String> {
    language::tag(&FrontMatter::read(document).ok()?.language?)
}

impl FrontMatter {
    fn read(document: &Document) -> Result<Self, Error> {
        let Some(range) = document.front_matter.clone() else { return Ok(Self::default()) };
        // The opening `---` stays, so that an error's line is the manuscript's.
        let yaml = document.text[range].trim_end().trim_end_matches(['-', '.']);
        serde_saphyr::from_str(yaml).map_err(|error| {
            let report = error.to_string();
            let cause = report.lines().next().unwrap_or_default();
            Error::FrontMatter(cause.trim_start_matches("error: ").into())
        })
    }
}

/// One name, a list of names, or entries with a `name`.
fn names(value: &serde_json::Value) -> Vec<String> {
    match value {
        serde_json::Value::String(name) => vec![name.clone()],
        serde_json::Value::Array(values) => values.iter().flat_map(names).collect(),
        serde_json::Value::Object(_) => names(&value["name"]),
        _ => Vec::new(),
    }
}
