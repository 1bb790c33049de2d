//! Carries a payload that is over NATS's limit as numbered parts.

use std::collections::{BTreeMap, VecDeque};

use async_nats::HeaderMap;
use bytes::Bytes;

use super::MAX_MESSAGE_BYTES;

/// Its value is `<message id> <index> <count>`.
const HEADER: &str = "Xsarena-Part";
const MAX_INCOMPLETE: usize = 64;

pub(super) struct Part {
    pub headers: Option<HeaderMap>,
    pub payload: Bytes,
}

pub(super) fn split(payload: Bytes, part_bytes: usize) -> Vec<Part> {
    if payload.len() <= part_bytes {
        return vec![Part { headers: None, payload }];
    }
    let (id, count) = (rand::random::<u64>(), payload.len().div_ceil(part_bytes));
    let part = |(index, piece)| {
        let mut headers = HeaderMap::new();
        headers.insert(HEADER, format!("{id} {index} {count}"));
        Part { headers: Some(headers), payload: payload.slice_ref(piece) }
    };
    payload.chunks(part_bytes).enumerate().map(part).collect()
}

/// Messages that lack parts, oldest first. A sender that died leaves one, so the oldest are dropped.
#[derive(Default)]
pub(super) struct Assembly(VecDeque<Incomplete>);

struct Incomplete {
    id: u64,
    pieces: BTreeMap<u64, (Bytes, Option<String>)>,
}

impl Assembly {
    /// The whole payload, and the reply subjects of its parts, once its last part is in.
    pub fn add(&mut self, message: async_nats::Message) -> Option<(Bytes, Vec<String>)> {
        let reply = message.reply.map(|subject| subject.into_string());
        let Some(label) = message.headers.as_ref().and_then(|headers| headers.get(HEADER)) else {
            return Some((message.payload, reply.into_iter().collect()));
        };
        let numbers: Vec<u64> = label.as_str().split(' ').map_while(|n| n.parse().ok()).collect();
        let [id, index, count] = numbers[..] else {
            return Some((Bytes::new(), reply.into_iter().collect()));
        };
        let position = self.0.iter().position(|known| known.id == id).unwrap_or_else(|| {
            self.0.push_back(Incomplete { id, pieces: BTreeMap::new() });
            self.0.len() - 1
        });
        self.0[position].pieces.insert(index, (message.payload, reply));
        if self.0[position].pieces.len() as u64 >= count {
            let (pieces, replies): (Vec<_>, Vec<_>) =
                self.0.remove(position)?.pieces.into_values().unzip();
            return Some((pieces.concat().into(), replies.into_iter().flatten().collect()));
        }
        while self.0.len() > MAX_INCOMPLETE || self.bytes() > MAX_MESSAGE_BYTES {
            self.0.pop_front();
        }
        None
    }

    fn bytes(&self) -> usize {
        self.0
            .iter()
            .flat_map(|message| message.pieces.values())
            .map(|(piece, _)| piece.len())
            .sum()
    }
}
