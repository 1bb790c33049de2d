//! Making a bible of the notes on a book's sections.
//!
//! The facts are sorted by what they are about, and batches of them become entries side by side.
//! The threads are followed through the book in order, a batch to a round.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;
use minijinja::context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xsarena_prose::one_line;
use xsarena_protocol::{Finish, Prompt, Reply};

use super::background::Background;
use crate::{
    gate::Fault,
    json::{self, field, listed},
    memory::{Bible, Entry, Notes, opening, tokens},
    prompt::ask,
    quotation::{Searchable, key},
};

const GROUPS: [&str; 6] = ["People", "Places", "Things", "Events", "Terms", FACTS];
/// For an entry that fits no other.
const FACTS: &str = "Facts";
const THREADS: &str = "Open threads";
/// The entries of a batch are about as long as its notes, and must fit in one reply.
const MAX_BATCH_TOKENS: usize = 10_000;
const MAX_THREADS: usize = 30;

pub(super) struct Compilation {
    title: String,
    /// Emptied once their entries are made.
    batches: Vec<Vec<Subject>>,
    /// What the sections open and close. The first is this round's last piece.
    story: VecDeque<Stretch>,
    /// The tokens that the threads so far may take in a prompt.
    threads_room: usize,
    entries: Vec<Entry>,
    threads: Vec<String>,
}

struct Subject {
    name: String,
    /// In the book's order.
    claims: Vec<String>,
}

#[derive(Default)]
struct Stretch {
    lines: Vec<String>,
    opened: Vec<String>,
}

/// An entry as it is stored.
#[derive(Serialize, Deserialize)]
struct Made {
    group: String,
    name: String,
    aliases: Vec<String>,
    text: String,
}

impl Compilation {
    pub fn new(title: &str, notes: &[&Notes], background: &Background) -> Self {
        let room = |template| {
            background.room_beside(&background.templates.render(template, context! { title }))
        };
        let batch_room = (room("bible_entries") / 3).min(MAX_BATCH_TOKENS);
        let threads_room = room("bible_threads") / 3;
        Self {
            title: title.into(),
            batches: batches(notes, batch_room),
            story: story(notes, 2 * threads_room),
            threads_room,
            entries: Vec::new(),
            threads: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.batches.len() + usize::from(!self.story.is_empty())
    }

    pub fn rounds_left(&self) -> u32 {
        self.story.len().saturating_sub(1) as u32
    }

    pub fn label(&self, piece: usize) -> String {
        match self.batches.get(piece) {
            Some(batch) => format!("the entries from “{}” on", batch[0].name),
            None => "the open threads".into(),
        }
    }

    pub fn prompt(&self, background: &Background, piece: usize, complaint: Option<&str>) -> Prompt {
        let title = self.title.as_str();
        let Some(batch) = self.batches.get(piece) else {
            let open = self.threads.join("\n");
            let open = opening(&open, self.threads_room);
            let values =
                context! { title, open, story => self.story[0].lines.join("\n"), complaint };
            let thread = json::object(json!({ "thread": json::string(1, 300) }));
            let schema = json::object(json!({ "items": json::array(thread, 0, MAX_THREADS) }));
            let request = background.templates.render("bible_threads", values);
            return ask("", request, 3000, json::expect("threads", &schema));
        };
        let notes = listing(batch);
        let entry = json::object(json!({
            "name": json::string(1, 80),
            "aliases": json::array(json::string(1, 80), 0, 6),
            "group": { "type": "string", "enum": GROUPS },
            "text": json::string(1, 2000),
        }));
        let schema = json::object(json!({ "items": json::array(entry, 1, batch.len() + 5) }));
        let max_tokens = 2 * tokens(&notes) as u32 + 1000;
        let request =
            background.templates.render("bible_entries", context! { title, notes, complaint });
        ask("", request, max_tokens, json::expect("entries", &schema))
    }

    pub fn check(&self, piece: usize, reply: &Reply) -> Result<String, String> {
        if reply.simulated {
            return Ok(String::new());
        }
        if reply.finish != Finish::Stop {
            return Err(Fault::cut_off().into());
        }
        let items = listed(reply)?;
        let Some(batch) = self.batches.get(piece) else {
            let given = [&self.threads[..], &self.story[0].lines].concat().join("\n");
            let given = Searchable::new(&given);
            let threads = items.iter().filter_map(|item| field(item, &["thread"]));
            let threads: Vec<_> =
                threads.filter(|it| given.supports(it)).take(MAX_THREADS).collect();
            if threads.is_empty() && !items.is_empty() {
                return Err("no item had a \"thread\" from the notes".into());
            }
            return Ok(json!(threads).to_string());
        };
        let notes = Searchable::new(&listing(batch));
        let made: Vec<_> = items.iter().filter_map(|item| borne_out(item, &notes)).collect();
        if made.is_empty() {
            return Err("no item had a \"name\" and a \"text\" from the notes".into());
        }
        Ok(json!(made).to_string())
    }

    /// Takes in a round's texts. Where one cannot be read, the notes stand as they are.
    pub fn next_round(&mut self, texts: &[Option<String>]) -> bool {
        let mut texts = texts.iter().map(|text| text.as_deref().unwrap_or_default());
        for (batch, text) in std::mem::take(&mut self.batches).into_iter().zip(&mut texts) {
            let made = serde_json::from_str(text).unwrap_or_else(|_| unedited(batch));
            self.entries.extend(made.into_iter().map(|made: Made| {
                let aliases: Vec<_> = made.aliases.iter().map(String::as_str).collect();
                Entry { group: made.group, ..Entry::tidied(&made.name, &aliases, &made.text) }
            }));
        }
        if let Some((stretch, text)) = self.story.pop_front().zip(texts.next()) {
            match serde_json::from_str(text) {
                Ok(threads) => self.threads = threads,
                Err(_) => self.threads.extend(stretch.opened),
            }
        }
        !self.story.is_empty()
    }

    /// Entries that different batches made about one thing become one.
    pub fn bible(&self) -> Bible {
        let mut entries: Vec<Entry> = Vec::new();
        let mut by_name = HashMap::<String, usize>::default();
        let mut fullest_first: Vec<_> = self.entries.iter().collect();
        fullest_first.sort_by_key(|entry| std::cmp::Reverse(entry.text.len()));
        for entry in fullest_first {
            let at = *by_name.entry(key(&entry.name)).or_insert(entries.len());
            if let Some(known) = entries.get_mut(at) {
                known.text = format!("{} {}", known.text, entry.text);
            } else {
                entries.push(entry.clone());
            }
            for alias in &entry.aliases {
                by_name.entry(key(alias)).or_insert(at);
            }
        }
        entries.sort_by_key(|entry| GROUPS.iter().position(|group| *group == entry.group));
        let thread =
            |text: &String| Entry { group: THREADS.into(), text: text.clone(), ..Entry::default() };
        entries.extend(self.threads.iter().map(thread));
        Bible { entries }
    }
}

/// The facts by subject, in alphabetical order so that "Ivo" meets "Ivo Stern".
fn batches(notes: &[&Notes], room: usize) -> Vec<Vec<Subject>> {
    let mut facts = BTreeMap::<_, Vec<_>>::new();
    for fact in notes.iter().flat_map(|notes| &notes.facts) {
        facts.entry(key(&fact.about)).or_default().push(fact);
    }
    let mut batches: Vec<Vec<Subject>> = Vec::new();
    let mut left = 0;
    for facts in facts.values() {
        let name = &facts[0].about;
        for (at, fact) in facts.iter().enumerate() {
            let size = tokens(name) + tokens(&fact.claim) + 1;
            if size > left {
                batches.push(Vec::new());
                left = room;
            }
            left = left.saturating_sub(size);
            let batch = batches.last_mut().expect("one was begun");
            match batch.last_mut().filter(|_| at > 0) {
                Some(subject) if subject.claims.contains(&fact.claim) => {}
                Some(subject) => subject.claims.push(fact.claim.clone()),
                None => {
                    batch.push(Subject { name: name.clone(), claims: vec![fact.claim.clone()] })
                }
            }
        }
    }
    batches
}

/// Nothing, for a book that opens no thread.
fn story(notes: &[&Notes], room: usize) -> VecDeque<Stretch> {
    let mut stretches = VecDeque::<Stretch>::new();
    let mut left = 0;
    for notes in notes.iter().skip_while(|notes| notes.opened.is_empty()) {
        let mut lines = vec![("summary", &notes.summary)];
        lines.extend(notes.closed.iter().map(|thread| ("closed", thread)));
        lines.extend(notes.opened.iter().map(|thread| ("opened", thread)));
        for (label, note) in lines.into_iter().filter(|(_, note)| !note.is_empty()) {
            let line = format!("{label}: {}", opening(note, room / 2));
            if tokens(&line) + 1 > left {
                stretches.push_back(Stretch::default());
                left = room;
            }
            left -= tokens(&line) + 1;
            let stretch = stretches.back_mut().expect("one was begun");
            stretch.lines.push(line);
            if label == "opened" {
                stretch.opened.push(note.clone());
            }
        }
    }
    stretches
}

fn listing(batch: &[Subject]) -> String {
    let listed = |subject: &Subject| format!("{}\n- {}", subject.name, subject.claims.join("\n- "));
    batch.iter().map(listed).collect::<Vec<_>>().join("\n\n")
}

/// An entry that says what the notes do, with those of its aliases that they have.
fn borne_out(item: &Value, notes: &Searchable) -> Option<Made> {
    let name = field(item, &["name"])?;
    let text = one_line(item["text"].as_str()?);
    let aliases = item["aliases"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let aliases = aliases.filter(|alias| notes.find_term(&key(alias)).next().is_some());
    let group = field(item, &["group"]).unwrap_or_default();
    let group = GROUPS.into_iter().find(|known| known.eq_ignore_ascii_case(&group));
    (!text.is_empty() && notes.supports(&name) && notes.supports(&text)).then(|| Made {
        group: group.unwrap_or(FACTS).into(),
        name,
        aliases: aliases.map(String::from).collect(),
        text,
    })
}

fn unedited(batch: Vec<Subject>) -> Vec<Made> {
    let made = |Subject { name, claims }| Made {
        group: FACTS.into(),
        name,
        aliases: Vec::new(),
        text: claims.join("; "),
    };
    batch.into_iter().map(made).collect()
}
