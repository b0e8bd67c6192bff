//! Blend trees: expanding named ones, and giving each unsynchronised branch a clock.

use std::f32::consts::FRAC_PI_4;

use echoform_assets::Result;
use glam::Vec2;

use super::{Loader, fault, finite, require};
use crate::graph::format::{self, Branch, NameOr, Value};
use crate::graph::machine::Clock;
use crate::graph::state::MAX_CLOCKS;
use crate::graph::tree::{MAX_LEAVES, Node, Source, Stride};

/// Named trees are copied where they are used, so a few lines could otherwise ask for billions of nodes.
const MAX_GRAPH_NODES: usize = 200_000;
const MAX_NODES: usize = 2048;
const MAX_DEPTH: usize = 32;

/// One state's tree under construction.
#[derive(Default)]
struct Tree {
    /// Each with the clip that first used it.
    clocks: Vec<(Clock, u16)>,
    /// The named trees being expanded, outermost first.
    open: Vec<String>,
    nodes: usize,
    depth: usize,
}

/// The clock that a set of synchronised clips share, once one of them needs it.
type Shared = Option<u8>;

impl Loader<'_> {
    /// A tree with its clocks. `name` is its own, if it is one of `trees`.
    pub(super) fn tree(
        &mut self,
        written: &format::Node,
        place: &str,
        name: Option<&str>,
    ) -> Result<(Node, [Clock; MAX_CLOCKS])> {
        let mut tree = Tree { open: name.into_iter().map(str::to_owned).collect(), ..Tree::default() };
        let node = self.node(written, place, &mut tree, &mut None)?;
        let leaves = most_leaves(&node);
        require(leaves <= MAX_LEAVES, place, format!("it can play {leaves} clips at once; the most is {MAX_LEAVES}"))?;
        Ok((node, std::array::from_fn(|index| tree.clocks.get(index).map_or(Clock::default(), |clock| clock.0))))
    }

    fn node(&mut self, written: &format::Node, place: &str, tree: &mut Tree, shared: &mut Shared) -> Result<Node> {
        self.nodes += 1;
        require(
            self.nodes <= MAX_GRAPH_NODES,
            place,
            format_args!("the graph has over {MAX_GRAPH_NODES} nodes in all"),
        )?;
        tree.nodes += 1;
        tree.depth += 1;
        let small = tree.nodes <= MAX_NODES && tree.depth <= MAX_DEPTH;
        require(small, place, format!("the tree has over {MAX_NODES} nodes or {MAX_DEPTH} levels"))?;
        let node = match written {
            NameOr::Name(name) => self.named(name, place, tree, shared),
            NameOr::Full(blend) => self.blend(blend, place, tree, shared),
        };
        tree.depth -= 1;
        node
    }

    fn named(&mut self, name: &str, place: &str, tree: &mut Tree, shared: &mut Shared) -> Result<Node> {
        let Some(written) = self.file.trees.get(name) else {
            let clip = self.playable(name, place)?;
            let duration_s = self.playables[usize::from(clip)].duration_s;
            let clock = if duration_s > 0.0 { self.clock(clip, place, tree, shared)? } else { 0 };
            return Ok(Node::Leaf { source: Source::Clip(clip), clock, duration_s });
        };
        if let Some(first) = tree.open.iter().position(|open| open == name) {
            return Err(fault(place, format!("the trees form a cycle: {} -> {name}", tree.open[first..].join(" -> "))));
        }
        tree.open.push(name.to_owned());
        let node = self.node(written, &format!("trees.{name}"), tree, shared);
        tree.open.pop();
        node
    }

    fn blend(&mut self, written: &Branch, place: &str, tree: &mut Tree, shared: &mut Shared) -> Result<Node> {
        let at = |path: &str| format!("{place}.{path}");
        Ok(match written {
            Branch::Source(source) => {
                let source = match source {
                    format::Source::Tracked => Source::Tracked,
                    format::Source::Below => Source::Below,
                };
                Node::Leaf { source, clock: 0, duration_s: 0.0 }
            }
            Branch::Lerp { from, to, by, sync } => {
                let points = [(0.0, from, at("lerp.from")), (1.0, to, at("lerp.to"))];
                self.line((by, at("lerp.by")), &points, *sync, tree, shared)?
            }
            Branch::Blend { by, points, sync } => {
                require(!points.is_empty(), &at("blend.points"), "a blend needs at least one point")?;
                let mut placed: Vec<(f32, _, _)> = Vec::new();
                for (index, point) in points.iter().enumerate() {
                    let place = at(&format!("blend.points[{index}]"));
                    let rising = placed.last().is_none_or(|before| before.0 < point.at);
                    require(rising, &place, "each point's `at` must be above the one before")?;
                    placed.push((finite(point.at, &place)?, &point.play, format!("{place}.play")));
                }
                self.line((by, at("blend.by")), &placed, *sync, tree, shared)?
            }
            Branch::Additive { base, add, weight } => Node::Additive {
                base: Box::new(self.node(base, &at("additive.base"), tree, shared)?),
                add: Box::new(self.node(add, &at("additive.add"), tree, &mut None)?),
                weight: self.factor(weight.as_ref(), &at("additive.weight"))?,
            },
            Branch::Directional { right, forward, idle, gaits } => {
                require(!gaits.is_empty(), &at("directional.gaits"), "it needs at least one gait")?;
                let gait = |(index, gait)| self.gait(gait, &at(&format!("directional.gaits[{index}]")), tree, shared);
                Node::Directional {
                    gaits: gaits.iter().enumerate().map(gait).collect::<Result<_>>()?,
                    clock: shared.unwrap_or(0),
                    idle: Box::new(self.node(idle, &at("directional.idle"), tree, &mut None)?),
                    right: self.input(right, &at("directional.right"))?,
                    forward: self.input(forward, &at("directional.forward"))?,
                }
            }
        })
    }

    fn line(
        &mut self,
        (by, by_place): (&Value, String),
        written: &[(f32, &format::Node, String)],
        sync: Option<bool>,
        tree: &mut Tree,
        shared: &mut Shared,
    ) -> Result<Node> {
        let mut points = Vec::new();
        for (at, node, place) in written {
            let clock = if points.is_empty() || sync.unwrap_or(true) { &mut *shared } else { &mut None };
            points.push((*at, self.node(node, place, tree, clock)?));
        }
        Ok(Node::Line { by: self.input(by, &by_place)?, points })
    }

    fn gait(
        &mut self,
        written: &format::Gait,
        place: &str,
        tree: &mut Tree,
        shared: &mut Shared,
    ) -> Result<Vec<Stride>> {
        let clockwise = [
            ("forward", Some(&written.forward)),
            ("forward_right", written.forward_right.as_ref()),
            ("right", Some(&written.right)),
            ("back_right", written.back_right.as_ref()),
            ("back", Some(&written.back)),
            ("back_left", written.back_left.as_ref()),
            ("left", Some(&written.left)),
            ("forward_left", written.forward_left.as_ref()),
        ];
        let mut strides = Vec::new();
        for (eighth, (key, name)) in clockwise.into_iter().enumerate() {
            let (Some(name), place) = (name, format!("{place}.{key}")) else { continue };
            require(self.file.trees.get(name).is_none(), &place, format!("`{name}` is a tree; a gait takes clips"))?;
            let clip = self.playable(name, &place)?;
            // Rounding makes the four main directions exact, so that their neighbours get no weight.
            let direction = Vec2::from((eighth as f32 * FRAC_PI_4).sin_cos()).round().normalize();
            let travel = direction * self.stride_length(clip, written.speed, &place)?;
            self.clock(clip, &place, tree, shared)?;
            strides.push(Stride { clip, travel, duration_s: self.playables[usize::from(clip)].duration_s });
        }
        Ok(strides)
    }

    fn clock(&self, clip: u16, place: &str, tree: &mut Tree, shared: &mut Shared) -> Result<u8> {
        let playable = &self.playables[usize::from(clip)];
        let index = *shared.get_or_insert_with(|| {
            tree.clocks.push((Clock { looping: playable.looping, duration_s: playable.duration_s }, clip));
            (tree.clocks.len() - 1) as u8
        });
        let cause = format!("a state can have at most {MAX_CLOCKS} branches that are not synchronised");
        require(tree.clocks.len() <= MAX_CLOCKS, place, cause)?;
        let (clock, first) = tree.clocks[usize::from(index)];
        let (name, first) = (&playable.name, &self.playables[usize::from(first)].name);
        let cause = format!("only one of `{first}` and `{name}` loops, so the blend needs \"sync\": false");
        require(clock.looping == playable.looping, place, cause).map(|()| index)
    }
}

fn most_leaves(node: &Node) -> usize {
    match node {
        Node::Leaf { .. } => 1,
        Node::Line { points, .. } => {
            let counts: Vec<usize> = points.iter().map(|point| most_leaves(&point.1)).collect();
            counts.windows(2).map(|pair| pair[0] + pair[1]).fold(counts[0], usize::max)
        }
        Node::Additive { base, add, .. } => most_leaves(base) + most_leaves(add),
        Node::Directional { idle, .. } => 4 + most_leaves(idle),
    }
}
