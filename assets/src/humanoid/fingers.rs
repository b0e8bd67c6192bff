//! Finds the fingers of one hand.

use super::names::Part;
use super::tree::{BoneMap, Tree, least};
use crate::{Bone, Side};

/// A hand has no more chains than this, props included.
const MOST_CHAINS: usize = 8;

pub fn find(tree: &Tree, side: Side, map: &mut BoneMap) {
    let (Some(hand), Some(elbow)) = (map[Bone::LeftHand.on(side)], map[Bone::LeftLowerArm.on(side)]) else { return };
    let mut chains: [Vec<usize>; 5] = std::array::from_fn(|finger| by_name(tree, finger, side, hand, elbow));
    if chains[1..].iter().all(Vec::is_empty) {
        chains = by_shape(tree, hand).unwrap_or(chains);
    }
    // A mitten's one finger has no bone of its own in the palm.
    let is_mitten = chains[1..].iter().filter(|chain| !chain.is_empty()).count() < 2;
    for (finger, (bones, chain)) in Bone::fingers(side).into_iter().zip(chains).enumerate() {
        let in_palm = match chain[..] {
            [first, _, _, last, ..] if tree.labels[first].number == Some(0) => {
                tree.part(first) == Part::Finger(finger) && tree.deforms[last]
            }
            _ => finger > 0 && !is_mitten && starts_in_palm(tree, hand, &chain),
        };
        for (bone, &node) in bones.into_iter().zip(&chain[usize::from(in_palm)..]) {
            map[bone] = Some(node);
        }
    }
}

/// A fourth joint is either in the palm or at the fingertip, where no surface follows it.
fn starts_in_palm(tree: &Tree, hand: usize, chain: &[usize]) -> bool {
    let [first, second, third, fourth, ..] = *chain else { return false };
    let is_tip = tree.deforms[third] && !tree.deforms[fourth];
    !tree.labels[first].is_knuckle && !is_tip && tree.distance(hand, first) < 0.55 * tree.distance(hand, second)
}

fn by_name(tree: &Tree, finger: usize, side: Side, hand: usize, elbow: usize) -> Vec<usize> {
    let is_named = |&node: &usize| tree.part(node) == Part::Finger(finger) && node != hand;
    let on_hand = tree.descendants(hand).into_iter().find(|node| is_named(node) && tree.deforms[*node]);
    // Control rigs hang their fingers elsewhere.
    let is_near = |node: usize| {
        tree.labels[node].side == Some(side) && tree.distance(hand, node) < tree.distance(hand, elbow) * 2.0
    };
    let base = on_hand.or_else(|| tree.joints().find(|node| is_named(node) && tree.deforms[*node] && is_near(*node)));
    let next = |&node: &usize| tree.children[node].iter().copied().find(is_named);
    let base = base.and_then(|base| tree.lineage(base).take_while(is_named).last());
    std::iter::successors(base, next).take(5).collect()
}

/// Unless they are numbered, the thumb is the chain that starts nearest the wrist, and the others lie in order away from it.
fn by_shape(tree: &Tree, hand: usize) -> Option<[Vec<usize>; 5]> {
    let could_be = |node: usize| !matches!(tree.part(node), Part::Tip | Part::Helper);
    let branches = |node: usize| tree.children[node].iter().copied().filter(move |&child| could_be(child));
    let chain_to = |end: usize| {
        let above = tree.lineage(end).skip(1).take_while(|&node| node != hand && branches(node).count() == 1);
        let mut chain: Vec<usize> = std::iter::once(end).chain(above).take(6).collect();
        chain.reverse();
        chain
    };
    let ends = tree.descendants(hand).into_iter().filter(|&node| could_be(node) && branches(node).next().is_none());
    let mut chains: Vec<Vec<usize>> =
        ends.take(4 * MOST_CHAINS).map(chain_to).filter(|chain| chain.len() >= 2).collect();
    if !(2..=MOST_CHAINS).contains(&chains.len()) {
        return None;
    }
    let knuckle = |chain: &[usize]| chain[usize::from(starts_in_palm(tree, hand, chain))];
    let number = |chain: &Vec<usize>| tree.labels[knuckle(chain)].number;
    chains.sort_by_key(number);
    // Biped counts its fingers from 0 and MakeHuman from 1, both from the thumb.
    let counts_from = |first: u32| chains.iter().zip(first..).all(|(chain, at)| number(chain) == Some(at));
    if counts_from(0) || (counts_from(1) && chains.len() == 5) {
        let mut chains = chains.into_iter();
        return Some(std::array::from_fn(|_| chains.next().unwrap_or_default()));
    }
    let thumb = chains.remove(least(0..chains.len(), |at| tree.distance(hand, knuckle(&chains[at])))?);
    chains.sort_by(|a, b| tree.distance(thumb[1], knuckle(a)).total_cmp(&tree.distance(thumb[1], knuckle(b))));
    let mut chains = std::iter::once(thumb).chain(chains);
    Some(std::array::from_fn(|_| chains.next().unwrap_or_default()))
}
