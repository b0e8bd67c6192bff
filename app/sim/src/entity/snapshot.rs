//! The entities at one tick, as a column for each registered component.

use std::any::Any;
use std::io::Write;
use std::panic::{RefUnwindSafe, UnwindSafe};

use echoform_assets::{Error, Result, limits};
use serde::{Deserialize, Serialize};

use super::Entities;
use super::column::{Column, Kind, Rows, StoredColumn};
use super::component::{Component, Id};
use crate::routine::RoutineId;

/// An empty column takes five bytes in a file and sixteen times that in memory.
const MAX_COLUMNS: usize = 4096;

#[derive(Debug)]
pub(crate) struct Snapshot {
    next_id: u32,
    columns: Vec<Box<dyn Column>>,
    /// Those from a file whose types have not been given yet.
    unread: Vec<StoredColumn>,
}

// Components are plain data, which a panic cannot leave half changed behind a shared reference.
impl UnwindSafe for Snapshot {}
impl RefUnwindSafe for Snapshot {}

/// A snapshot in a file.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSnapshot {
    next_id: u32,
    #[serde(deserialize_with = "limits::bounded::<MAX_COLUMNS, _, _>")]
    columns: Vec<StoredColumn>,
}

impl StoredSnapshot {
    pub fn new(next_id: u32) -> StoredSnapshot {
        StoredSnapshot { next_id, columns: Vec::new() }
    }

    /// Adds values that are encoded as a component's are.
    pub fn with<T: Component>(mut self, ids: Vec<Id>, values: &[impl Serialize]) -> Result<StoredSnapshot> {
        self.columns.push(StoredColumn::new(T::NAME, T::VERSION, ids, values)?);
        Ok(self)
    }

    /// Decodes the columns of these kinds, and carries the others.
    pub fn read(self, kinds: &[Kind]) -> Result<Snapshot> {
        let mut ids = self.columns.iter().flat_map(|column| &column.ids);
        if !ids.all(|&id| id.0 < self.next_id || id == Id::GAME) {
            return Err(Error::new("an entity has an id that was never given out"));
        }
        let mut snapshot = Snapshot { next_id: self.next_id, columns: Vec::new(), unread: self.columns };
        snapshot.read(kinds)?;
        Ok(snapshot)
    }
}

impl Snapshot {
    /// No entities, and room for as many as there can be.
    pub fn with_room(kinds: &[Kind]) -> Snapshot {
        let columns = kinds.iter().map(|kind| (kind.empty)(kind.capacity)).collect();
        Snapshot { next_id: 0, columns, unread: Vec::new() }
    }

    pub fn store(&self) -> Result<StoredSnapshot> {
        let columns = self.columns.iter().map(|column| column.store()).chain(self.unread.iter().cloned().map(Ok));
        Ok(StoredSnapshot { next_id: self.next_id, columns: columns.collect::<Result<_>>()? })
    }

    /// Decodes the carried columns of these kinds.
    pub fn read(&mut self, kinds: &[Kind]) -> Result<()> {
        for kind in kinds {
            if let Some(place) = self.unread.iter().position(|stored| stored.name == kind.name) {
                self.columns.push((kind.decode)(&self.unread[place])?);
                self.unread.retain(|stored| stored.name != kind.name);
            }
        }
        Ok(())
    }

    /// The components that some entity has.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let read = self.columns.iter().filter(|column| !column.ids().is_empty()).map(|column| column.name());
        let unread = self.unread.iter().filter(|stored| !stored.ids.is_empty()).map(|stored| stored.name.as_str());
        read.map(|name| -> &str { name }).chain(unread)
    }

    fn rows<T: Component>(&self) -> Option<&Rows<T>> {
        self.columns.iter().find_map(|column| Rows::of(&**column))
    }

    pub fn ids<T: Component>(&self) -> &[Id] {
        self.rows::<T>().map_or(&[], |rows| &rows.ids)
    }

    pub fn values<T: Component>(&self) -> &[T] {
        self.rows().map_or(&[], |rows| &rows.values)
    }

    fn rows_mut<T: Component>(&mut self) -> Option<&mut Rows<T>> {
        self.columns.iter_mut().find_map(|column| (&mut **column as &mut dyn Any).downcast_mut())
    }

    pub fn change<T: Component>(&mut self, change: impl FnMut(&mut T)) {
        self.rows_mut().into_iter().flat_map(|rows| &mut rows.values).for_each(change);
    }

    /// Changes each value of a component, and drops those for which `keep` is false.
    pub fn retain<T: Component>(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        if let Some(rows) = self.rows_mut::<T>() {
            let pairs = rows.ids.drain(..).zip(rows.values.drain(..));
            let kept = pairs.filter_map(|(id, mut value)| keep(&mut value).then_some((id, value))).unzip();
            (rows.ids, rows.values) = kept;
        }
    }

    /// Adds an entity of one component.
    pub fn push<T: Component>(&mut self, value: T) {
        let id = Id(self.next_id);
        if let Some(rows) =
            self.rows_mut::<T>().filter(|rows| rows.ids.last().is_none_or(|&last| last < id) && id != Id::GAME)
        {
            rows.ids.push(id);
            rows.values.push(value);
            self.next_id += 1;
        }
    }

    pub fn routines(&self, visit: &mut dyn FnMut(RoutineId)) {
        self.columns.iter().for_each(|column| column.routines(visit));
    }

    pub fn digest(&self, out: &mut dyn Write) {
        let _ = rmp_serde::encode::write(out, &self.next_id);
        self.columns.iter().for_each(|column| column.digest(out));
        self.unread.iter().for_each(|stored| _ = out.write_all(&stored.values));
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Snapshot {
        let columns = self.columns.iter().map(|column| column.duplicate()).collect();
        Snapshot { next_id: self.next_id, columns, unread: self.unread.clone() }
    }

    fn clone_from(&mut self, source: &Snapshot) {
        let is_copied = self.columns.len() == source.columns.len()
            && self.columns.iter_mut().zip(&source.columns).all(|(own, other)| own.copy_from(&**other));
        if !is_copied {
            *self = source.clone();
        }
        self.next_id = source.next_id;
        self.unread.clone_from(&source.unread);
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Snapshot) -> bool {
        (self.next_id, &self.unread, self.columns.len()) == (other.next_id, &other.unread, other.columns.len())
            && self.columns.iter().zip(&other.columns).all(|(own, other)| own.equals(&**other))
    }
}

impl Entities {
    pub(crate) fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    /// Copies the entities into a snapshot that was made [with room](Snapshot::with_room) for them.
    pub(crate) fn pack(&mut self, snapshot: &mut Snapshot) {
        snapshot.next_id = self.next_id;
        let mut is_as_restored = true;
        for column in &mut snapshot.columns {
            is_as_restored &= column.pack(&self.world, &mut self.listed);
        }
        // hecs fills a gap with its last entity. Putting them back in order makes play the same as after a restore.
        let is_bare = |archetype: &hecs::Archetype| !archetype.is_empty() && archetype.component_types().len() == 1;
        let bare: u32 = self.world.archetypes().filter(|it| is_bare(it)).map(hecs::Archetype::len).sum();
        if !is_as_restored || bare > u32::from(self.kinds.iter().all(|kind| kind.start.is_none())) {
            self.unpack(snapshot);
        }
    }

    /// Replaces the entities with a snapshot's. A singleton that it lacks starts afresh.
    pub(crate) fn unpack(&mut self, snapshot: &Snapshot) {
        self.world.clear();
        self.index.clear();
        self.next_id = snapshot.next_id;
        self.cursors.clear();
        self.cursors.resize(snapshot.columns.len(), 0);
        while self.index.last().is_none_or(|&(id, _)| id != Id::GAME) {
            let next_ids = snapshot.columns.iter().zip(&self.cursors).filter_map(|(it, &row)| it.ids().get(row));
            let id = next_ids.min().copied().unwrap_or(Id::GAME);
            if id == Id::GAME {
                self.kinds.iter().filter_map(|kind| kind.start).for_each(|start| start(&mut self.builder));
            }
            for (column, row) in snapshot.columns.iter().zip(&mut self.cursors) {
                if column.ids().get(*row) == Some(&id) {
                    column.add_to(*row, &mut self.builder);
                    *row += 1;
                }
            }
            self.index.push((id, self.world.spawn(self.builder.add(id).build())));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_columns_is_refused() {
        let columns = vec![StoredColumn::new("", 0, Vec::new(), &[(); 0]).unwrap(); MAX_COLUMNS + 1];
        let bytes = rmp_serde::to_vec(&StoredSnapshot { next_id: 0, columns }).unwrap();
        assert!(rmp_serde::from_slice::<StoredSnapshot>(&bytes).is_err());
    }
}
