//! The store in long service: its room on the disk, damage, and interruptions.

mod damage;
mod interruptions;
mod room;

pub use self::damage::spoil;
use crate::support::Site;

fn store_file(site: &Site) -> std::path::PathBuf {
    site.project.path(site.link.data_folder()).join("store.redb")
}
