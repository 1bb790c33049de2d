//! Times each operation on books of 250, 500 and 1,000 sections of 1,000 words.
//!
//! `cargo bench --bench scale [-- NAME]` runs the operations whose names hold NAME.

use std::{fs, hint::black_box, sync::LazyLock, time::Instant};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use xsarena_manuscript::{
    Document,
    analysis::Book,
    publish::{Format, Options, publish},
    sources::passages,
    split, word_count,
};

const SECTIONS: [usize; 3] = [250, 500, 1000];
/// Every hundredth section ends with a copy of the book's first paragraph.
const PLANT_EVERY: usize = 100;

fn main() {
    // `cargo test --all-targets` runs this too, unoptimized and without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let books = SECTIONS.map(book);
    let words = books.each_ref().map(|book| format!("{:>13}", word_count(book)));
    println!("{:<14}{}   growth", "words", words.concat());
    let time = |name: &str, work: &dyn Fn(&str) -> usize| {
        if filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            return;
        }
        let seconds = books.each_ref().map(|book| {
            let (start, mut runs) = (processor_seconds(), 0.0);
            while processor_seconds() - start < 1.0 {
                black_box(work(black_box(book)));
                runs += 1.0;
            }
            (processor_seconds() - start) / runs
        });
        let cells = seconds.map(|seconds| format!("{:>10.1} ms", seconds * 1e3));
        println!("{name:<14}{}{:>8.1}x", cells.concat(), seconds[2] / seconds[0]);
    };
    time("word count", &word_count);
    time("structure", &|book| Document::parse(book).blocks.len());
    time("split", &|book| split(book, 6000).len());
    time("passages", &|book| passages("book.md", book.as_bytes()).unwrap().len());
    time("stats", &|book| Book::new(book).stats(238).total.words);
    time("continuity", &|book| {
        let findings = Book::new(book).continuity();
        let repeats = findings.iter().filter(|finding| finding.check == "repeat").count();
        assert_eq!(repeats, book.matches("\n### ").count() / PLANT_EVERY);
        repeats
    });
    time("style", &|book| Book::new(book).style().len());
    for (name, format) in [
        ("html", Format::Html),
        ("epub", Format::Epub),
        ("docx", Format::Docx),
        ("pdf", Format::Pdf),
    ] {
        let set = |book: &str| publish(book, format, &Options::default(), &|_| Err(String::new()));
        if format.check().is_ok() {
            time(name, &|book| set(book).unwrap().bytes.len());
        }
    }
}

/// The time that all threads have run, which other work on the machine does not inflate. Where
/// there is no `/proc`, the time on the clock.
fn processor_seconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let ticks = fs::read_to_string("/proc/self/stat").ok().and_then(|stat| {
        let user_and_system = stat.rsplit(") ").next()?.split(' ').skip(11).take(2);
        user_and_system.map(|field| field.parse::<f64>().ok()).sum::<Option<f64>>()
    });
    ticks.map_or_else(|| START.elapsed().as_secs_f64(), |ticks| ticks / 100.0)
}

/// Made-up words with the frequencies of real ones, in chapters of ten sections with a note each.
fn book(sections: usize) -> String {
    let mut random = StdRng::seed_from_u64(1);
    let first = paragraph(&mut random);
    let mut book = format!("---\nlanguage: en\n---\n\n# A Long Book\n\n{first}\n\n");
    for section in 0..sections {
        if section % 10 == 0 {
            book += &format!("## Chapter {}: {}\n\n", section / 10 + 1, word(section + 99));
        }
        book += &format!("### On {}\n\n", word(section + 99));
        let paragraphs: Vec<_> = (0..10).map(|_| paragraph(&mut random)).collect();
        book += &format!("{}[^{section}]\n\n[^{section}]: A note.\n\n", paragraphs.join("\n\n"));
        if (section + 1) % PLANT_EVERY == 0 {
            book += &format!("{first}\n\n");
        }
    }
    book
}

fn paragraph(random: &mut StdRng) -> String {
    let sentence = |_| {
        let words: Vec<_> =
            (1..20).map(|_| word(30_000f64.powf(random.random()) as usize)).collect();
        format!("The {}.", words.join(" "))
    };
    (0..5).map(sentence).collect::<Vec<_>>().join(" ")
}

/// The commoner a word, the shorter.
fn word(mut rank: usize) -> String {
    let mut word = String::new();
    while rank > 0 {
        word.extend([b"tnsrldmbc"[rank % 9], b"eaoiu"[rank / 9 % 5]].map(char::from));
        rank /= 45;
    }
    word + "n"
}
