//! Ordering things by their scores, in the same way every time.

use std::cmp::Ordering;

/// The number of a thing, and its score.
pub(crate) type Scored = (usize, f32);

/// Of equals, the earlier comes first.
pub(crate) fn best_first(a: &Scored, b: &Scored) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

/// The `most` with the highest scores, in no order.
pub(crate) fn best_of(all: impl Iterator<Item = Scored>, most: usize) -> Vec<Scored> {
    let mut best: Vec<_> = all.collect();
    if best.len() > most {
        best.select_nth_unstable_by(most, best_first);
        best.truncate(most);
    }
    best
}
