//! The built-in fonts, and installed ones for the characters that those lack.

use std::{collections::BTreeSet, sync::OnceLock};

use typst::{
    foundations::Bytes,
    text::{Font, FontBook, FontInfo},
    utils::LazyHash,
};

pub(super) struct Fonts {
    pub book: LazyHash<FontBook>,
    built_in: Vec<Font>,
    installed: Vec<(fontdb::ID, OnceLock<Option<Font>>)>,
    database: fontdb::Database,
}

impl Fonts {
    /// The fonts for `text`, and in order the characters that none of them has.
    pub fn covering(text: &str) -> (Self, Vec<char>) {
        let built_in: Vec<_> =
            typst_assets::fonts().flat_map(|data| Font::iter(Bytes::new(data))).collect();
        let mut book = FontBook::from_fonts(&built_in);
        let needed: BTreeSet<char> = text.chars().filter(|&c| needs_font(c)).collect();
        let has = |font: &FontInfo, c: char| font.coverage.contains(c.into());
        let in_serif = |&c: &char| built_in.first().is_some_and(|font| has(font.info(), c));
        // Installed fonts are slow to list, and make the result depend on the machine.
        let wanted: Vec<char> = needed.into_iter().filter(|c| !in_serif(c)).collect();
        let mut missing = wanted.clone();
        missing.retain(|&c| !built_in.iter().any(|font| has(font.info(), c)));
        let (mut database, mut installed) = (fontdb::Database::new(), Vec::new());
        if !missing.is_empty() || wanted.iter().any(|c| c.is_alphabetic()) {
            database.load_system_fonts();
        }
        for face in database.faces() {
            let Some(Some(info)) = database.with_face_data(face.id, FontInfo::new) else {
                continue;
            };
            if !info.is_last_resort() && wanted.iter().any(|&c| has(&info, c)) {
                missing.retain(|&c| !has(&info, c));
                book.push(info);
                installed.push((face.id, OnceLock::new()));
            }
        }
        (Self { book: LazyHash::new(book), built_in, installed, database }, missing)
    }

    pub fn get(&self, index: usize) -> Option<Font> {
        let Some(index) = index.checked_sub(self.built_in.len()) else {
            return self.built_in.get(index).cloned();
        };
        let (id, font) = self.installed.get(index)?;
        let load = |data: &[u8], index| Font::new(Bytes::new(data.to_vec()), index);
        font.get_or_init(|| self.database.with_face_data(*id, load)?).clone()
    }
}

/// Every font has ASCII, and joiners, direction marks and variation selectors are not drawn.
fn needs_font(c: char) -> bool {
    !c.is_ascii()
        && !matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        && !matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}
