//! Morph targets, kept as the vertices that they move.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::Vec3;

use super::accessor::Data;
use super::schema;
use crate::{Error, Morph, MorphOffsets, Primitive, Result};

/// Exporters leave rounding noise in the normals of every vertex. A change of less than this, in radians, is dropped.
const LEAST_NORMAL_CHANGE: f32 = 1e-3;
const NONE: u32 = u32::MAX;

/// One mesh's morph targets.
pub struct Targets<'a> {
    pub morphs: Vec<Morph>,
    data: &'a Data<'a>,
    /// By accessor: VRM 0.x gives every primitive of a mesh the same ones.
    known: HashMap<usize, Vec<(u32, Vec3)>>,
}

impl<'a> Targets<'a> {
    pub fn new(mesh: &schema::Mesh, rest_weights: &[f32], data: &'a Data<'a>) -> Result<Targets<'a>> {
        let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        data.spend(count * mesh.primitives.len(), size_of::<MorphOffsets>())?;
        // Old UniVRM names them on each primitive.
        let mut extras = std::iter::once(&mesh.extras).chain(mesh.primitives.iter().map(|part| &part.extras));
        let names = extras.find_map(|extras| extras["targetNames"].as_array());
        let morph = |at: usize| Morph {
            name: names.and_then(|names| names.get(at)?.as_str()).unwrap_or_default().to_owned(),
            rest_weight: rest_weights.get(at).map_or(0.0, |weight| weight.clamp(-100.0, 100.0)),
            _more: (),
        };
        Ok(Targets { morphs: (0..count).map(morph).collect(), data, known: HashMap::new() })
    }

    /// Gives a primitive its offsets, and applies their rest weights. `origins` has the number of each of its vertices
    /// among the `count` in the file.
    pub fn read(
        &mut self,
        source: &schema::Primitive,
        count: usize,
        origins: &[u32],
        primitive: &mut Primitive,
    ) -> Result<()> {
        if source.targets.is_empty() {
            return Ok(());
        }
        // The copies of each of the file's vertices, as linked lists.
        let (mut first, mut next) = (vec![NONE; count], vec![NONE; origins.len()]);
        for (vertex, &origin) in origins.iter().enumerate().rev() {
            next[vertex] = std::mem::replace(&mut first[origin as usize], vertex as u32);
        }
        let has_normals = !primitive.normals.is_empty();
        for (at, target) in source.targets.iter().enumerate() {
            let mut moves = Vec::new();
            for (name, is_normal) in [("POSITION", false), ("NORMAL", true)] {
                let Some(accessor) = target.get(name).filter(|_| has_normals || !is_normal) else { continue };
                let placed = |error: Error| error.at(format!("targets[{at}].{name}"));
                for &(origin, offset) in self.offsets(accessor).map_err(placed)? {
                    let past = || placed(Error::new(format!("it moves vertex {origin} of {count}")));
                    let mut vertex = *first.get(origin as usize).ok_or_else(past)?;
                    while vertex != NONE && !(is_normal && offset.length() < LEAST_NORMAL_CHANGE) {
                        moves.push((vertex, is_normal, offset));
                        vertex = next[vertex as usize];
                    }
                }
            }
            self.data.spend(moves.len(), 28)?;
            let offsets = merged(moves);
            offsets.add_to(self.morphs[at].rest_weight, &mut primitive.positions, &mut primitive.normals);
            primitive.morphs.push(offsets);
        }
        primitive.morphs.resize_with(self.morphs.len(), MorphOffsets::default);
        Ok(())
    }

    fn offsets(&mut self, accessor: usize) -> Result<&[(u32, Vec3)]> {
        let offsets = match self.known.entry(accessor) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut offsets = self.data.offsets(accessor)?;
                offsets.sort_by_key(|&(vertex, _)| vertex);
                offsets.dedup_by_key(|&mut (vertex, _)| vertex);
                unknown.insert(offsets)
            }
        };
        // No memory, but the time to go through them.
        self.data.spend(offsets.len(), 1)?;
        Ok(offsets)
    }
}

/// One entry a vertex, from moves that each say whether they are of a normal.
fn merged(mut moves: Vec<(u32, bool, Vec3)>) -> MorphOffsets {
    moves.sort_by_key(|&(vertex, ..)| vertex);
    let has_normals = moves.iter().any(|&(_, is_normal, _)| is_normal);
    let mut offsets = MorphOffsets::default();
    for moves in moves.chunk_by(|a, b| a.0 == b.0) {
        let of = |normal: bool| moves.iter().find(|it| it.1 == normal).map_or(Vec3::ZERO, |it| it.2);
        offsets.vertices.push(moves[0].0);
        offsets.positions.push(of(false));
        offsets.normals.extend(has_normals.then(|| of(true)));
    }
    offsets
}
