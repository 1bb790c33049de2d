//! The store's file, as redb sees it. A write that finds the disk full draws on the reserve, and a
//! page from before the opening is checked whenever it is read.
//!
//! redb trusts what it reads. It would hand out damaged text, and give a damaged page a fresh
//! checksum when it adds a row to it.

use std::{
    fs::File,
    io::{self, ErrorKind},
    ops::Bound,
    path::Path,
    sync::{
        Arc, Mutex, Once,
        atomic::{AtomicBool, Ordering},
    },
};

use foldhash::HashMap;
use redb::{BackendError, StorageBackend, backends::FileBackend};

use super::{
    pages::{HEADER_BYTES, Header, PAGE_BYTES, Pointer, Shape, Table},
    reserve::Reserve,
    unwritten::Unwritten,
};

type Result<T> = std::result::Result<T, BackendError>;

/// What outlasts one opening of the file.
#[derive(Debug)]
pub(super) struct Disk {
    pub reserve: Reserve,
    /// After a failed read or write, redb refuses everything until it is opened again.
    pub has_failed: AtomicBool,
}

#[derive(Debug)]
pub(super) struct StoreFile {
    file: FileBackend,
    disk: Arc<Disk>,
    /// By offset. A page is reached through its parent, so its pointer is here before it is read.
    expected: Mutex<HashMap<u64, Pointer>>,
    header_seen: Once,
    unwritten: Mutex<Unwritten>,
}

impl Disk {
    pub fn of(store: &Path) -> Arc<Self> {
        Arc::new(Self { reserve: Reserve::beside(store), has_failed: AtomicBool::new(false) })
    }
}

impl StoreFile {
    pub fn new(file: File, disk: &Arc<Disk>) -> Self {
        Self {
            file: FileBackend::new(file),
            disk: disk.clone(),
            expected: Mutex::default(),
            header_seen: Once::new(),
            unwritten: Mutex::default(),
        }
    }

    fn verify(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        if offset == 0 && bytes.len() >= HEADER_BYTES {
            // Only the first: a later one points to pages that may be written again at any time.
            self.header_seen.call_once(|| {
                if let Some(header) = Header::parse(bytes).filter(|header| header.is_two_phase) {
                    self.expect(header.data.into_iter().chain(header.system));
                }
            });
        }
        let pointer = self.expected.lock().unwrap().get(&offset).copied();
        let Some(pointer) = pointer.filter(|pointer| pointer.bytes == bytes.len() as u64) else {
            return Ok(());
        };
        let Some(page) = pointer.parse(bytes).filter(|page| page.is_sound) else {
            return Err(io::Error::new(ErrorKind::InvalidData, "a page fails its checksum").into());
        };
        if let Shape::Directory = pointer.shape {
            self.expect(page.rows.iter().filter_map(|(name, row)| Table::parse(name, row)?.root));
        }
        self.expect(page.children.into_iter());
        Ok(())
    }

    fn expect(&self, pointers: impl Iterator<Item = Pointer>) {
        self.expected.lock().unwrap().extend(pointers.map(|pointer| (pointer.offset, pointer)));
    }

    fn write_now(&self, offset: u64, data: &[u8]) -> Result<()> {
        let written = self.disk.reserve.spend_on(|| Ok(self.file.write(offset, data)?));
        self.noting(written.map_err(Into::into))
    }

    fn catch_up(&self) -> Result<()> {
        self.unwritten.lock().unwrap().write_all(|offset, run| self.write_now(offset, run))
    }

    fn noting<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|_| self.disk.has_failed.store(true, Ordering::Relaxed))
    }
}

impl StorageBackend for StoreFile {
    fn len(&self) -> Result<u64> {
        self.catch_up()?;
        self.noting(self.file.len())
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        if self.unwritten.lock().unwrap().overlaps(offset, out.len()) {
            self.catch_up()?;
        }
        self.noting(self.file.read(offset, out).and_then(|()| self.verify(offset, out)))
    }

    fn set_len(&self, len: u64) -> Result<()> {
        self.catch_up()?;
        let resized = self.disk.reserve.spend_on(|| Ok(self.file.set_len(len)?));
        self.noting(resized.map_err(Into::into))
    }

    fn sync_data(&self) -> Result<()> {
        self.catch_up()?;
        self.noting(self.file.sync_data())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<()> {
        self.header_seen.call_once(|| ());
        let mut expected = self.expected.lock().unwrap();
        for page in (offset..offset + data.len() as u64).step_by(PAGE_BYTES as usize) {
            expected.remove(&page);
        }
        drop(expected);
        self.unwritten.lock().unwrap().add(offset, data, |offset, run| self.write_now(offset, run))
    }

    fn close(&self) -> Result<()> {
        // redb has synced all that it means to keep.
        self.file.close()
    }

    fn try_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool> {
        self.file.try_lock_range(start, end)
    }

    fn try_lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool> {
        self.file.try_lock_shared_range(start, end)
    }

    fn lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<()> {
        self.file.lock_range(start, end)
    }

    fn lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<()> {
        self.file.lock_shared_range(start, end)
    }

    fn unlock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<()> {
        self.file.unlock_range(start, end)
    }

    fn query_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool> {
        self.file.query_lock_range(start, end)
    }
}
