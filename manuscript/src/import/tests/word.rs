use super::*;
use crate::sources;

const STYLES: &str = r#"<w:styles>
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="berschrift1"/>
  <w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Em"><w:name w:val="Emphasis"/><w:rPr><w:i/></w:rPr></w:style></w:styles>"#;
const NUMBERING: &str = r#"<w:numbering><w:abstractNum w:abstractNumId="1">
<w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
<w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%2)"/></w:lvl></w:abstractNum>
<w:abstractNum w:abstractNumId="2"><w:lvl w:ilvl="0"><w:numFmt w:val="upperRoman"/>
<w:lvlText w:val="Chapter %1"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="2"/></w:num></w:numbering>"#;

fn docx(body: &[String]) -> Vec<u8> {
    zipped(&[
        (
            "_rels/.rels",
            r#"<Relationships><Relationship Id="1" Type="x/officeDocument" Target="/word/main2.xml"/></Relationships>"#,
        ),
        ("word/main2.xml", &format!("<w:document><w:body>{}</w:body></w:document>", body.concat())),
        ("word/styles.xml", STYLES),
        ("word/numbering.xml", NUMBERING),
        (
            "word/endnotes.xml",
            &format!(
                r#"<w:endnotes><w:endnote w:id="7">{}</w:endnote></w:endnotes>"#,
                plain("At the end.")
            ),
        ),
    ])
}

fn run(look: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn paragraph(properties: &str, runs: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>")
}

fn plain(text: &str) -> String {
    paragraph("", &run("", text))
}

fn styled(style: &str, text: &str) -> String {
    paragraph(&format!(r#"<w:pStyle w:val="{style}"/>"#), &run("", text))
}

fn item(level: usize, text: &str) -> String {
    paragraph(
        &format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>"#),
        &run("", text),
    )
}

#[test]
fn styles_and_numbering_become_headings_and_lists() {
    let marked = run(r#"<w:rStyle w:val="Em"/>"#, "Soft ")
        + &run(r#"<w:i w:val="0"/>"#, "rain.")
        + r#"<w:r><w:endnoteReference w:id="7"/></w:r>"#;
    let body = [
        styled("Title", "The Mill"),
        styled("TOC1", "Rain 3"),
        styled("Mine", "Rain"),
        paragraph(r#"<w:pStyle w:val="Loop"/>"#, &marked),
        styled("Mine", "Mud"),
        item(0, "Rye"),
        item(1, "dark"),
        item(0, "Salt"),
        plain("#"),
        styled("Verse", "One line"),
        styled("Verse", "and another"),
    ];
    assert_eq!(
        markdown("a.docx", docx(&body)),
        "---\ntitle: The Mill\n---\n\n# Chapter I: Rain\n\n*Soft* rain.[^1]\n\n[^1]: At the end.\n\n# Chapter II: Mud\n\n\
         3. Rye\n\n   (a) dark\n\n4. Salt\n\n* * *\n\nOne line\\\nand another\n"
    );
}

#[test]
fn an_only_chapter_is_not_written_as_a_title() {
    let read = |body: &[String]| markdown("a.docx", docx(body));
    let [title, dough] = [styled("Title", "Bread"), styled("Heading1", "Dough")];
    let flour = styled("Heading2", "Flour");
    assert_eq!(
        read(&[title, dough.clone(), flour.clone()]),
        "---\ntitle: Bread\n---\n\n## Dough\n\n### Flour\n"
    );
    assert_eq!(
        read(&[styled("Mine", "Dough"), flour.clone()]),
        "## Chapter I: Dough\n\n### Flour\n"
    );
    assert_eq!(read(&[dough, flour]), "# Dough\n\n## Flour\n");
}

/// What the `lines` between a title and two chapters become.
fn title_page(lines: &[String]) -> String {
    let chapters = [styled("Heading1", "Dough"), plain("So."), styled("Heading1", "Crust")];
    let book = markdown("a.docx", docx(&[&[styled("Title", "Bread")], lines, &chapters].concat()));
    book["---\ntitle: Bread\n".len()..book.find("# Dough").unwrap()].trim_end().into()
}

#[test]
fn a_typed_byline_names_the_author() {
    let read = |lines: &str| title_page(&Vec::from_iter(lines.split('|').map(plain)));
    for typed in ["by Nora Quill", "By|Nora Quill", "Written by Nora Quill", "von Nora Quill"] {
        assert_eq!(read(typed), "author: Nora Quill\n---", "{typed}");
    }
    for typed in ["A Novel by Nora Quill", "A Novel|by Nora Quill", "A Novel|by|Nora Quill"] {
        assert_eq!(read(typed), "subtitle: A Novel\nauthor: Nora Quill\n---", "{typed}");
    }
    assert_eq!(
        read("by J. R. Moss and Ann de Wit"),
        "author: [\"J. R. Moss\", \"Ann de Wit\"]\n---"
    );
    assert_eq!(read("by Ann Moss, PhD"), "author: Ann Moss, PhD\n---");
    let page = "<title>Bread</title><h1>Bread</h1><p>by Nora Quill</p><h2>Dough</h2><p>So.</p>";
    let page = markdown("a.html", page);
    assert!(page.starts_with("---\ntitle: Bread\nauthor: Nora Quill\n---\n\n#"), "{page}");
    for text in ["By morning it had risen.", "By Tuesday.", "Drawings by Ann Moss"] {
        assert_eq!(read(text), format!("---\n\n{text}"));
    }
    assert!(!read("Prologue|By Night").contains("author"));
}

#[test]
fn a_story_in_a_folder_keeps_its_byline() {
    let story = docx(&[styled("Title", "Rye"), plain("by Ann Moss"), plain("It rose.")]);
    let paths = ["1.docx".to_owned()];
    let book = crate::import::folder("a", &paths, &Options::default(), &|_| Ok(story.clone()));
    assert!(book.unwrap().markdown.ends_with("# Rye\n\nby Ann Moss\n\nIt rose.\n"));
}

#[test]
fn a_dedication_gets_the_heading_that_publishing_knows() {
    let italic = paragraph("", &run("<w:i/>", "For those who waited."));
    assert_eq!(
        title_page(&[plain("by Nora Quill"), italic]),
        "author: Nora Quill\n---\n\n# Dedication\n\n*For those who waited.*"
    );
    assert_eq!(title_page(&[plain("To my mother.")]), "---\n\n# Dedication\n\nTo my mother.");
    assert_eq!(title_page(&[plain("Für Anna")]), "---\n\n# Widmung\n\nFür Anna");
    assert_eq!(title_page(&[plain("For years nobody came.")]), "---\n\nFor years nobody came.");
}

#[test]
fn the_name_of_an_account_is_no_author() {
    let front_matter = |creator: &str| {
        let properties = format!("<p><title>The Accuser</title><creator>{creator}</creator></p>");
        let body = format!("<w:document><w:body>{}</w:body></w:document>", plain("So."));
        let files = [("word/document.xml", &*body), ("word/core-properties.xml", &*properties)];
        markdown("a.docx", zipped(&files)).replace("---\n", "").replace("\nSo.\n", "")
    };
    assert_eq!(front_matter("Ann Hauser"), "title: The Accuser\nauthor: Ann Hauser\n");
    assert_eq!(front_matter("Microsoft Office User"), "title: The Accuser\n");
}

#[test]
fn tracked_changes_are_accepted_and_reported() {
    let deleted = "<w:del><w:r><w:delText>slowly </w:delText></w:r></w:del>";
    let body = [
        paragraph(
            "<w:rPr><w:del/></w:rPr>",
            &format!("{}{deleted}<w:ins>{}</w:ins>", run("", "She "), run("", "ran ")),
        ),
        paragraph(
            "",
            &(run("", "home.")
                + &run("<w:vanish/>", "secret")
                + r#"<w:r><w:commentReference w:id="1"/></w:r>"#),
        ),
    ];
    let Imported { markdown, report, .. } = imported(&[("a.docx", &docx(&body))]).unwrap();
    assert_eq!(markdown, "She ran home.\n");
    assert_eq!(report.decisions, ["took 2 tracked changes as accepted"]);
    assert_eq!(report.left_out, ["1 comment", "its hidden text"]);
}

#[test]
fn a_manuscript_with_no_styles_has_chapters_and_scenes() {
    let bold = |text| paragraph("", &run("<w:b/>", text));
    let [went, gap] = [plain("She went."), paragraph("", "")];
    let went = went.replace("<w:pPr>", r#"<w:pPr><w:pageBreakBefore w:val="0"/>"#);
    let body = [
        bold("Chapter One"),
        gap.clone(),
        went.repeat(2),
        gap.repeat(2),
        went.repeat(2),
        gap,
        bold("Chapter Two"),
        went,
    ];
    let scene = "She went.\n\nShe went.";
    assert_eq!(
        markdown("a.docx", docx(&body)),
        format!("## Chapter One\n\n{scene}\n\n* * *\n\n{scene}\n\n## Chapter Two\n\nShe went.\n")
    );
}

#[test]
fn a_source_keeps_powers_fractions_numbers_and_cells() {
    let half = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>";
    let runs = [
        run("", "10"),
        run(r#"<w:vertAlign w:val="superscript"/>"#, "4"),
        run("", " cells in "),
        half.into(),
        run("", " gram"),
    ];
    let row = format!(
        "<w:tbl><w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr></w:tbl>",
        plain("Rye"),
        plain("12")
    );
    let text =
        sources::text("a.docx", &docx(&[paragraph("", &runs.concat()), item(0, "Mix"), row]))
            .unwrap();
    assert_eq!(text, "10^4 cells in 1/2 gram\n\n3. Mix\n\nRye\t12\n\nAt the end.");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let mut lying = docx(&[plain("x")]);
    let entry = memchr::memmem::find(&lying, b"PK\x01\x02").unwrap();
    lying[entry + 24..entry + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    for (bytes, cause) in [
        (docx(&["<w:sdt>".repeat(200)]), "deeper than the limit of 128 levels"),
        (lying, "more than the limit of 256 MiB"),
        (docx(&["<w:p>".into()]), "is damaged"),
        (docx(&[]), "holds no text"),
        (b"\xd0\xcf\x11\xe0".to_vec(), "Word 97-2003"),
        (b"{\\rtf1 x}".to_vec(), "RTF"),
    ] {
        let error = imported(&[("a.docx", &bytes)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
