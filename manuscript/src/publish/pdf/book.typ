// The design of a PDF. `book` is defined above this text, and the chapters follow it.

#let accent = rgb("#8a3324")
#let faint = luma(95)
#let sink = book.height * 0.13
#let ideographic = book.language in ("zh", "ja")
#let leading = if ideographic or book.language in ("ar", "fa", "hi", "ko", "th", "ur") { 1em } else { 0.66em }
#let han = (ja: "JP", ko: "KR").at(book.language, default: if book.region in ("TW", "HK") { "TC" } else { "SC" })
#let spaced(body) = text(tracking: if book.direction == ltr { 0.12em } else { 0em }, upper(body))

#set document(title: book.title, author: book.authors)
#set page(
  width: book.width,
  height: book.height,
  margin: (x: book.margin, top: book.height * 0.105, bottom: book.height * 0.105),
  header-ascent: 35%,
)
#set text(
  font: ("Libertinus Serif", "Noto Serif CJK " + han, "Noto Sans CJK " + han),
  size: if book.width > 500pt { 12pt } else { 11pt },
  lang: book.language,
  region: book.region,
  dir: book.direction,
  costs: (hyphenation: 200%),
)
#set par(justify: true, leading: leading, spacing: leading, first-line-indent: if ideographic { (amount: 2em, all: true) } else { 1.3em })

// A heading holds plain text, for the contents and the bookmarks, and shows its `supplement`,
// which may have emphasis or a footnote.
#let titled(rank, anchor, plain, number, body) = {
  let shown = if number == none { body } else {
    block(below: 0.75em, text(size: 0.42em, fill: accent, spaced(number)))
    body
  }
  [#heading(level: rank, supplement: shown, plain)#anchor]
}
#show heading: it => {
  set par(justify: false, first-line-indent: 0pt, leading: 0.45em)
  set text(hyphenate: false)
  if it.level == 1 {
    v(sink)
    block(below: 0.8em, text(size: 23pt, weight: "regular", it.supplement))
    block(below: 1.9em, sticky: true, line(length: 2.4em, stroke: 0.7pt + accent))
  } else if it.level == 2 {
    block(above: 1.6em, below: 0.8em, sticky: true, text(weight: "semibold", it.supplement))
  } else {
    let weight = if it.level == 3 { "semibold" } else { "regular" }
    block(above: 1.4em, below: 0.75em, sticky: true, text(style: "italic", weight: weight, it.supplement))
  }
}

#show link: it => if type(it.dest) == str { text(fill: accent, it) } else { it }
#show raw: set text(hyphenate: false)
#show raw.where(block: true): it => {
  set par(justify: false, leading: 0.55em)
  set text(size: 0.9em, dir: ltr)
  block(width: 100%, fill: rgb("#f5f3ef"), inset: 9pt, radius: 2pt, spacing: 1.5em, it)
}
#show quote.where(block: true): it => block(
  width: 100%,
  spacing: 1.2em,
  inset: (x: 1.6em),
  text(size: 0.95em, it.body),
)
#set list(indent: 0.6em, body-indent: 0.6em, spacing: leading + 0.2em, marker: ([•], [–]))
#set enum(indent: 0.4em, body-indent: 0.5em, spacing: leading + 0.2em)
#show selector.or(list, enum): set block(spacing: leading + 0.35em)
#show selector.or(list, enum): set par(first-line-indent: 0pt)
#set footnote.entry(separator: line(length: 18%, stroke: 0.4pt + faint), indent: 0pt, gap: 0.55em)
#show footnote.entry: set par(justify: false, first-line-indent: 0pt)

#let tasks = list.with(marker: h(0.7em))
#let tick(mark, hanging) = if hanging { h(-1.3em) + box(width: 1.3em, mark) } else { mark + " " }
#let ornament = block(width: 100%, spacing: 1.5em, align(center, text(fill: accent, (("*",) * 3).join(h(1em)))))
#let illustration(picture, caption) = {
  show figure: set block(spacing: 1.5em)
  let caption = if caption != "" { text(size: 0.9em, style: "italic", caption) }
  figure(picture, numbering: none, gap: 0.9em, caption: caption)
}
#let ruled(sides, ..cells) = {
  let (columns, cells) = (sides.len(), cells.pos())
  set par(justify: false, first-line-indent: 0pt, leading: 0.5em)
  set text(size: if columns > 5 { 0.72em } else { 0.88em }, hyphenate: if columns > 3 { true } else { auto })
  block(width: 100%, spacing: 1.6em, align(center, table(
    columns: columns,
    align: sides,
    inset: (x: 0.6em, y: 0.55em),
    stroke: (_, row) => (top: if row == 0 { 0.8pt } else if row > 1 { 0.3pt + luma(200) }),
    table.header(..cells.slice(0, columns).map(strong), table.hline(stroke: 0.5pt)),
    ..cells.slice(columns),
    table.hline(stroke: 0.8pt),
  )))
}

// Each chapter has a running head of its own. Searching for it from every page would be quadratic.
#let chapter(anchor, title, body) = {
  set page(numbering: "1", footer: context align(center, text(size: 9pt, fill: faint, counter(page).display())))
  set page(header: context if here().page() != locate(anchor).page() {
    let head = (if calc.even(here().page()) { book.title } else { title }).clusters()
    let head = if head.len() > 52 { head.slice(0, 50).join() + "…" } else { head.join() }
    align(center, text(size: 7.5pt, fill: faint, spaced(head)))
  })
  [#metadata(none)#anchor]
  body
}

#if book.cover { page(margin: 0pt, image("cover", width: 100%, height: 100%, fit: "contain", alt: book.title)) }
#page({
  set align(center)
  set par(justify: false, first-line-indent: 0pt, leading: 0.45em)
  v(2fr)
  block(text(size: if book.title.len() > 70 { 20pt } else { 30pt }, book.title))
  if book.subtitle != none { block(above: 1.8em, text(size: 14pt, style: "italic", book.subtitle)) }
  block(spacing: 2.8em, line(length: 3.5em, stroke: 0.7pt + accent))
  for name in book.authors { block(spacing: 1em, spaced(name)) }
  v(3.2fr)
})
#if book.contents != none {
  set par(justify: false, first-line-indent: 0pt)
  set outline.entry(fill: repeat(gap: 0.35em, text(fill: luma(150), ".")))
  show outline.entry.where(level: 1): set outline.entry(fill: none)
  show outline.entry.where(level: 1): set block(above: 1.3em)
  show outline.entry.where(level: 1): set text(weight: "semibold")
  page({
    heading(outlined: false, bookmarked: true, supplement: book.contents, book.contents)
    outline(title: none, depth: 2, indent: 1.1em)
  })
}
