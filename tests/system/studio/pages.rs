//! What the pages promise besides: no lost typing, no markup from a text, and moving by key or hand.

use serde_json::json;

use super::{BOOK, EDITOR, Studio, type_after, writer};
use crate::{console::page::Page, support::Project};

const NO_DRAFT: &str = "!Object.keys(localStorage).some((key) => key.startsWith('draft'))";
const BACKSPACE: &str = "\u{e003}";
const UP: &str = "\u{e013}";

#[test]
fn typing_is_merged_or_disputed_and_outlives_the_page_and_the_server() {
    let mut studio = Studio::with_book(&[]);
    let page = Page::signed_in(&studio.api, "/books/mill.md/manuscript");
    let edit_on_disk = |studio: &Studio, old: &str, new: &str| {
        studio.project.write("mill.md", studio.project.read("mill.md").replace(old, new));
    };
    page.shows(".contents", "Chapter 2");
    edit_on_disk(&studio, "It rained", "It snowed");
    page.shows(".CodeMirror", "It snowed");

    // The page is reloaded in the same moment, so that its save gets no answer.
    page.script(&format!("{EDITOR}.replaceRange('Old ', {{line: 0, ch: 6}}); location.reload()"));
    studio.wait_for_text("mill.md", "# The Old Mill\n");
    page.shows(".book-title", "The Old Mill");
    page.wait_for_script(NO_DRAFT);

    // Typed with the server down, in a page that is then closed, while the file changes too.
    studio.process.kill();
    type_after(&page, "three sons", " and a dog");
    page.shows(".save-state", "Kept in this browser");
    page.go_to("about:blank");
    edit_on_disk(&studio, "mended", "painted");
    studio.start_again();
    page.go_to(&format!("{}/#/books/mill.md/manuscript", studio.api.url));
    let merged = BOOK.replace("rained", "snowed").replace("mended", "painted");
    let merged = merged.replacen("sons", "sons and a dog", 1).replace("Mill", "Old Mill");
    assert_eq!(studio.wait_for_text("mill.md", "a dog"), merged);
    page.shows(".CodeMirror", "painted");

    studio.process.kill();
    type_after(&page, "turned all ", "summer ");
    edit_on_disk(&studio, "all night", "all winter night");
    studio.start_again();
    page.click("#settle");
    page.shows(".dispute", "all summer night");
    assert!(!studio.project.read("mill.md").contains("summer"));
    page.click(".dispute [value=both]");
    page.click("dialog .primary");
    let both =
        merged.replace("all night.", "all summer night.\n\nThe wheel turned all winter night.");
    assert_eq!(studio.wait_for_text("mill.md", "summer"), both);
    page.wait_for_script(NO_DRAFT);
    assert_eq!(page.script(&format!("return {EDITOR}.getValue()")), both);
}

#[test]
fn formulas_and_pictures_show_markup_does_not_and_an_outline_can_be_rearranged() {
    let project = Project::new();
    let markup = "<img src=x onerror=alert(1)>";
    project.write("dot.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'/>");
    project.write("a.md", format!(
        "---\ntitle: {markup}\n---\n\n## {markup}\n\nIf $x^2 < \\text{{<b>}}$ then *{markup}*.\n\n\
        ![A dot](dot.svg)\n\n![Far](https://example.org/far.png)\n"
    ));
    project.write(
        "a.outline.md",
        "# A\n\n## One\n\n### Flour\n\nRye.\n\n## Two\n\n### Salt\n\n### Oven\n",
    );
    let studio = Studio::start(project, &[]);
    let page = Page::signed_in(&studio.api, "/");
    page.become_a_phone();
    page.shows(".notice", "No model is set up");
    page.shows(".shelf strong", markup);
    page.fits_its_width();

    page.click(".shelf a");
    page.shows("math mtext", "<b>");
    page.shows(".as-emphasis", markup);
    page.wait_for_script("document.querySelector('.figure img').naturalWidth === 7");
    assert_eq!(page.script("return document.querySelectorAll('main img, main b').length"), 1);
    let is_elsewhere = "(it) => !it.name.startsWith(location.origin)";
    let loaded = format!("return performance.getEntriesByType('resource').some({is_elsewhere})");
    assert_eq!(page.script(&loaded), false);
    page.fits_its_width();

    page.click(".tabs a[href$='/outline']");
    page.click("[aria-label^='Move “Salt”']");
    page.press(UP);
    let moved = studio.wait_for_text("a.outline.md", "Salt\n\n## Two");
    assert_eq!(moved, "# A\n\n## One\n\n### Flour\n\nRye.\n\n### Salt\n\n## Two\n\n### Oven\n");
    page.script("document.querySelector('.group').scrollIntoView()");
    page.drag("[aria-label^='Move “Two”']", "[aria-label^='Move “One”']");
    let dragged = studio.wait_for_text("a.outline.md", "Oven\n\n## One");
    assert_eq!(dragged, "# A\n\n## Two\n\n### Oven\n\n## One\n\n### Flour\n\nRye.\n\n### Salt\n");
    page.fits_its_width();
}

#[test]
fn a_short_book_is_led_to_the_cheaper_revision_and_its_description_is_recalled() {
    let project = Project::new();
    let model = writer();
    project.run(&["project", "init"]).ok();
    project.write("mill.md", format!("---\ndescription: Of three sons.\n---\n\n{BOOK}"));
    let studio = Studio::start(project, &model.flags());
    let page = Page::signed_in(&studio.api, "/");
    page.shows(".shelf strong", "Sourdough baking at homeSample");
    assert_eq!(page.script("return document.querySelectorAll('.shelf .tag').length"), 1);

    page.click(".shelf a[title='mill.md']");
    page.click("#revise");
    page.shows("#meaning", "Searches the book");
    page.shows(".price p", "Nothing then checks that the chapters agree");
    page.click("#cheaper");
    page.shows("#meaning", "Revises each chapter once");
    page.shows(".price dd", "2 calls");
    page.fill("[name=note]", "She has only two sons.");
    page.click("#start");
    page.shows(".task", "Made 2 suggestions. The description, under Publish, is not revised");
    assert_eq!(model.count(), 2);
}

#[test]
fn a_server_of_ones_own_is_connected_with_its_limits() {
    let (model, project) = (writer(), Project::new());
    let secret = model.url.replace("//", "//me:secret@");
    let old =
        format!("backends:\n  local:\n    base_url: {secret}\n    slots: 2\n    timeout: 30\n");
    project.write(".xsarena/config.yml", old);
    let studio = Studio::start(project, &[]);
    let page = Page::signed_in(&studio.api, "/models");
    page.wait_for_script(&format!(
        "document.querySelector('[name=address]')?.value === {:?}",
        model.url
    ));
    page.fill("[name=timeout]", BACKSPACE);
    page.fill("[name=context_window]", "8192");
    page.click("#connect");
    page.shows(".notice.good", "It answers");

    let models = studio.api.get("/api/models").json();
    let expected = json!({
        "base_url": model.url, "model": null, "timeout": null, "slots": 2, "context_window": 8192,
    });
    assert_eq!((&models["chosen"], &models["server"]), (&json!("local"), &expected));
    let refused = studio.api.post("/api/models", json!({ "base_url": model.url, "slots": 0 }));
    assert!(refused.is(400).text().contains("backends.local.slots"));
}
