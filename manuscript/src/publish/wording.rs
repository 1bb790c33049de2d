//! The words that publishing adds to a book, in the book's language.

use xsarena_prose::primary_language;

use super::book::Role;

/// In the order of the columns of `wording.txt`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Word {
    Figure,
    Table,
    Equation,
    Listing,
    Section,
    Chapter,
    Appendix,
    Bibliography,
    Glossary,
    Index,
    See,
    SeeAlso,
    Note,
    Tip,
    Important,
    Warning,
    Caution,
    Theorem,
    Lemma,
    Corollary,
    Proposition,
    Conjecture,
    Definition,
    Example,
    Exercise,
    Proof,
    Solution,
    Remark,
    Answers,
    RightsReserved,
}

const WORDS: &str = include_str!("wording.txt");

const CONTENTS: &str = "ar:المحتويات,bg:Съдържание,ca:Índex,cs:Obsah,da:Indhold,de:Inhalt,\
    el:Περιεχόμενα,en:Contents,es:Índice,fa:فهرست مطالب,fi:Sisällys,fr:Table des matières,\
    he:תוכן העניינים,hi:विषय-सूची,hu:Tartalom,id:Daftar Isi,it:Indice,ja:目次,ko:차례,nb:Innhold,\
    nl:Inhoud,no:Innhold,pl:Spis treści,pt:Sumário,ro:Cuprins,ru:Содержание,sk:Obsah,sv:Innehåll,\
    th:สารบัญ,tr:İçindekiler,uk:Зміст,vi:Mục lục,zh:目录,zh-Hant:目錄";

const ROLES: [(Role, &str); 12] = [
    (Role::Copyright, "copyright,copyright page,copyright-page,impressum,版权信息"),
    (Role::Dedication, "dedication,widmung,dédicace,dedicatoria,dedica,посвящение,献词,献辞"),
    (Role::Epigraph, "epigraph,épigraphe,epígrafe,эпиграф,题记"),
    (Role::Foreword, "foreword,geleitwort,avant-propos"),
    (
        Role::Preface,
        "preface,vorwort,préface,prefacio,prefácio,prefazione,voorwoord,предисловие,序,序言,自序,\
         前言,まえがき,はじめに,서문",
    ),
    (
        Role::Introduction,
        "introduction,einleitung,introducción,introduzione,introdução,inleiding,введение,引言,绪论",
    ),
    (
        Role::Prologue,
        "prologue,prolog,prólogo,prologo,proloog,пролог,序章,序幕,楔子,プロローグ,프롤로그",
    ),
    (
        Role::Epilogue,
        "epilogue,epilog,épilogue,epílogo,epilogo,epiloog,эпилог,尾声,尾聲,终章,終章,エピローグ,에필로그",
    ),
    (Role::Afterword, "afterword,nachwort,postface,nawoord,послесловие,后记,後記,あとがき"),
    (Role::Appendix, "appendix,anhang,annexe,apéndice,приложение,附录,附錄,付録"),
    (
        Role::Acknowledgements,
        "acknowledgments,acknowledgements,danksagung,remerciements,agradecimientos,\
         ringraziamenti,agradecimentos,致谢,謝辞",
    ),
    (Role::Bibliography, "references,works cited,literaturverzeichnis,références,referencias"),
];

/// One language's words. English serves for a language that is not listed.
pub(super) struct Wording {
    words: Vec<&'static str>,
    pub contents: Option<&'static str>,
}

impl Wording {
    pub fn of(tag: &str) -> Self {
        let language = if is_traditional(tag) { "zh-Hant".into() } else { primary_language(tag) };
        let row = |language: &str| {
            WORDS.lines().find_map(|line| line.strip_prefix(language)?.strip_prefix('|'))
        };
        let words = row(&language).or(row("en")).unwrap_or_default().split('|').collect();
        let contents =
            CONTENTS.split(',').find_map(|entry| entry.strip_prefix(&language)?.strip_prefix(':'));
        Self { words, contents }
    }

    pub fn word(&self, word: Word) -> &'static str {
        self.words[word as usize]
    }

    /// "Figure 2.1", or "第2章".
    pub fn numbered(&self, word: Word, number: &str) -> String {
        match self.word(word) {
            pattern if pattern.contains('#') => pattern.replace('#', number),
            word => format!("{word}\u{a0}{number}"),
        }
    }
}

/// What a heading such as `Preface` or `Prologue: The Storm` names, in any language.
pub(super) fn role_named(heading: &str) -> Option<Role> {
    let heading = heading.to_lowercase();
    let name = heading.split([':', '：', '.', '—', '–']).next()?.trim();
    let listed = ROLES.iter().find(|(_, names)| names.split(',').any(|known| known == name));
    let added = [
        (Role::Bibliography, Word::Bibliography),
        (Role::Glossary, Word::Glossary),
        (Role::Index, Word::Index),
    ];
    let is_named = |(_, word): &(Role, Word)| {
        let mut words = WORDS.lines().filter_map(|line| line.split('|').nth(1 + *word as usize));
        words.any(|known| known.to_lowercase() == heading.trim())
    };
    listed.map(|(role, _)| *role).or_else(|| added.into_iter().find(is_named).map(|(role, _)| role))
}

pub(super) fn is_traditional(tag: &str) -> bool {
    let tag = tag.to_ascii_lowercase();
    ["zh-hant", "zh-tw", "zh-hk", "zh-mo"].iter().any(|start| tag.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_every_word() {
        for line in WORDS.lines() {
            assert_eq!(line.split('|').count(), Word::RightsReserved as usize + 2, "{line}");
        }
        assert_eq!(Wording::of("zh-TW").numbered(Word::Chapter, "2"), "第2章");
        assert_eq!(Wording::of("eo").numbered(Word::Figure, "2.1"), "Figure\u{a0}2.1");
    }
}
