//! Writes that wait for the next sync, so that neighbouring pages reach the file in one.
//!
//! redb writes a commit page by page, in no order. That takes ext4 half as long again as the
//! same pages in a few runs. Nothing is promised of a write before its sync.

use std::collections::BTreeMap;

/// With more than this waiting, they are written without a sync.
const MOST_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct Unwritten {
    /// No two overlap.
    by_offset: BTreeMap<u64, Vec<u8>>,
    bytes: usize,
}

impl Unwritten {
    pub fn add<E>(
        &mut self,
        offset: u64,
        data: &[u8],
        write: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.bytes > MOST_BYTES || self.overlaps(offset, data.len()) {
            self.write_all(write)?;
        }
        if !data.is_empty() {
            self.bytes += data.len();
            self.by_offset.insert(offset, data.into());
        }
        Ok(())
    }

    pub fn overlaps(&self, offset: u64, bytes: usize) -> bool {
        let last = self.by_offset.range(..offset + bytes as u64).next_back();
        last.is_some_and(|(start, data)| start + data.len() as u64 > offset)
    }

    /// Whatever fails to be written goes on waiting.
    pub fn write_all<E>(
        &mut self,
        mut write: impl FnMut(u64, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some((offset, first)) = self.by_offset.pop_first() {
            let mut end = offset;
            let next = |page: &Vec<u8>| {
                end += page.len() as u64;
                self.by_offset.remove(&end)
            };
            let run = std::iter::successors(Some(first), next).collect::<Vec<_>>().concat();
            if let Err(error) = write(offset, &run) {
                self.by_offset.insert(offset, run);
                return Err(error);
            }
            self.bytes -= run.len();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn refuse(_: u64, _: &[u8]) -> Result<(), ()> {
        Err(())
    }

    #[test]
    fn neighbours_are_written_together_and_outlast_a_failure() {
        let mut unwritten = Unwritten::default();
        for (offset, data) in [(4, "ef"), (9, "z"), (0, "a"), (1, "bcd")] {
            unwritten.add(offset, data.as_bytes(), refuse).unwrap();
        }
        assert!(unwritten.write_all(refuse).is_err());

        let mut runs = Vec::new();
        let note = |offset, run: &[u8]| {
            runs.push((offset, run.to_vec()));
            Ok::<_, ()>(())
        };
        unwritten.write_all(note).unwrap();
        assert_eq!(runs, [(0, b"abcdef".to_vec()), (9, b"z".to_vec())]);
        assert_eq!(unwritten.bytes, 0);
    }

    #[test]
    fn the_file_differs_from_one_written_at_once_only_where_something_waits() {
        let mut dice = StdRng::seed_from_u64(1);
        let (mut file, mut expected, mut unwritten) = ([0; 200], [0; 200], Unwritten::default());
        for _ in 0..2_000 {
            let (at, data) =
                (dice.random_range(0..190), vec![dice.random(); dice.random_range(0..9)]);
            let write = |offset: u64, run: &[u8]| {
                file[offset as usize..][..run.len()].copy_from_slice(run);
                Ok::<_, ()>(())
            };
            unwritten.add(at as u64, &data, write).unwrap();
            expected[at..][..data.len()].copy_from_slice(&data);

            let mut seen = file;
            for (&offset, data) in &unwritten.by_offset {
                seen[offset as usize..][..data.len()].copy_from_slice(data);
            }
            assert_eq!(seen, expected);
            assert!(
                (0..200).all(|at| file[at] == expected[at] || unwritten.overlaps(at as u64, 1))
            );
        }
    }

    #[test]
    fn a_long_transaction_is_not_held_in_memory() {
        let mut unwritten = Unwritten::default();
        unwritten.add(0, &vec![0; MOST_BYTES + 1], refuse).unwrap();
        unwritten.add(1 << 30, b"next", |_, _| Ok::<_, ()>(())).unwrap();
        assert_eq!(unwritten.bytes, 4);
    }
}
