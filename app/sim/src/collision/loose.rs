//! Where the loose props are, in a form that a query can pass over quickly.

use echoform_assets::Rigid;
use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

/// Props that follow one another in a level's file mostly stand together, so runs of them share a box.
const GROUP: usize = 16;

/// A prop at one tick.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub world_from_prop: Rigid,
    pub velocity_mps: Vec3,
    pub spin_rad_per_s: Vec3,
    pub bounds: Aabb,
    /// The bits of the layers that it is in.
    pub layers: u8,
}

impl Placed {
    pub fn velocity_at(&self, point_m: Vec3) -> Vec3 {
        self.velocity_mps + self.spin_rad_per_s.cross(point_m - self.world_from_prop.position)
    }
}

/// Each of a level's props, or none for one that a system has removed.
#[derive(Default)]
pub(crate) struct Loose {
    props: Vec<Option<Placed>>,
    groups: Vec<Aabb>,
}

impl Loose {
    /// Replaces them all. `placed` has each one's index among the level's `count`.
    pub fn fill(&mut self, count: usize, placed: impl Iterator<Item = (usize, Placed)>) {
        self.props.clear();
        self.props.resize(count, None);
        placed.for_each(|(index, prop)| self.props[index] = Some(prop));
        let around = |all: Aabb, prop: &Placed| all.merged(&prop.bounds);
        self.groups.clear();
        self.groups.extend(self.props.chunks(GROUP).map(|run| run.iter().flatten().fold(Aabb::new_invalid(), around)));
    }

    pub fn get(&self, index: usize) -> Option<&Placed> {
        self.props.get(index)?.as_ref()
    }

    /// All that are left, with their indices, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Placed)> {
        self.props.iter().enumerate().filter_map(|(index, prop)| Some((index, prop.as_ref()?)))
    }

    /// Those whose boxes pass a test, with their indices, in order.
    #[inline]
    pub fn passing(&self, test: impl Fn(Vec3, Vec3) -> bool + Copy) -> impl Iterator<Item = (usize, &Placed)> {
        let groups = self.groups.iter().enumerate().filter(move |(_, group)| test(group.mins, group.maxs));
        let indices = groups.flat_map(|(group, _)| group * GROUP..(group + 1) * GROUP);
        let props = indices.filter_map(|index| Some((index, self.get(index)?)));
        props.filter(move |(_, prop)| test(prop.bounds.mins, prop.bounds.maxs))
    }

    /// Those whose boxes meet a box.
    #[inline]
    pub fn near(&self, bounds: Aabb) -> impl Iterator<Item = (usize, &Placed)> {
        self.passing(move |mins, maxs| (mins.cmple(bounds.maxs) & maxs.cmpge(bounds.mins)).all())
    }
}
