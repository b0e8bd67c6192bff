//! Everything that comes and goes, as entities in a [`hecs::World`] whose components rewind, save and hash.

mod column;
mod component;
mod snapshot;

use std::any::{TypeId, type_name};

pub(crate) use column::Kind;
use column::list_in_order;
pub use component::{Component, Id};
use hecs::{DynamicBundle, Entity, EntityBuilder, Query, QueryBorrow, QueryMut};
pub(crate) use snapshot::{Snapshot, StoredSnapshot};

/// The live entities: axes, enemies, fireballs, props and a game's own. Each has an [`Id`] among its components.
///
/// A step starts from the same entities in the same order whether it was reached by play, by a rewind or by a load.
/// Keep an [`Id`] to find one again: a [`hecs::Entity`] is good for one step only.
pub struct Entities {
    world: hecs::World,
    /// In order of id.
    index: Vec<(Id, Entity)>,
    next_id: u32,
    kinds: Vec<Kind>,
    builder: EntityBuilder,
    /// Room for lists that last for one call.
    listed: Vec<(Id, Entity)>,
    cursors: Vec<usize>,
}

impl Entities {
    /// Only the singletons, with room for everything else so that play allocates nothing.
    pub(crate) fn new(kinds: Vec<Kind>) -> Entities {
        let room = kinds.iter().map(|kind| kind.capacity).sum::<usize>() + 1;
        let mut world = hecs::World::new();
        // The list of free entities only gets room by being used.
        let spares: Vec<_> = (0..room).map(|_| world.spawn(())).collect();
        spares.into_iter().for_each(|spare| _ = world.despawn(spare));
        kinds.iter().for_each(|kind| (kind.reserve)(&mut world, kind.capacity));
        let mut builder = EntityBuilder::new();
        kinds.iter().filter_map(|kind| kind.start).for_each(|start| start(&mut builder));
        let mut index = Vec::with_capacity(room);
        index.push((Id::GAME, world.spawn(builder.add(Id::GAME).build())));
        kinds.iter().for_each(|kind| (kind.prepare_queries)(&mut world));
        let (listed, cursors) = (Vec::with_capacity(room), vec![0; kinds.len()]);
        Entities { world, index, next_id: 0, kinds, builder, listed, cursors }
    }

    /// Makes an entity of a tuple of components, unless one of them is at its [`Component::CAPACITY`].
    ///
    /// They should be a game's own: a copy of an axe, an enemy or a prop would still take itself for the original.
    ///
    /// # Panics
    /// If one of them is not registered.
    pub fn spawn<B: DynamicBundle>(&mut self, components: B) -> Option<Id> {
        let id = self.next_id();
        self.builder.add_bundle(components);
        if !self.builder.component_types().all(|type_id| self.has_room(type_id, type_name::<B>())) || id == Id::GAME {
            self.builder.clear();
            return None;
        }
        let entity = self.world.spawn(self.builder.add(id).build());
        self.index.insert(self.index.partition_point(|&(other, _)| other < id), (id, entity));
        self.next_id += 1;
        Some(id)
    }

    /// Removes an entity, and tells whether there was one.
    pub fn despawn(&mut self, id: Id) -> bool {
        let Some(place) = self.place(id).filter(|_| id != Id::GAME) else { return false };
        self.world.despawn(self.index.remove(place).1).is_ok()
    }

    /// Adds a component to an entity, such as a bounty to an echo, or replaces it. Tells whether there was room.
    ///
    /// # Panics
    /// If it is not registered.
    pub fn insert<T: Component>(&mut self, id: Id, component: T) -> bool {
        let Some(entity) = self.entity(id) else { return false };
        (self.world.satisfies::<&T>(entity) || self.has_room(TypeId::of::<T>(), type_name::<T>()))
            && self.world.insert_one(entity, component).is_ok()
    }

    /// Takes a component off an entity. One that has none left is gone after the step.
    pub fn remove<T: Component>(&mut self, id: Id) -> Option<T> {
        self.world.remove_one(self.entity(id).filter(|_| id != Id::GAME)?).ok()
    }

    /// One component of one entity.
    pub fn get_mut<T: Component>(&mut self, id: Id) -> Option<&mut T> {
        self.world.query_one_mut::<&mut T>(self.entity(id)?).ok()
    }

    /// The game's one value of a type.
    ///
    /// # Panics
    /// If it is not registered as a singleton.
    pub fn singleton<T: Component>(&mut self) -> &mut T {
        self.get_mut(Id::GAME).unwrap_or_else(|| panic!("{} is not registered as a singleton", type_name::<T>()))
    }

    /// How many entities have a component.
    pub fn count<T: Component>(&self) -> usize {
        self.count_of(TypeId::of::<T>())
    }

    /// As [`hecs::World::query`]. Entities with different sets of components may come in another order after a load;
    /// where that would change the result, use [`Entities::retain`] or sort by [`Id`].
    pub fn query<Q: Query>(&self) -> QueryBorrow<'_, Q> {
        self.world.query()
    }

    /// As [`Entities::query`], with borrows checked by the compiler.
    pub fn query_mut<Q: Query>(&mut self) -> QueryMut<'_, Q> {
        self.world.query_mut()
    }

    /// Visits each entity that has a component, oldest first, and despawns those for which `keep` is false.
    pub fn retain<T: Component>(&mut self, mut keep: impl FnMut(Id, &mut T) -> bool) {
        let mut listed = std::mem::take(&mut self.listed);
        list_in_order::<T>(&self.world, &mut listed);
        // A `hecs::View` would allocate each time that it is made.
        listed.retain(|&(id, entity)| self.world.query_one_mut::<&mut T>(entity).is_ok_and(|it| !keep(id, it)));
        listed.iter().for_each(|&(id, _)| _ = self.despawn(id));
        self.listed = listed;
    }

    /// The id that the next entity will get.
    pub(crate) fn next_id(&self) -> Id {
        Id(self.next_id)
    }

    fn place(&self, id: Id) -> Option<usize> {
        self.index.binary_search_by_key(&id, |&(id, _)| id).ok()
    }

    fn entity(&self, id: Id) -> Option<Entity> {
        self.place(id).map(|place| self.index[place].1)
    }

    fn count_of(&self, type_id: TypeId) -> usize {
        self.world.archetypes().filter(|it| !it.is_empty() && it.has_dynamic(type_id)).map(|it| it.len() as usize).sum()
    }

    fn has_room(&self, type_id: TypeId, described: &str) -> bool {
        let Some(kind) = self.kinds.iter().find(|kind| kind.type_id == type_id) else {
            panic!("{described} holds a component that is not registered, and so could not rewind");
        };
        self.count_of(type_id) < kind.capacity
    }
}
