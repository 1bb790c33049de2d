//! One project on either link, so that the same scenario runs over both.

use serde_json::Value;

use super::{Model, Nats, Output, Process, Project, outline};

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    InProcess,
    Nats,
}

pub struct Site {
    pub link: Link,
    /// The coordinator, then the worker.
    pub services: Vec<Process>,
    pub nats: Option<Nats>,
    pub project: Project,
}

impl Link {
    /// Where a [`Site`] on this link keeps its store.
    pub fn data_folder(self) -> &'static str {
        if self == Self::Nats { "data" } else { ".xsarena" }
    }
}

impl Site {
    /// `backend` is the flags that choose it. The project has `outline.md`, of 3 chapters of 3.
    pub fn start(link: Link, backend: &[&str]) -> Self {
        Self::start_in(Project::new(), link, backend)
    }

    pub fn start_in(mut project: Project, link: Link, backend: &[&str]) -> Self {
        project.write("outline.md", outline(3, 3));
        for pair in backend.chunks(2) {
            project.set(
                &format!("XSARENA_{}", pair[0][2..].replace('-', "_").to_uppercase()),
                pair[1],
            );
        }
        let mut site = Self { link, services: Vec::new(), nats: None, project };
        if link == Link::Nats {
            let nats = Nats::start();
            site.services = vec![
                site.project.start_coordinator(&nats.url),
                site.project.start_worker(&nats.url, &[]),
            ];
            site.project.set("XSARENA_NATS", &nats.url);
            site.nats = Some(nats);
        }
        site
    }

    /// Starts writing `book.md` from the outline.
    pub fn write(&self, flags: &[&str]) -> Process {
        self.write_to("book.md", flags)
    }

    pub fn write_to(&self, out: &str, flags: &[&str]) -> Process {
        self.project.start(
            &[&["run", "book", "Tests", "--outline", "outline.md", "--json", "-o", out], flags]
                .concat(),
        )
    }

    pub fn book(&self) -> String {
        self.project.read("book.md")
    }

    #[track_caller]
    pub fn jobs(&self, args: &[&str]) -> Output {
        self.project.run(&[&["ops", "jobs"], args].concat())
    }

    #[track_caller]
    pub fn newest_job(&self) -> Value {
        self.jobs(&["ls", "--json"]).ok().json()[0].clone()
    }

    #[track_caller]
    pub fn newest_id(&self) -> String {
        self.newest_job()["id"].as_str().unwrap().into()
    }

    pub fn job_file(&self, id: &str, name: &str) -> String {
        format!("{}/jobs/{id}/{name}", self.link.data_folder())
    }

    pub fn server(&self) -> &Nats {
        self.nats.as_ref().unwrap()
    }

    pub fn url(&self) -> String {
        self.server().url.clone()
    }
}

/// The book that [`Site::write`] gives on [`Model::obliging`] when nothing goes wrong.
pub fn undisturbed_book() -> &'static str {
    static BOOK: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let model = Model::obliging();
        let site = Site::start(Link::InProcess, &model.flags());
        site.write(&[]).wait().ok();
        site.book()
    });
    &BOOK
}
