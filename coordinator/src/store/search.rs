//! Looking through a damaged file for what no sound page points to any more.

use std::fs::File;

use redb::TableHandle;

use super::{
    Fault,
    check::Survey,
    pages::{Header, PAGE_BYTES, Pointer, Shape, Table},
    tables::{INPUTS, JOBS, WORK},
    unpack,
};
use crate::records::{JobNumber, Step};

/// The store's tables, and whether they are known to be those of its newest commit. `model` is a
/// new store.
pub(super) fn find_tables(file: &File, model: &File) -> Result<(Vec<Table>, bool), Fault> {
    let directory = Header::read(file).and_then(|header| header.data);
    let mut survey = Survey::default();
    let tables = survey.tables(file, directory)?;
    if survey.damaged_pages == 0 && !tables.is_empty() {
        return Ok((tables, true));
    }
    // Each commit writes the directory anew, and earlier ones stay until their page is needed.
    let earlier = offsets(file)?.filter_map(|offset| directory_at(file, offset));
    let patched = directory.and_then(|directory| patched(file, directory, model));
    let scored = earlier.chain(patched).map(|tables| (reachable_rows(file, &tables), tables));
    let best = scored.filter(|(rows, _)| *rows > 0).max_by_key(|(rows, _)| *rows);
    Ok((best.map(|(_, tables)| tables).unwrap_or_default(), false))
}

/// Whatever reads as a step, on any page. It may be damaged, or belong to a removed job.
pub(super) fn find_steps(
    file: &File,
    mut found: impl FnMut((JobNumber, u32), Step) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let key_bytes = size_of::<JobNumber>() + size_of::<u32>();
    let shape = Shape::Table { key: Some(key_bytes as u32), value: None };
    for offset in offsets(file)? {
        let Some(pointer) = Pointer::guess_leaf(file, offset, shape) else { continue };
        let bytes = pointer.fetch(file).unwrap_or_default();
        for (key, value) in pointer.parse(&bytes).map(|page| page.rows).unwrap_or_default() {
            if let Ok(step) = unpack(value) {
                found(<(JobNumber, u32) as redb::Value>::from_bytes(key), step)?;
            }
        }
    }
    Ok(())
}

fn offsets(file: &File) -> Result<impl Iterator<Item = u64> + use<>, Fault> {
    Ok((PAGE_BYTES..file.metadata()?.len()).step_by(PAGE_BYTES as usize))
}

fn directory_at(file: &File, offset: u64) -> Option<Vec<Table>> {
    let pointer = Pointer::guess(offset, Shape::Directory);
    let tables = tables_in(pointer, &pointer.fetch(file)?)?;
    let is_known = |table: &Table| [JOBS, INPUTS].iter().any(|it| it.name() == table.name);
    tables.iter().any(is_known).then_some(tables)
}

/// A damaged directory, with the model's counts, offsets and names, which are the same in any store.
fn patched(file: &File, directory: Pointer, model: &File) -> Option<Vec<Table>> {
    let sound = Header::read(model)?.data?.fetch(model)?;
    let rows = directory.parse(&sound)?.rows;
    let shared = 4 + rows.iter().map(|(name, _)| 8 + name.len()).sum::<usize>();
    let mut bytes = directory.fetch(file)?;
    bytes.get_mut(..shared)?.copy_from_slice(&sound[..shared]);
    tables_in(directory, &bytes)
}

fn tables_in(directory: Pointer, bytes: &[u8]) -> Option<Vec<Table>> {
    let rows = directory.parse(bytes)?.rows;
    Some(rows.iter().filter_map(|(name, row)| Table::parse(name, row)).collect())
}

/// Steps and events only grow between one `gc` and the next, so a later commit has more.
fn reachable_rows(file: &File, tables: &[Table]) -> u64 {
    let is_sound = |root: Pointer| {
        let bytes = root.fetch(file).unwrap_or_default();
        root.parse(&bytes).is_some_and(|page| page.is_sound)
    };
    let lasting = tables.iter().filter(|table| table.name != WORK.name());
    let reachable = lasting.filter(|table| table.root.is_some_and(is_sound));
    reachable.fold(0, |rows, table| table.rows.saturating_add(rows))
}
