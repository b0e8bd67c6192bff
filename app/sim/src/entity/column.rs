//! One component of every entity that has it, in order of id: what a snapshot is made of.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::io::Write;

use echoform_assets::{Error, Result};
use hecs::{Entity, EntityBuilder};
use serde::{Deserialize, Serialize};

use super::component::{Component, Id};
use crate::routine::RoutineId;

const MAX_NESTING: usize = 32;

/// A registered component, without its type.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub type_id: TypeId,
    pub capacity: usize,
    /// Of one value with its id.
    pub row_bytes: usize,
    /// Adds a singleton's first value.
    pub(super) start: Option<fn(&mut EntityBuilder)>,
    pub(super) reserve: fn(&mut hecs::World, usize),
    pub(super) prepare_queries: fn(&mut hecs::World),
    pub(super) empty: fn(usize) -> Box<dyn Column>,
    pub(super) decode: fn(&StoredColumn) -> Result<Box<dyn Column>>,
}

impl Kind {
    pub fn of<T: Component>() -> Kind {
        Kind {
            name: T::NAME,
            type_id: TypeId::of::<T>(),
            capacity: T::CAPACITY,
            row_bytes: size_of::<T>() + size_of::<Id>(),
            start: None,
            reserve: |world, capacity| world.reserve::<(Id, T)>(capacity as u32),
            // hecs allocates the first time that it sees a query.
            prepare_queries: |world| {
                world.query_mut::<&T>().into_iter().for_each(drop);
                world.query_mut::<&mut T>().into_iter().for_each(drop);
                world.query_mut::<(&Id, Entity, &T)>().into_iter().for_each(drop);
            },
            empty: |room| Box::new(Rows::<T> { ids: Vec::with_capacity(room), values: Vec::with_capacity(room) }),
            decode: |stored| Ok(Box::new(Rows::<T>::decode(stored).map_err(|error| error.at(T::NAME))?)),
        }
    }

    pub fn singleton<T: Component + Default>() -> Kind {
        Kind { start: Some(|builder| _ = builder.add(T::default())), ..Kind::of::<T>() }
    }

    pub fn with_capacity(self, capacity: usize) -> Kind {
        Kind { capacity, ..self }
    }
}

/// A column in a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredColumn {
    pub name: String,
    pub version: u32,
    pub ids: Vec<Id>,
    /// One MessagePack value for each id, so that a reader without the type can still carry them.
    pub values: Vec<u8>,
}

impl StoredColumn {
    pub fn new<T: Serialize>(name: &str, version: u32, ids: Vec<Id>, values: &[T]) -> Result<StoredColumn> {
        let mut bytes = Vec::new();
        for value in values {
            rmp_serde::encode::write_named(&mut bytes, value).map_err(|error| Error::new(error).at(name))?;
        }
        Ok(StoredColumn { name: name.to_owned(), version, ids, values: bytes })
    }
}

pub(super) trait Column: Any + Debug + Send + Sync {
    fn name(&self) -> &'static str;
    fn ids(&self) -> &[Id];
    /// Copies the component out of the world. Tells whether the world had it in order.
    fn pack(&mut self, world: &hecs::World, listed: &mut Vec<(Id, Entity)>) -> bool;
    fn add_to(&self, row: usize, builder: &mut EntityBuilder);
    fn duplicate(&self) -> Box<dyn Column>;
    /// Tells whether the other is of the same type, without which it does nothing.
    fn copy_from(&mut self, other: &dyn Column) -> bool;
    fn equals(&self, other: &dyn Column) -> bool;
    fn store(&self) -> Result<StoredColumn>;
    fn digest(&self, out: &mut dyn Write);
    fn routines(&self, visit: &mut dyn FnMut(RoutineId));
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rows<T> {
    pub ids: Vec<Id>,
    pub values: Vec<T>,
}

impl<T: Component> Rows<T> {
    pub fn of(column: &dyn Column) -> Option<&Rows<T>> {
        (column as &dyn Any).downcast_ref()
    }

    fn decode(stored: &StoredColumn) -> Result<Rows<T>> {
        let (version, count) = (stored.version, stored.ids.len());
        if version > T::VERSION {
            return Err(Error::new(format!("it has version {version}, and this game reads up to {}", T::VERSION)));
        }
        if count > T::CAPACITY {
            return Err(Error::new(format!("there are {count}, and this game has room for {}", T::CAPACITY)));
        }
        let mut parser = rmp_serde::Deserializer::from_read_ref(&stored.values);
        parser.set_max_depth(MAX_NESTING);
        let mut next = || match version == T::VERSION {
            true => T::deserialize(&mut parser).map_err(Error::new),
            false => T::upgrade(version, Deserialize::deserialize(&mut parser).map_err(Error::new)?)
                .ok_or_else(|| Error::new(format!("this game cannot convert version {version} of it"))),
        };
        let values: Vec<T> = (0..count).map(|_| next()).collect::<Result<_>>()?;
        if !values.iter().all(T::is_valid) || !stored.ids.is_sorted_by(|a, b| a < b) {
            return Err(Error::new("it holds values that no game reaches"));
        }
        Ok(Rows { ids: stored.ids.clone(), values })
    }
}

impl<T: Component> Column for Rows<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn ids(&self) -> &[Id] {
        &self.ids
    }

    fn pack(&mut self, world: &hecs::World, listed: &mut Vec<(Id, Entity)>) -> bool {
        self.ids.clear();
        self.values.clear();
        let (mut is_in_order, mut follows_on) = (true, true);
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            if let Some(values) = archetype.get::<&T>()
                && let Some(ids) = archetype.get::<&Id>()
            {
                is_in_order &= ids.is_sorted();
                follows_on &= self.ids.last() < ids.first();
                self.ids.extend_from_slice(&ids);
                self.values.extend_from_slice(&values);
            }
        }
        if !(is_in_order && follows_on) {
            list_in_order::<T>(world, listed);
            for (row, &(id, entity)) in listed.iter().enumerate() {
                self.ids[row] = id;
                world.get::<&T>(entity).iter().for_each(|value| self.values[row].clone_from(value));
            }
        }
        is_in_order
    }

    fn add_to(&self, row: usize, builder: &mut EntityBuilder) {
        builder.add(self.values[row].clone());
    }

    fn duplicate(&self) -> Box<dyn Column> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, other: &dyn Column) -> bool {
        let Some(other) = Rows::<T>::of(other) else { return false };
        self.ids.clone_from(&other.ids);
        self.values.clone_from(&other.values);
        true
    }

    fn equals(&self, other: &dyn Column) -> bool {
        Rows::of(other) == Some(self)
    }

    fn store(&self) -> Result<StoredColumn> {
        StoredColumn::new(T::NAME, T::VERSION, self.ids.clone(), &self.values)
    }

    fn digest(&self, out: &mut dyn Write) {
        // A type that refuses to be encoded says so when it is saved.
        let _ = rmp_serde::encode::write(out, &(&self.ids, &self.values));
    }

    fn routines(&self, visit: &mut dyn FnMut(RoutineId)) {
        self.values.iter().for_each(|value| value.routines(visit));
    }
}

/// The entities that have a component, oldest first.
pub(super) fn list_in_order<T: Component>(world: &hecs::World, listed: &mut Vec<(Id, Entity)>) {
    listed.clear();
    listed.extend(world.query::<(&Id, Entity, &T)>().iter().map(|(&id, entity, _)| (id, entity)));
    listed.sort_unstable_by_key(|&(id, _)| id);
}
