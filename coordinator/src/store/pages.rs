//! Reads the pages of a redb file (its format 3) without redb.
//!
//! Every pointer in the file carries the checksum of its page. redb compares them only in a file
//! that nobody is using, and does not say what fails.

use std::{fs::File, os::unix::fs::FileExt};

use twox_hash::XxHash3_128;

pub(super) const PAGE_BYTES: u64 = 4096;
pub(super) const HEADER_BYTES: usize = 320;
pub(super) const MAGIC: &[u8] = b"redb\x1a\x0a\xa9\x0d\x0a";
const REGION_BYTES: u64 = 4 << 30;
/// Well above any record. A damaged pointer may name terabytes.
const LARGEST_PAGE: u64 = 512 << 20;
/// Room for the longest reply.
const LARGEST_GUESS: u64 = 16 << 20;
const LEAF: u8 = 1;
const BRANCH: u8 = 2;

/// The newest commit.
pub(super) struct Header {
    /// The directories of the store's tables, and of redb's own.
    pub data: Option<Pointer>,
    pub system: Option<Pointer>,
    /// If not, a crash may have torn the commit, and redb then goes back to the one before.
    pub is_two_phase: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Pointer {
    pub offset: u64,
    pub bytes: u64,
    checksum: u128,
    pub shape: Shape,
}

/// What a tree's pages hold.
#[derive(Debug, Clone, Copy)]
pub(super) enum Shape {
    /// The name and definition of each table.
    Directory,
    /// The widths of keys and values, where they are fixed.
    Table { key: Option<u32>, value: Option<u32> },
}

pub(super) struct Page<'a> {
    /// Whether it is what its pointer expects.
    pub is_sound: bool,
    pub children: Vec<Pointer>,
    pub rows: Vec<(&'a [u8], &'a [u8])>,
}

/// A row of a directory.
pub(super) struct Table {
    pub name: String,
    pub rows: u64,
    pub root: Option<Pointer>,
}

impl Header {
    pub fn read(file: &File) -> Option<Self> {
        let mut bytes = [0; HEADER_BYTES];
        file.read_exact_at(&mut bytes, 0).ok()?;
        Self::parse(&bytes)
    }

    /// `None` if it is damaged.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let flags = *bytes.strip_prefix(MAGIC)?.first()?;
        let start = if flags & 1 == 0 { 64 } else { 192 };
        let commit = bytes.get(start..start + 128)?;
        if XxHash3_128::oneshot(&commit[..112]) != u128::from_le_bytes(array(commit, 112)?) {
            return None;
        }
        Some(Self {
            data: root(commit, 1, 8, Shape::Directory),
            system: root(commit, 2, 40, Shape::Directory),
            is_two_phase: flags & 4 != 0,
        })
    }
}

impl Pointer {
    /// A page that nothing is known to point to, and so never counts as sound.
    pub fn guess(offset: u64, shape: Shape) -> Self {
        Self { offset, bytes: PAGE_BYTES, checksum: 0, shape }
    }

    /// The same for a leaf with keys of a fixed width, as long as its last value says that it is.
    pub fn guess_leaf(file: &File, offset: u64, shape: Shape) -> Option<Self> {
        let start = Self::guess(offset, shape).fetch(file).filter(|bytes| bytes[0] == LEAF)?;
        let count = usize::from(u16::from_le_bytes(array(&start, 2)?));
        let bytes = u32::from_le_bytes(array(&start, 4 * count)?).into();
        (bytes <= LARGEST_GUESS).then_some(Self { offset, bytes, checksum: 0, shape })
    }

    /// `None` if the file is too short for it, or the disk cannot read it.
    pub fn fetch(&self, file: &File) -> Option<Vec<u8>> {
        if self.bytes > LARGEST_PAGE {
            return None;
        }
        let mut bytes = vec![0; self.bytes as usize];
        file.read_exact_at(&mut bytes, self.offset).ok()?;
        Some(bytes)
    }

    /// `None` if the bytes make no sense as a page.
    pub fn parse<'a>(&self, bytes: &'a [u8]) -> Option<Page<'a>> {
        let (key_width, value_width) = match self.shape {
            Shape::Directory => (None, None),
            Shape::Table { key, value } => (key, value),
        };
        let count = usize::from(u16::from_le_bytes(array(bytes, 2)?));
        let list_bytes = |width: Option<u32>| if width.is_some() { 0 } else { 4 * count };
        let mut page = Page { is_sound: false, children: Vec::new(), rows: Vec::new() };
        let end = match bytes[0] {
            LEAF => {
                let value_ends = 4 + list_bytes(key_width);
                let start = value_ends + list_bytes(value_width);
                let (keys, end) = fields(bytes, count, key_width, 4, start)?;
                let (values, end) = fields(bytes, count, value_width, value_ends, end)?;
                page.rows = keys.into_iter().zip(values).collect();
                end
            }
            BRANCH => {
                let numbers = 8 + 16 * (count + 1);
                for child in 0..=count {
                    let number = array(bytes, numbers + 8 * child)?;
                    let checksum = array(bytes, 8 + 16 * child)?;
                    page.children.push(Self::new(number, checksum, self.shape));
                }
                let key_ends = numbers + 8 * (count + 1);
                let start = key_ends + list_bytes(key_width);
                // With its keys unreadable, it still leads to its children.
                fields(bytes, count, key_width, key_ends, start).map_or(0, |(_, end)| end)
            }
            _ => return None,
        };
        page.is_sound = XxHash3_128::oneshot(bytes.get(..end)?) == self.checksum;
        Some(page)
    }

    fn new(number: [u8; 8], checksum: [u8; 16], shape: Shape) -> Self {
        let number = u64::from_le_bytes(number);
        let order = number >> 59;
        let region = (number >> 20) & 0xF_FFFF;
        let index = number & (0xF_FFFF >> order);
        let bytes = PAGE_BYTES << order;
        let offset = PAGE_BYTES + region * REGION_BYTES + index * bytes;
        Self { offset, bytes, checksum: u128::from_le_bytes(checksum), shape }
    }
}

impl Table {
    pub fn parse(name: &[u8], definition: &[u8]) -> Option<Self> {
        let width = |flag: usize| {
            let width = u32::from_le_bytes(array(definition, flag + 1)?);
            Some(Some(width).filter(|_| definition[flag] != 0))
        };
        Some(Self {
            name: String::from_utf8_lossy(name).into_owned(),
            rows: u64::from_le_bytes(array(definition, 1)?),
            root: root(definition, 9, 10, Shape::Table { key: width(42)?, value: width(47)? }),
        })
    }
}

/// The root at `start`, if the byte at `flag` says that the tree has one.
fn root(bytes: &[u8], flag: usize, start: usize, shape: Shape) -> Option<Pointer> {
    if *bytes.get(flag)? == 0 {
        return None;
    }
    Some(Pointer::new(array(bytes, start)?, array(bytes, start + 8)?, shape))
}

/// The keys or values from `start` on, and where they end. Those without a fixed width have their
/// ends listed at `ends`.
fn fields(
    bytes: &[u8],
    count: usize,
    width: Option<u32>,
    ends: usize,
    mut start: usize,
) -> Option<(Vec<&[u8]>, usize)> {
    let mut fields = Vec::new();
    for index in 0..count {
        let end = match width {
            Some(width) => start + width as usize,
            None => u32::from_le_bytes(array(bytes, ends + 4 * index)?) as usize,
        };
        fields.push(bytes.get(start..end)?);
        start = end;
    }
    Some((fields, start))
}

fn array<const N: usize>(bytes: &[u8], start: usize) -> Option<[u8; N]> {
    bytes.get(start..)?.first_chunk().copied()
}
