//! Node constraints: rotation, roll and aim.

use echoform_assets::{Avatar, Constraint, ConstraintKind, Model, Transform};
use glam::{Affine3A, Quat, Vec3};

use super::nodes::{Branch, Tree};
use crate::retarget::rotation_of;

#[derive(Clone, Debug)]
struct Prepared {
    constraint: Constraint,
    branch: Branch,
    parent: usize,
    rest: Transform,
    source_parent: Option<usize>,
    source_rest: Transform,
}

#[derive(Clone, Debug)]
pub struct Constraints {
    /// Each after those that it depends on.
    before_springs: Vec<Prepared>,
    /// Those whose node or source the springs move, or one of these does.
    after_springs: Vec<Prepared>,
}

impl Constraints {
    pub fn new(Avatar { model, .. }: &Avatar, tree: &Tree, mut is_swung: Vec<bool>) -> Constraints {
        let prepare = |constraint: Constraint| {
            let (node, source) = (&model.nodes[constraint.node], &model.nodes[constraint.source]);
            Some(Prepared {
                constraint,
                parent: node.parent?,
                branch: tree.branch(constraint.node),
                rest: node.local,
                source_parent: source.parent,
                source_rest: source.local,
            })
        };
        let is_late = |Prepared { constraint, .. }: &Prepared| {
            is_swung[constraint.node] |= is_swung[constraint.source];
            is_swung[constraint.node]
        };
        let (after_springs, before_springs) = in_order(model).into_iter().filter_map(prepare).partition(is_late);
        Constraints { before_springs, after_springs }
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.before_springs.iter().chain(&self.after_springs).map(|it| it.constraint.node)
    }

    pub fn apply_before_springs(&self, stage_from_nodes: &mut [Affine3A]) {
        self.before_springs.iter().for_each(|it| it.apply(stage_from_nodes));
    }

    pub fn apply_after_springs(&self, stage_from_nodes: &mut [Affine3A]) {
        self.after_springs.iter().for_each(|it| it.apply(stage_from_nodes));
    }
}

impl Prepared {
    fn apply(&self, stage_from_nodes: &mut [Affine3A]) {
        let Constraint { node, source, kind, weight } = self.constraint;
        let (rest, source_rest) = (self.rest.rotation, self.source_rest.rotation);
        let parent_from_stage = stage_from_nodes[self.parent].inverse();
        let in_parent = |node: usize| parent_from_stage.transform_point3(stage_from_nodes[node].translation.into());
        let source_now = || {
            let local = |parent: usize| stage_from_nodes[parent].inverse() * stage_from_nodes[source];
            self.source_parent.map_or(source_rest, |parent| rotation_of(local(parent), self.source_rest.scale))
        };
        let arc = |from: Vec3, to: Vec3| Quat::from_rotation_arc(from.normalize(), to.normalize_or(from).normalize());
        let target = match kind {
            ConstraintKind::Rotation => rest * source_rest.conjugate() * source_now(),
            ConstraintKind::Roll(axis) => {
                let change = rest.conjugate() * source_now() * source_rest.conjugate() * rest;
                rest * arc(change * axis, axis) * change
            }
            ConstraintKind::Aim(axis) => arc(rest * axis, in_parent(source) - in_parent(node)) * rest,
            _ => rest,
        };
        let rotation = rest.slerp(target.normalize(), weight).normalize();
        let local = Transform { translation: in_parent(node), rotation, scale: self.rest.scale };
        self.branch.place(stage_from_nodes[self.parent] * local.to_affine(), stage_from_nodes);
    }
}

/// The constraints, each after those that move what it reads. A cycle, which VRM forbids, is broken somewhere.
fn in_order(model: &Model) -> Vec<Constraint> {
    let mut waiting: Vec<Option<Constraint>> = vec![None; model.nodes.len()];
    model.constraints.iter().for_each(|&constraint| waiting[constraint.node] = Some(constraint));
    let lineage = |node: usize| std::iter::successors(Some(node), |&node| model.nodes[node].parent);
    let (mut ordered, mut stack) = (Vec::new(), Vec::new());
    for node in 0..waiting.len() {
        stack.extend(waiting[node].take());
        while let Some(&Constraint { node, source, kind, .. }) = stack.last() {
            // An aim reads positions, which every ancestor moves.
            let reach = if matches!(kind, ConstraintKind::Aim(_)) { usize::MAX } else { 1 };
            match lineage(source).chain(lineage(node)).take(reach).find_map(|read| waiting[read].take()) {
                Some(first) => stack.push(first),
                None => ordered.extend(stack.pop()),
            }
        }
    }
    ordered
}
