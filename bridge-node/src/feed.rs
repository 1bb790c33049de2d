//! Carries one reply from its tab to its reader. Text that the reader has not yet taken runs
//! together, so a fast tab never waits and a slow reader costs a bounded buffer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;
use xsarena_protocol::bridge::{Piece, TabFailure};

const MAX_UNREAD_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Shared {
    unread: Mutex<Unread>,
    news: Notify,
}

#[derive(Default)]
struct Unread {
    text: Option<String>,
    end: Option<Piece>,
}

/// Dropping it before [`Feed::end`] tells the reader that the tab has gone.
pub(crate) struct Feed(Arc<Shared>);

/// Dropping it cancels the tab's request.
pub(crate) struct Reply {
    shared: Arc<Shared>,
    cancel: Box<dyn Fn() + Send + Sync>,
}

pub(crate) fn channel(cancel: impl Fn() + Send + Sync + 'static) -> (Feed, Reply) {
    let shared = Arc::<Shared>::default();
    (Feed(shared.clone()), Reply { shared, cancel: Box::new(cancel) })
}

impl Feed {
    pub fn write(&self, text: &str) {
        self.0.unread().text.get_or_insert_default().push_str(text);
        self.0.news.notify_one();
    }

    pub fn is_backed_up(&self) -> bool {
        self.0.unread().text.as_ref().is_some_and(|text| text.len() > MAX_UNREAD_BYTES)
    }

    pub fn end(self, end: Piece) {
        self.0.unread().end = Some(end);
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        let closed = || Piece::Failed(TabFailure::Unavailable { message: "the tab closed".into() });
        self.0.unread().end.get_or_insert_with(closed);
        self.0.news.notify_one();
    }
}

impl Reply {
    /// Anything but [`Piece::Text`] is the last.
    pub async fn next(&mut self) -> Piece {
        loop {
            let piece = {
                let mut unread = self.shared.unread();
                unread.text.take().map(Piece::Text).or_else(|| unread.end.clone())
            };
            match piece {
                Some(piece) => return piece,
                None => self.shared.news.notified().await,
            }
        }
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        if self.shared.unread().end.is_none() {
            (self.cancel)();
        }
    }
}

impl Shared {
    fn unread(&self) -> MutexGuard<'_, Unread> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
