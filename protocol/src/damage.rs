//! A short run of a fuzz target's check, for the unit tests of each crate that has one.

use rand::{RngExt, SeedableRng, rngs::StdRng};

/// Checks each seed, and a hundred copies with one byte changed. The first byte chooses the reader,
/// and so is left alone.
pub fn check_damaged(seeds: Vec<Vec<u8>>, check: impl Fn(&[u8])) {
    let dice = &mut StdRng::seed_from_u64(1);
    for seed in seeds {
        check(&seed);
        for _ in 0..100 {
            let mut damaged = seed.clone();
            damaged[dice.random_range(1..seed.len())] = dice.random();
            check(&damaged);
        }
    }
}
