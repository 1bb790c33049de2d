use super::Page;

#[test]
fn a_formula_reaches_its_reader_as_it_was_typed() {
    let page = Page::of(
        "So $w^*, b^*$ and $\\{x\\}$:\n$$\na\n=\n- b \\\\ c\n$$\nthen\n\n> $$\n> q\n> $$\n\n\
         | $|z|$ | b |\n|-|-|\n| a | \\(\\alpha\\) |\n\n: Moduli",
    );
    page.holds(&[
        ">w^*, b^*</annotation>",
        ">\\{x\\}</annotation>",
        "display=\"block\"",
        ">a\n=\n- b \\\\ c</annotation>",
        "<p>then</p>",
        ">q</annotation>",
        "<caption>Moduli",
        ">|z|</annotation>",
        ">\\alpha</annotation>",
    ]);
    page.lacks(&["<em>", "<li>"]).warns(&[]);
}

#[test]
fn money_and_variables_stay_text() {
    for text in [
        "It costs $5 or $6.",
        "From $5-$6, or $20,000 and $30,000.",
        "It is $5 (in US$) now.",
        "Price ($) and cost ($).",
        "Look in $HOME/$USER.",
        "Rated $$ or $$$.",
        "售价$5，折后价为4$。",
    ] {
        Page::of(text).holds(&[text]).warns(&[]);
    }
    Page::of("`$a$` and \\$b\\$\n\n    $c$").lacks(&["<math"]);
}

#[test]
fn a_formula_that_cannot_be_set_is_shown_with_its_line() {
    Page::of("One.\n\nSo $a_*\\nosuch b_*$.\n\n$$\\frac{1$$ {#eq-a}\n\n@eq-a\n\n$$\nx\n\nopen")
        .holds(&["<code>$a_*\\nosuch b_*$</code>", "$$\\frac{1$$", ">Equation 1</a>"])
        .warns(&["3: the formula", "5: the formula", "9: no $$ closes"]);
}

#[test]
fn what_has_an_id_is_numbered_by_its_chapter() {
    Page::of(
        "# Preface\n\nSee @fig-b, [@tbl:t; @Eq-e], Figure @fig:a, [-@fig-a] and @sec-s.\n\n\
         # Rye\n\n![One](a.png){#fig-a width=50%}\n\n![Plain](a.png)\n\n\
         # Oats\n\n## Soil {#sec-s}\n\n![*Two*](a.png){#fig:b}\n\n|a|\n|-|\n|b|\n\n: Yield {#tbl-t}\n\n\
         $$x$$ {#eq-e}\n\n# Sums {.appendix}\n\n::: {#thm-p name=Euclid}\nPrimes.\n:::",
    )
    .holds(&[
        "<a href=\"#fig-b\">Figure 2.1</a>, <a href=\"#tbl-t\">Table 2.1</a>, ",
        ">Equation 2.1</a>, Figure <a href=\"#fig-a\">1.1</a>, <a href=\"#fig-a\">1.1</a>",
        ">Section 2.1</a>",
        "<span class=\"label\">Chapter 1</span> Rye",
        "alt=\"One\" style=\"width: 50%\"",
        "<figcaption>Plain",
        "<span class=\"count\">2.1</span> Soil",
        "Figure 2.1</span> <em>Two</em>",
        "Table 2.1</span> Yield",
        "(2.1)",
        "Theorem A.1 (Euclid)",
    ])
    .warns(&[]);
}

#[test]
fn a_heading_keeps_its_id_and_a_broken_reference_is_named() {
    Page::of(
        "# T\n\n## Spring {#spring}\n\n[a](#fall) [b](#spring-tides) [c](#gone)\n\n\
         ## Autumn {#fall .unnumbered}\n\n@fig-gone, [@smith], me@example.com and @someone\n\n\
         ### Spring tides\n\n<a id=\"fall\"></a>Twice.",
    )
    .holds(&["id=\"spring\" class=\"rank-1\">Spring</h2>", "<a href=\"#fall\">a</a>"])
    .holds(&[
        "<a href=\"#spring-tides\">b</a> c",
        "@fig-gone, [@smith], me@example.com and @someone",
    ])
    .warns(&[
        "5: nothing has the id #gone",
        "9: @fig-gone",
        "9: @smith",
        "13: the id fall is used twice",
    ]);
}

#[test]
fn a_heading_that_is_not_the_title_is_kept() {
    Page::of("---\ntitle: Statistics\n---\n# Regression\n\nLines.\n\n## Loss\n\nSquares.")
        .holds(&["<h1>Statistics", "rank-1\">Regression", "rank-2\">Loss"]);
}

#[test]
fn a_callout_has_a_title_and_divides_nothing() {
    Page::of(
        "## A\n\n::: {.callout-tip}\n## Keep it warm\n- one\n:::\nAfter.\n\n:::: columns\n:::warning\n\
         <img src=\"a.png\">\n:::\n::::\n\n> [!NOTE]\n> Noted.\n\n```\n::: note\n```\n\n\
         ::: {.callout-caution}\nOpen.\n\n## B\n\nSmile\n:)",
    )
    .holds(&["callout-tip", "<strong>Keep it warm", "</div>\n<p>After.", "<strong>Warning", "<img"])
    .holds(&["<strong>Note", "Noted.", "<code>::: note", "Open.</p>\n</div>", "rank-1\">B", "Smile :)"])
    .lacks(&["rank-1\">Keep", "columns"])
    .warns(&["22: no ::: closes"]);
}

#[test]
fn code_is_coloured_and_a_diagram_is_drawn() {
    Page::of(
        "```python\n# so\nif x < 1: print(\"a\")\n```\n\n```nosuch\nif x\n```\n\n\
         ```{mermaid}\n%%| label: fig-m\n%%| fig-cap: \"Steps\"\nflowchart LR\n  A --> B\n```\n\n\
         ```mermaid\nno diagram\n```",
    )
    .holds(&["\"comment\"># so", "\"keyword\">if", "&lt;", "\"string\">\"a\"", "<code>if x</code>"])
    .holds(&["image/svg+xml", "alt=\"Steps\"", "Figure 1</span> Steps", "no diagram"])
    .warns(&["17: the diagram is shown as typed"]);
}

#[test]
fn harmless_html_is_set_and_any_other_stays_text() {
    Page::of(
        "<p align=\"center\"><img src=\"a.png\" alt=\"A &amp; B\" width=\"300\" onerror=\"x()\"></p>\n\n\
         CO<sub>2</sub> m<sup>2</sup><br><kbd>Esc</kbd><a name=\"k\"></a> <a href=\"#k\">k</a> \
         <a href=\"javascript:x()\">j</a> <sub>open Vec<T>\n\n\
         <table><tr><th colspan=2>H<tr><td rowspan=2><b>a</b><td>b\n\n<tr><td>$c$</table>\n\n\
         <iframe src=\"x\"></iframe>",
    )
    .holds(&["alt=\"A &amp; B\" width=\"300\"/>", "CO<sub>2</sub> m<sup>2</sup><br/><code>Esc</code>"])
    .holds(&["<a href=\"#k\">k</a> j &lt;sub&gt;open Vec&lt;T&gt;", "<th colspan=\"2\""])
    .holds(&["<td rowspan=\"2\"><strong>a</strong></td><td>b</td>", "<tr><td><math", "&lt;iframe src=\"x\"&gt;"])
    .lacks(&["onerror", "javascript", "align"])
    .warns(&["3: javascript:x() is not in the book", "9: <iframe> is shown as typed"]);
}

#[test]
fn a_cell_that_has_no_column_is_not_lost_in_silence() {
    Page::of("|a|\n|-|\n|b|c|\n|`d | e`|")
        .holds(&["<code>d | e</code>"])
        .warns(&["3: this row has more cells"]);
}

#[test]
fn the_parts_of_a_figure_are_lettered() {
    Page::of("::: {#fig-all}\n![One](a.png){#fig-one}\n\n![Two](a.png){#fig-two}\n\nBoth $\\text{if $x$}$\n:::\n\n@fig-two")
        .holds(&["(a)</span> One", "(b)</span> Two", "Figure 1<", "Both <math", ">Figure 1b</a>"])
        .warns(&[]);
}

#[test]
fn the_index_and_the_glossary_are_gathered_and_sorted() {
    Page::of(
        "## One\n\nRye\\index{Rye} and [Éclair]{.index}\\index{bread!rye}\\index{loaf|see{bread}}.\n\n\
         ::: glossary\nYeast\n: First.[^y]\n\nCrumb\n: Inside.\n:::\n\n\
         ## Two\n\n\\index{rye}\n\nA [crumb](#crumb).[^c]\n\n::: glossary\nyeast\n: Second.\n:::\n\n[^y]: Why.\n[^c]: See.",
    )
    .holds(&["<a href=\"#crumb\">crumb</a>.", ">1</a></sup>", ">Glossary</h2>", "<dt>Crumb", "<dt>Yeast", ">2</a></sup>"])
    .holds(&[">Index</h2>", ">bread</p>", "depth-1\">rye, ", ">E</p>", "Éclair", "loaf, <em>see</em> bread"])
    .holds(&["depth-0\">rye, <a", ">One</a>, <a", ">Two</a>"])
    .lacks(&["Second", "\\index"])
    .warns(&[]);
    Page::of(
        "---\nlang: en\n---\nSo.\\index{a|see{ryegrass}}\\index{a|see{rye}}\\index{a|see{rye}}",
    )
    .holds(&["<em>see</em> ryegrass; rye</p>"]);
}
