//! Finds the limbs and head of a skeleton whose names say nothing, from its branching and its bones' lengths.

use glam::Vec3;

use super::map::{LIMBS, LimbPair, mirrored, set_pair};
use super::names::Part;
use super::tree::{BoneMap, Tree, least};
use crate::{Bone, Side};

/// Only this many of a joint's longest branches, of the longest pairs, and of a chain's joints are looked at.
const MOST_BRANCHES: usize = 8;
const MOST_PAIRS: usize = 32;
const MOST_LINKS: usize = 16;

/// How far from the middle of the body an arm and a leg start, as a fraction of their length.
const USUAL_SPREADS: [f32; 2] = [0.33, 0.11];

/// The longest way on from each joint, through joints that something follows.
struct Chains {
    used: Vec<bool>,
    next: Vec<Option<usize>>,
    reach: Vec<f32>,
    size: Vec<usize>,
}

/// Two branches of one joint that mirror each other.
#[derive(Clone, Copy)]
struct Pair {
    fork: usize,
    roots: [usize; 2],
    reach: f32,
}

impl Chains {
    fn new(tree: &Tree) -> Chains {
        let count = tree.parents.len();
        let used = tree.deforms.clone();
        let mut chains = Chains { used, next: vec![None; count], reach: vec![0.0; count], size: vec![1; count] };
        for node in (0..count).rev() {
            if let Some(parent) = tree.parents[node].filter(|_| chains.used[node] && tree.is_joint[node]) {
                let reach = chains.reach[node] + tree.distance(parent, node);
                if reach >= chains.reach[parent] {
                    (chains.reach[parent], chains.next[parent]) = (reach, Some(node));
                }
                chains.used[parent] = true;
                chains.size[parent] += chains.size[node];
            }
        }
        chains
    }

    fn from(&self, root: usize) -> Vec<usize> {
        std::iter::successors(Some(root), |&node| self.next[node]).take(MOST_LINKS).collect()
    }

    fn pairs(&self, tree: &Tree) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for fork in tree.joints() {
            let mut roots = tree.children[fork].clone();
            roots.retain(|&root| self.used[root] && self.from(root).len() >= 3);
            roots.sort_by(|&a, &b| self.reach[b].total_cmp(&self.reach[a]));
            roots.truncate(MOST_BRANCHES);
            for (at, &a) in roots.iter().enumerate() {
                for &b in &roots[at + 1..] {
                    let is_alike = 4 * self.size[a].abs_diff(self.size[b]) < self.size[a];
                    let least_ratio = if is_alike { 0.88 } else { 0.98 };
                    let offset = (tree.distance(fork, a) - tree.distance(fork, b)).abs();
                    if self.reach[b] > least_ratio * self.reach[a] && offset < 0.04 * self.reach[a] {
                        pairs.push(Pair { fork, roots: [a, b], reach: self.reach[b] });
                    }
                }
            }
        }
        pairs.sort_by(|a, b| b.reach.total_cmp(&a.reach));
        pairs.truncate(MOST_PAIRS);
        pairs
    }
}

/// The joints of the four limbs.
pub fn limbs(tree: &Tree) -> Option<BoneMap> {
    let chains = Chains::new(tree);
    let pairs = chains.pairs(tree);
    let bodies = pairs.iter().flat_map(|&legs| pairs.iter().map(move |&arms| (arms, legs)));
    let bodies: Vec<(Pair, Pair)> = bodies.filter(|&(arms, legs)| could_be_body(tree, arms, legs)).collect();
    // The longest legs; and of the arms the lowest, since hair hangs from higher up, and then the most jointed.
    let legs = least(&bodies, |(_, legs)| -legs.reach)?.1;
    let candidates = bodies.iter().filter(|body| body.1.roots == legs.roots).map(|body| body.0);
    let rank = |arms: &Pair| (arms.reach < 0.45 * legs.reach, tree.depths[arms.fork], !chains.size[arms.roots[0]]);
    let arms = candidates.min_by_key(rank)?;

    let mut map = BoneMap::default();
    let mut across = None;
    for (limb, pair, spread) in [(LIMBS[1], legs, USUAL_SPREADS[1]), (LIMBS[0], arms, USUAL_SPREADS[0])] {
        let [a, b] = pair.roots.map(|root| chains.from(root));
        let mut joints = [three_joints(tree, &chains, &a, &b, spread)?, three_joints(tree, &chains, &b, &a, spread)?];
        let own = tree.positions[joints[1][0]] - tree.positions[joints[0][0]];
        if own.dot(*across.get_or_insert(own)) < 0.0 {
            joints.reverse();
        }
        set_pair(&mut map, limb, joints);
    }
    Some(if is_mirrored(tree, &map)? { mirrored(&map) } else { map })
}

/// The joints that shape alone would pick from the two chains that hold these.
pub fn along(tree: &Tree, limb: [Bone; 3], joints: LimbPair) -> Option<LimbPair> {
    let chains = Chains::new(tree);
    let fork = tree.common_ancestor(joints[0][0], joints[1][0])?;
    let chain = |[upper, _, end]: [usize; 3]| {
        let mut chain: Vec<usize> = tree.lineage(end).skip(1).take_while(|&node| node != fork).collect();
        chain.reverse();
        chain.extend(chains.from(end));
        chain.truncate(MOST_LINKS);
        chain.contains(&upper).then_some(chain)
    };
    let (left, right, spread) = (chain(joints[0])?, chain(joints[1])?, USUAL_SPREADS[usize::from(limb == LIMBS[1])]);
    Some([three_joints(tree, &chains, &left, &right, spread)?, three_joints(tree, &chains, &right, &left, spread)?])
}

fn could_be_body(tree: &Tree, arms: Pair, legs: Pair) -> bool {
    let inside = |pair: Pair, node: usize| pair.roots.iter().any(|&root| tree.is_within(node, root));
    let Some(waist) = tree.common_ancestor(arms.fork, legs.fork) else { return false };
    let up = tree.positions[arms.fork] - tree.positions[legs.fork];
    // MikuMikuDance's legs fork from a joint at the navel, so where the limbs start counts too.
    let is_nearer_legs =
        |legs: Vec3, arms: Vec3| tree.positions[waist].distance(legs) < 0.5 * tree.positions[waist].distance(arms);
    let hangs_down = |root: usize| {
        tree.children[root].iter().any(|&next| {
            (tree.positions[next] - tree.positions[root]).dot(up) < 0.5 * up.length() * tree.distance(root, next)
        })
    };
    !inside(legs, arms.fork)
        && !inside(arms, legs.fork)
        && !tree.lineage(arms.fork).any(|node| tree.part(node) == Part::Head && tree.deforms[node])
        && (is_nearer_legs(tree.positions[legs.fork], tree.positions[arms.fork])
            || is_nearer_legs(tree.midpoint(legs.roots), tree.midpoint(arms.roots)))
        && legs.roots.into_iter().all(hangs_down)
}

/// Picks shoulder, elbow and wrist, or hip, knee and ankle, from a chain that may have collar, twist and finger joints.
fn three_joints(tree: &Tree, chains: &Chains, chain: &[usize], twin: &[usize], spread: f32) -> Option<[usize; 3]> {
    let count = chain.len();
    let triples = (0..count).flat_map(|i| (i + 1..count).flat_map(move |j| (j + 1..count).map(move |k| [i, j, k])));
    let fingers = |node: usize| tree.children[node].iter().filter(|&&child| chains.size[child] >= 2).count();
    let cost = |[i, j, k]: [usize; 3]| {
        let (upper, lower) = (tree.distance(chain[i], chain[j]), tree.distance(chain[j], chain[k]));
        let length = upper + lower;
        let own_spread = 0.5 * tree.distance(chain[i], twin[i.min(twin.len() - 1)]) / length;
        let skipped = (k - i - 2) as f32;
        // A twist joint lies on its bone; a joint where the chain turns is a real one.
        let detour = chain[i..=k].windows(2).map(|link| tree.distance(link[0], link[1])).sum::<f32>() / length - 1.0;
        let past_the_hand = chain[..k].iter().skip(j).any(|&node| fingers(node) >= 3);
        (upper / lower).ln().abs()
            + 0.3 * (own_spread.max(0.01) / spread).ln().abs()
            + 2.0 * (0.7 - length / chains.reach[chain[0]]).max(0.0)
            + 1.5 * (tree.distance(chain[0], chain[i]) / length - 1.5 * spread - 0.1).max(0.0)
            + 0.15 * skipped
            + 15.0 * detour
            + if past_the_hand { 1.0 } else { 0.0 }
            - if fingers(chain[k]) >= 3 { 0.5 } else { 0.0 }
    };
    let [i, j, k] = least(triples, cost)?;
    // Of a wrist and then a palm, the first is the joint.
    let is_wrist = |&at: &usize| tree.distance(chain[at], chain[k]) < 0.2 * tree.distance(chain[j], chain[k]);
    Some([i, j, (j + 1..k).find(is_wrist).unwrap_or(k)].map(|at| chain[at]))
}

/// Whether `map` has its left on the right: by any side in the names, else the toes, else the knees, else as glTF faces.
fn is_mirrored(tree: &Tree, map: &BoneMap) -> Option<bool> {
    let at = |bone: Bone| map[bone].map(|node| tree.positions[node]);
    let right = at(Bone::RightUpperLeg)? - at(Bone::LeftUpperLeg)?;
    let up = at(Bone::LeftUpperArm)? + at(Bone::RightUpperArm)? - at(Bone::LeftUpperLeg)? - at(Bone::RightUpperLeg)?;
    let forward = up.cross(right).try_normalize()?;
    let (foot, shin) = (map[Bone::LeftFoot]?, at(Bone::LeftFoot)? - at(Bone::LeftLowerLeg)?);
    let toe = least(tree.descendants(foot), |node| -tree.distance(foot, node));
    let toe = toe.map_or(Vec3::ZERO, |toe| tree.positions[toe] - tree.positions[foot]);
    let knee = at(Bone::LeftLowerLeg)? - at(Bone::LeftUpperLeg)?.midpoint(at(Bone::LeftFoot)?);
    let ahead =
        |vector: Vec3, least: f32| Some(vector.dot(forward)).filter(|ahead| ahead.abs() > least * shin.length());
    let named_side = LIMBS.into_iter().flatten().rev().find_map(|bone| tree.labels[map[bone]?].side);
    let by_name = named_side.map(|side| if side == Side::Left { 1.0 } else { -1.0 });
    Some(by_name.or(ahead(toe, 0.1)).or(ahead(knee, 0.02)).unwrap_or(forward.z) < 0.0)
}

/// Follows the branch that rises from between the arms, to where it forks or ends.
pub fn head(tree: &Tree, arms: [usize; 2], legs: [usize; 2]) -> Option<usize> {
    let chains = Chains::new(tree);
    let fork = tree.common_ancestor(arms[0], arms[1])?;
    let up = (tree.midpoint(arms) - tree.midpoint(legs)).try_normalize()?;
    let is_free = |node: usize| chains.used[node] && !arms.iter().chain(&legs).any(|&limb| tree.is_within(limb, node));
    let height = |node: usize| (tree.positions[node] - tree.midpoint(arms)).dot(up);
    let top = |root: usize| chains.from(root).into_iter().map(height).fold(f32::MIN, f32::max);
    let root = least(tree.children[fork].iter().copied().filter(|&node| is_free(node)), |root| -top(root))?;
    let mut chain = chains.from(root);
    let rising = chain.windows(2).take_while(|pair| height(pair[1]) >= height(pair[0])).count();
    chain.truncate(rising + 1);
    let forks = chain.iter().position(|&node| tree.children[node].len() >= 2);
    // A skull is longer than any bone of the neck, so a long last bone ends at the top of the head.
    let ends_at_crown =
        |[neck, head, last]: &[usize; 3]| tree.distance(*head, *last) > 1.3 * tree.distance(*neck, *head);
    let last = chain.len() - 1 - usize::from(chain.last_chunk().is_some_and(ends_at_crown));
    Some(chain[forks.unwrap_or(last)])
}
