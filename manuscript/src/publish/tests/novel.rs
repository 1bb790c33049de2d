use std::io::Cursor;

use super::Page;
use crate::publish::{Format, picture::Picture};

#[test]
fn parts_and_matter_stand_in_their_places() {
    Page::of(
        "---\ntitle: The Mill\nauthor: Ann Vane\ndate: 2026\nisbn: 978-0-306-40615-7\n\
         epigraph: {text: So it goes., source: A song}\n---\n# Preface\n\nA.\n\n# Dedication\n\nFor M.\n\n\
         # Part One: Water\n\n## Chapter 1: Rain\n\n\"Go,\" she said.\n\n# Acknowledgements\n\nC.",
    )
    .holds(&["class=\"novel\"", "copyright-page", "© 2026 Ann Vane", "ISBN 978-0-306-40615-7"])
    .holds(&["doc-dedication\">\n<p>For M.", "So it goes.", "—A song", "<nav", "doc-preface", "doc-part"])
    .holds(&["<h3", "Chapter 1</span> Rain", "doc-acknowledgments"])
    .warns(&[]);
    Page::of("---\ntitle: T\nisbn: 978-0-306-40615-8\n---\nText.")
        .lacks(&["40615"])
        .warns(&["3: the ISBN 978-0-306-40615-8 is left out"]);
}

#[test]
fn verse_keeps_its_lines_and_scenes_their_breaks() {
    Page::of(
        "## A\n\n> Motto.\n>\n> — Anon\n\nRain,  \n*wind*\\\nsnow.\n\n⁂\n\n| One\n|   two\n|\n| three\n\n\
         ::: verse\nfour\n  five\n:::\n\n#\n\nSix.",
    )
    .holds(&["motto", "source\">— Anon", "Rain,<br/><em>wind</em><br/>snow.", "<hr/>"])
    .holds(&["<span>One</span><br/>", "1em\">two</span></p>", "<span>three", "four</span><br/>", "1em\">five", "<hr/>\n<p>Six."])
    .warns(&[]);
}

#[test]
fn sentences_that_begin_with_a_tab_are_paragraphs() {
    let long = "The ferry had not run since the flood, and nobody on either bank could say when it would run again, or why.";
    for line_end in ["\n", "\r\n"] {
        let typed = format!(
            "## A\n\n\tRain *fell* on\nthe mill.\n\t\"Go,\" she said.\n\n## B\n\n{long}\n\tHe swam.\n\n\
             ## C\n\n\tmake -j2\n\n::: verse\nThe sun is up.\n\tThe day is long.\n:::\n\nSee @fig-none."
        );
        Page::of(&typed.replace('\n', line_end))
            .holds(&["<p>Rain <em>fell</em> on the mill.</p>\n<p>“Go,” she said.</p>"])
            .holds(&["or why.</p>\n<p>He swam.</p>", "<code>make -j2", "is up.</span><br/>"])
            .warns(&["21: "]);
    }
}

#[test]
fn quotation_marks_see_through_markup() {
    Page::of("\"*Go*,\" he said; '`x`' is [\"it\"](https://a.b)'s. Get *'em*.")
        .holds(&["“<em>Go</em>,” he said; ‘<code>x</code>’ is", "“it”</a>’s. Get <em>’em</em>."]);
}

#[test]
fn chinese_and_japanese_have_emphasis_and_paragraphs() {
    Page::of("**注意：**开箱要快。这叫**“分蜂”**现象，用**`x`**和**（甲）**、**乙**。\n蜂群\n很大")
        .holds(&[
            "<strong>注意：</strong>开箱",
            "<strong>“分蜂”</strong>现象",
            "<strong><code>x</code></strong>和",
        ])
        .holds(&["<strong>（甲）</strong>、<strong>乙</strong>。蜂群很大"]);
    Page::of("　雨が降った。\n「行こう」\n　**「はい」**と言った。\n\n「どこへ？」\n「山へ。」")
        .holds(&[
            "lang=\"ja\"",
            "<p><strong>「はい」</strong>と言った。</p>",
            "<p>「どこへ？」</p>\n<p>「山へ。」</p>",
        ]);
}

#[test]
fn a_photograph_is_turned_upright() {
    let top_left = |x, y| image::Luma([if x < 8 && y < 8 { 255u8 } else { 0 }]);
    let mut jpeg = Cursor::new(Vec::new());
    image::GrayImage::from_fn(32, 16, top_left)
        .write_to(&mut jpeg, image::ImageFormat::Jpeg)
        .unwrap();
    let mut jpeg = jpeg.into_inner();
    // One tag, which asks for a quarter turn to the right.
    let exif =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    jpeg.splice(2..2, *exif);
    let picture = Picture::new(jpeg.clone(), Format::Epub).unwrap();
    assert_eq!((picture.width, picture.height), (16.0, 32.0));
    let pixels = image::load_from_memory(&picture.bytes).unwrap().to_luma8();
    assert!(pixels[(12, 3)][0] > 200 && pixels[(3, 3)][0] < 50);
    assert!(Picture::new(jpeg[..100].to_vec(), Format::Epub).is_err());
}
