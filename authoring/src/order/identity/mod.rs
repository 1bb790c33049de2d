//! What makes two orders one job, so that the same command finds it in any release.
//!
//! An identity is the hash of the format-1 spec that the first release would have made of the
//! command: with its defaults and its wording of the built-in directives, which `first.json` keeps
//! and which must never change. What the user chose among later additions is hashed on top.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use serde::Deserialize;
use serde_json::Value;
use xsarena_protocol::{sha256, wire};

use super::{
    Spec,
    format::{in_first_format, is_blank},
};
use crate::{Directive, DirectiveKind, PROFILES};

static FIRST: LazyLock<FirstRelease> = LazyLock::new(|| {
    serde_json::from_str(include_str!("first.json")).expect("the tests have read it")
});

#[derive(Deserialize)]
struct FirstRelease {
    /// Of a book, by the JSON pointer of the field.
    defaults: BTreeMap<String, Value>,
    /// By `kind/name`.
    wordings: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Identity(String);

/// What only the client knows of an order: which parts the user decided.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Intent {
    pub chosen: BTreeMap<&'static str, Value>,
    pub defaulted: BTreeSet<&'static str>,
}

impl Identity {
    pub(crate) fn of(spec: &Spec, intent: &Intent) -> Self {
        Self::among(spec, intent, &built_in_texts())
    }

    /// The key of the job that writes its result to `place`, which is empty if there is no file.
    pub fn key(&self, place: &str) -> String {
        sha256(format!("{} {place}", self.0).as_bytes())
    }

    fn among(spec: &Spec, intent: &Intent, built_ins: &[(String, &str)]) -> Self {
        let mut fields = serde_json::to_value(spec).expect("a spec is plain data");
        if !spec.is_in_first_format() {
            drop_unset(&mut fields);
        }
        for pointer in ["/system", "/messages/0/content"] {
            if let Some(texts) = fields.pointer_mut(pointer) {
                restore_wording(texts, built_ins);
            }
        }
        for (pointer, first) in &FIRST.defaults {
            if intent.defaulted.contains(pointer.as_str())
                && let Some(field) = fields.pointer_mut(pointer)
            {
                field.clone_from(first);
            }
        }
        let hash = sha256(&in_first_format(&fields));
        if intent.chosen.is_empty() {
            return Self(hash);
        }
        Self(sha256(&wire::json(&(hash, &intent.chosen))))
    }
}

/// The built-in texts that a client copies into a spec. Other templates stay with the workflow.
fn built_in_texts() -> Vec<(String, &'static str)> {
    use DirectiveKind::{Base, Overlay, Role, Template};
    let mut texts = Vec::new();
    for (kind, folder) in [(Base, "base"), (Overlay, "overlay"), (Role, "role")] {
        texts.extend(Directive::all(kind).map(|it| (format!("{folder}/{}", it.name), it.text)));
    }
    texts.extend(PROFILES.iter().map(|it| (format!("profile/{}", it.name), it.extra)));
    texts.extend(Directive::find(Template, "agent").map(|it| ("template/agent".into(), it.text)));
    texts
}

/// Gives each built-in text its first wording. One that is newer than that goes by its name.
fn restore_wording(texts: &mut Value, built_ins: &[(String, &str)]) {
    match texts {
        Value::String(text) => {
            if let Some((name, _)) = built_ins.iter().find(|(_, now)| now == text) {
                text.clone_from(FIRST.wordings.get(name).unwrap_or(name));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|it| restore_wording(it, built_ins)),
        Value::Object(fields) => fields.values_mut().for_each(|it| restore_wording(it, built_ins)),
        _ => {}
    }
}

/// A newer kind of spec can gain an optional field, which must not rename the jobs without it.
fn drop_unset(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !is_blank(field));
        fields.values_mut().for_each(drop_unset);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BookSpec, Order, RunSpec, SystemText};

    fn book(base: &str) -> BookSpec {
        let system = SystemText { base: base.into(), ..SystemText::default() };
        BookSpec { subject: "Tides".into(), system, ..BookSpec::default() }
    }

    fn identity(book: BookSpec) -> Identity {
        Order::from(Spec::Book(book)).identity()
    }

    #[test]
    fn a_key_is_the_hash_of_the_first_format_and_the_place() {
        let spec = book("Write in verse.");
        let hash = sha256(&RunSpec::Book(spec.clone()).to_bytes());
        assert_eq!(identity(spec).key("a.md"), sha256(format!("{hash} a.md").as_bytes()));
    }

    #[test]
    fn rewording_a_built_in_directive_leaves_the_job_and_the_authors_own_words_do_not() {
        let first = identity(book(&FIRST.wordings["base/pop"]));
        let reworded = [("base/pop".to_owned(), "Be lively.")];
        let of = |base| Identity::among(&Spec::Book(book(base)), &Intent::default(), &reworded);
        assert_eq!(of("Be lively."), first);
        assert_ne!(of("Be livelier."), first);
    }

    #[test]
    fn a_new_default_leaves_the_job_and_the_same_value_from_the_user_does_not() {
        let first = identity(BookSpec { min_chars: 4200, ..book("") });
        let mut order = Order::from(Spec::Book(BookSpec { min_chars: 5000, ..book("") }));
        assert_ne!(order.identity(), first);
        order.leave_to_default("/min_chars");
        assert_eq!(order.identity(), first);
    }

    #[test]
    fn each_choice_makes_another_job_in_whatever_order_it_is_made() {
        let key = |choices: &[(&'static str, bool)]| {
            let mut order = Order::from(Spec::Book(book("")));
            choices.iter().for_each(|(name, value)| order.choose(name, value));
            order.identity().key("")
        };
        let both = [("memory", false), ("review", true)];
        let keys = [key(&[]), key(&both[..1]), key(&both[1..]), key(&[("memory", true)])];
        assert_eq!(BTreeSet::from_iter(keys.into_iter().chain([key(&both)])).len(), 5);
        assert_eq!(key(&both), key(&[both[1], both[0]]));
    }
}
