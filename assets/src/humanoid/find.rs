//! Finds the bones: the limbs by name or by shape, and then whatever lies between and beyond them.

use super::map::{LIMBS, limbs, mirrored, pair, set_pair};
use super::names::Part;
use super::tree::{BoneMap, Tree, least};
use super::{fingers, plausible, shape};
use crate::{Bone, Error, FoundBy, Model, Result, Side};

const ADVICE: &str = "a NAME.bones.json beside it can name them";

fn required() -> impl Iterator<Item = Bone> {
    [Bone::Hips, Bone::Head].into_iter().chain(limbs().flatten())
}

/// The required bones that `map` lacks.
pub fn missing(map: &BoneMap) -> Vec<Bone> {
    required().filter(|&bone| map[bone].is_none()).collect()
}

pub fn list(bones: &[Bone]) -> String {
    bones.iter().map(|bone| bone.name()).collect::<Vec<_>>().join(", ")
}

/// A map, with how far it can be trusted.
pub struct Found {
    pub map: BoneMap,
    pub by: FoundBy,
    pub warnings: Vec<String>,
}

/// Finds every bone that the model has. `chosen` has the last word.
pub fn find(model: &Model, tree: &Tree, chosen: &[(Bone, Option<usize>)]) -> Result<Found> {
    let is_chosen = |limb: [Bone; 3]| chosen.iter().any(|(bone, _)| limb.contains(&bone.on(Side::Left)));
    let quoted = |nodes: [usize; 3]| nodes.map(|node| format!("{:?}", model.nodes[node].name)).join(", ");
    let judge = |map: BoneMap, by: FoundBy, mut warnings: Vec<String>| {
        let map = untangle(model, map)?;
        for (limb, why) in plausible::doubts(tree, &map).into_iter().filter(|&(limb, _)| !is_chosen(limb)) {
            let joints = pair(&map, limb).map(|joints| quoted(joints[0])).unwrap_or_default();
            warnings.push(format!("its {} ({joints}) may be wrong: {why}; {ADVICE}", plausible::plural(limb)));
        }
        Ok(Found { map, by, warnings })
    };
    let choose = |mut map: BoneMap| {
        for &(bone, node) in chosen {
            map.0.iter_mut().filter(|other| **other == node).for_each(|other| *other = None);
            map[bone] = node;
        }
        map
    };
    let declared = model.vrm.as_ref().map(|vrm| choose(vrm.bones));
    if let Some(map) = declared.filter(|map| missing(map).is_empty()) {
        return judge(map, FoundBy::VrmMap, Vec::new());
    }
    let finish = |map: BoneMap| choose(complete(tree, choose(map)));
    let (mut limbs, mut warnings) = (by_name(tree), Vec::new());
    for limb in LIMBS.into_iter().filter(|&limb| !is_chosen(limb)) {
        let Some(named) = pair(&limbs, limb) else { continue };
        let Some(better) = plausible::better(tree, limb, named) else { continue };
        set_pair(&mut limbs, limb, better);
        let (what, used, named) = (plausible::plural(limb), quoted(better[0]), quoted(named[0]));
        warnings.push(format!("its {what} are {used} by their shape, though the names say {named}; {ADVICE}"));
    }
    let named = finish(limbs);
    if missing(&named).is_empty() {
        let map = if chosen.is_empty() && sides_are_swapped(tree, &named) { mirrored(&named) } else { named };
        return judge(map, FoundBy::Names, warnings);
    }
    // Limbs that are named, and sound, are surer than any that are found by shape.
    let keep_named = |mut map: BoneMap| {
        for limb in LIMBS {
            let sound = pair(&limbs, limb).filter(|&joints| plausible::fault(tree, limb, joints).is_none());
            sound.into_iter().for_each(|joints| set_pair(&mut map, limb, joints));
        }
        map
    };
    match shape::limbs(tree).map(keep_named).map(finish).filter(|map| missing(map).is_empty()) {
        Some(map) => judge(map, FoundBy::Shape, warnings),
        None => {
            let lacking = missing(&named);
            let is_taken = |node: usize| lacking.iter().any(|&bone| limbs[bone] == Some(node));
            let advice = match chosen.iter().find_map(|&(bone, node)| Some((bone, node.filter(|&it| is_taken(it))?))) {
                Some((bone, node)) => format!("its .bones.json makes {:?} the {}", model.nodes[node].name, bone.name()),
                None if chosen.is_empty() => ADVICE.to_owned(),
                None => "check the bones in its .bones.json".to_owned(),
            };
            Err(Error::new(format!("not a humanoid: found no {} ({advice})", list(&lacking))))
        }
    }
}

/// The required bones that the names alone do not give.
pub fn unnamed(tree: &Tree) -> Vec<Bone> {
    missing(&complete(tree, by_name(tree)))
}

/// The best joint named as one of `parts`, of which earlier ones are better. Best of all is one that `end` hangs from.
pub fn named(tree: &Tree, parts: &[Part], side: Option<Side>, end: Option<usize>) -> Option<usize> {
    let lineage: Vec<usize> = end.into_iter().flat_map(|end| tree.lineage(end).skip(1)).collect();
    let ranked = |node: usize| {
        let label = tree.labels[node];
        let order = parts.iter().position(|&part| part == label.part).filter(|_| label.side == side)?;
        let doubt = label.doubt + if tree.deforms[node] { 0 } else { 2 };
        // `LHipJoint` comes before `LeftHip`, and a `Shoulder` may come before another.
        let is_vague = matches!(label.part, Part::Hip | Part::Shoulder);
        let depth = if is_vague { usize::MAX - tree.depths[node] } else { tree.depths[node] };
        Some((!lineage.contains(&node), order, doubt, depth, node))
    };
    tree.joints().filter_map(ranked).min().map(|rank| rank.4)
}

fn by_name(tree: &Tree) -> BoneMap {
    let mut map = BoneMap::default();
    for side in Side::BOTH {
        let named = |parts: &[Part], end| named(tree, parts, Some(side), end);
        // Of a `wrist` and then a `hand`, the first is the joint.
        let first = |part| {
            let lineage = tree.lineage(named(&[part], None)?);
            lineage.take_while(|&node| tree.part(node) == part).last()
        };
        let hand = first(Part::Hand);
        let lower_arm = named(&[Part::LowerArm], hand);
        let upper_arm = named(&[Part::UpperArm, Part::Arm, Part::Shoulder], lower_arm);
        let foot = first(Part::Foot);
        let has_thigh = named(&[Part::UpperLeg], None).is_some();
        let lower_leg = named(if has_thigh { &[Part::LowerLeg, Part::Leg] } else { &[Part::LowerLeg] }, foot);
        let upper_leg = named(&[Part::UpperLeg, Part::Leg, Part::Hip], lower_leg);
        let foot = foot.map(|foot| upper_leg.and_then(|hip| paw(tree, hip, foot)).unwrap_or(foot));
        let found = [[upper_arm, lower_arm, hand], [upper_leg, lower_leg, foot]];
        for (limb, [upper, lower, end]) in LIMBS.into_iter().zip(found) {
            let end = end.or_else(|| unnamed_end(tree, upper?, lower?));
            let is_limb = |[a, b, c]: [usize; 3]| (0.2..5.0).contains(&(tree.distance(a, b) / tree.distance(b, c)));
            if upper.zip(lower).zip(end).is_none_or(|((a, b), c)| is_limb([a, b, c])) {
                limb.into_iter().zip([upper, lower, end]).for_each(|(bone, node)| map[bone.on(side)] = node);
            }
        }
    }
    map
}

/// On a leg like a dog's, the `ankle` is high up, and the `foot` below it is what stands on the floor.
fn paw(tree: &Tree, hip: usize, ankle: usize) -> Option<usize> {
    let leg = tree.positions[ankle] - tree.positions[hip];
    let is_below = |node: usize| (tree.positions[node] - tree.positions[ankle]).dot(leg) > 0.25 * leg.length_squared();
    tree.children[ankle].iter().copied().find(|&node| tree.part(node) == Part::Foot && is_below(node))
}

/// Stands in for a hand or foot: the middle one of the lower limb's children that are about a limb's length on.
fn unnamed_end(tree: &Tree, upper: usize, lower: usize) -> Option<usize> {
    // A twist joint is only part of the way.
    let least_share = |child: usize| if tree.part(child) == Part::Helper { 0.8 } else { 0.3 };
    let is_far = |&child: &usize| tree.distance(lower, child) > least_share(child) * tree.distance(upper, lower);
    let ends: Vec<usize> = tree.children[lower].iter().copied().filter(is_far).collect();
    let middle = ends.iter().map(|&end| tree.positions[end]).sum::<glam::Vec3>() / ends.len() as f32;
    let ends = || ends.iter().copied();
    let carries = |end: usize, part| tree.children[end].iter().any(|&child| tree.part(child) == part);
    (ends().find(|&end| carries(end, Part::Finger(2))))
        .or_else(|| least(ends(), |end| tree.positions[end].distance(middle)))
}

/// Given the limbs, adds the trunk, head, collar bones, toes and fingers.
fn complete(tree: &Tree, mut map: BoneMap) -> BoneMap {
    let both = |bone: Bone| Some([map[bone]?, map[bone.mirrored()]?]);
    let (Some(arms), Some(legs)) = (both(Bone::LeftUpperArm), both(Bone::LeftUpperLeg)) else {
        map[Bone::Hips] = named(tree, &[Part::Hips], None, None);
        map[Bone::Head] = named(tree, &[Part::Head], None, None);
        return map;
    };
    map[Bone::Head] = map[Bone::Head].or_else(|| find_head(tree, arms, legs));
    let Some(head) = map[Bone::Head] else { return map };
    map[Bone::Hips] = map[Bone::Hips].or_else(|| find_hips(tree, head, legs));
    let Some(hips) = map[Bone::Hips] else { return map };
    let (spine, neck) = find_spine(tree, hips, head, arms);
    let picked = if spine.len() > 3 { vec![spine[0], spine[spine.len() / 2], spine[spine.len() - 1]] } else { spine };
    for (bone, node) in [Bone::Spine, Bone::Chest, Bone::UpperChest].into_iter().zip(picked) {
        map[bone] = Some(node);
    }
    map[Bone::Neck] = neck;
    for (side, arm) in Side::BOTH.into_iter().zip(arms) {
        let by_name = named(tree, &[Part::Collar, Part::Shoulder], Some(side), Some(arm)).filter(|&node| node != arm);
        let by_shape = tree.parents[arm].filter(|&node| !tree.is_within(head, node) && tree.deforms[node]);
        map[Bone::LeftShoulder.on(side)] = by_name.or(by_shape);
        map[Bone::LeftToes.on(side)] = map[Bone::LeftFoot.on(side)].and_then(|foot| find_toes(tree, foot, side));
        fingers::find(tree, side, &mut map);
    }
    map
}

fn find_head(tree: &Tree, arms: [usize; 2], legs: [usize; 2]) -> Option<usize> {
    let head = named(tree, &[Part::Head], None, None);
    if head.is_some_and(|head| tree.deforms[head]) {
        return head;
    }
    // Rigify calls every bone from the hips to the head `spine`, and keeps `head` for a control.
    let (shoulders, up) = (tree.midpoint(arms), tree.midpoint(arms) - tree.midpoint(legs));
    let spine = || tree.joints().filter(|&node| tree.part(node) == Part::Spine && tree.deforms[node]);
    let top = least(spine(), |node| -tree.positions[node].dot(up));
    let top = top.filter(|&top| spine().count() >= 6 && (tree.positions[top] - shoulders).dot(up) > 0.0);
    top.or(head).or_else(|| shape::head(tree, arms, legs))
}

fn find_hips(tree: &Tree, head: usize, legs: [usize; 2]) -> Option<usize> {
    let distance = |node: usize| tree.positions[node].distance(tree.midpoint(legs));
    let is_near = |&node: &usize| distance(node) < 0.5 * distance(head);
    let fork = tree.common_ancestor(legs[0], legs[1]).and_then(|fork| tree.common_ancestor(fork, head));
    let named_above = |fork| tree.lineage(fork).filter(is_near).find(|&node| tree.part(node) == Part::Hips);
    let deforming = || tree.lineage(head).skip(1).filter(|&node| tree.deforms[node]);
    // Biped hangs its legs from the first joint of the spine.
    let at_or_above =
        |fork| least(tree.lineage(fork).take(2).filter(|&node| node == fork || tree.deforms[node]), distance);
    (fork.and_then(named_above).or(fork.and_then(at_or_above).filter(is_near)))
        .or_else(|| least(deforming().filter(is_near), distance))
        .or_else(|| named(tree, &[Part::Hips], None, None))
        .or(fork)
}

/// The joints of the back from the hips up, and the first of the neck.
fn find_spine(tree: &Tree, hips: usize, head: usize, arms: [usize; 2]) -> (Vec<usize>, Option<usize>) {
    let mut path: Vec<usize> = tree.lineage(head).skip(1).take_while(|&node| node != hips).collect();
    path.reverse();
    if !tree.is_within(head, hips) {
        let is_trunk = |node| matches!(tree.part(node), Part::Spine | Part::Neck) && tree.labels[node].side.is_none();
        path = tree
            .joints()
            .filter(|&node| is_trunk(node) && tree.deforms[node] && node != hips && node != head)
            .collect();
        path.sort_by(|&a, &b| tree.distance(hips, a).total_cmp(&tree.distance(hips, b)));
    }
    let fork = tree.common_ancestor(arms[0], arms[1]);
    let shoulder_height = tree.positions[hips].distance(tree.midpoint(arms));
    let neck = (path.iter().position(|&node| tree.part(node) == Part::Neck))
        .or_else(|| path.iter().position(|&node| Some(node) == fork).map(|fork| fork + 1))
        .or_else(|| path.iter().position(|&node| tree.distance(hips, node) > 0.95 * shoulder_height));
    let neck = path.split_off(neck.unwrap_or(path.len()));
    (path, neck.first().copied())
}

fn find_toes(tree: &Tree, foot: usize, side: Side) -> Option<usize> {
    let below = tree.descendants(foot);
    let by_name = below.iter().copied().find(|&node| tree.part(node) == Part::Toes);
    let could_be = |&node: &usize| tree.deforms[node] && !matches!(tree.part(node), Part::Tip | Part::Helper);
    let by_shape = || least(tree.children[foot].iter().copied().filter(could_be), |node| -tree.distance(foot, node));
    let elsewhere = || named(tree, &[Part::Toes], Some(side), None).filter(|&node| tree.deforms[node]);
    by_name.or_else(elsewhere).or_else(by_shape)
}

/// Whether both feet point behind the body, as they do when left was named from the viewer's side.
pub fn sides_are_swapped(tree: &Tree, map: &BoneMap) -> bool {
    let at = |bone: Bone| map[bone].map(|node| tree.positions[node]);
    let points_back = |side| {
        let [hip, knee, ankle] = LIMBS[1].map(|bone| at(bone.on(side)));
        let up = (at(Bone::Head)? - at(Bone::Hips)?).try_normalize()?;
        let forward = up.cross(at(Bone::RightUpperLeg)? - at(Bone::LeftUpperLeg)?).try_normalize()?;
        let stands = [hip? - knee?, knee? - ankle?].iter().all(|bone| bone.normalize_or_zero().dot(up) > 0.8);
        let foot = map[Bone::LeftFoot.on(side)]?;
        let toe = least(tree.descendants(foot), |node| -tree.distance(foot, node))?;
        Some(stands && (tree.positions[toe] - ankle?).normalize_or_zero().dot(forward) < -0.5)
    };
    Side::BOTH.into_iter().all(|side| points_back(side) == Some(true))
}

/// Drops an optional bone that shares a node or nests backward, and refuses a required one that does.
fn untangle(model: &Model, mut map: BoneMap) -> Result<BoneMap> {
    let is_required = |bone| required().any(|other| other == bone);
    for bone in Bone::ALL {
        for earlier in Bone::ALL.into_iter().take_while(|&earlier| earlier < bone) {
            let (Some(node), Some(earlier_node)) = (map[bone], map[earlier]) else { continue };
            let hangs_from_it = crate::BoneMask::subtree(earlier).contains(bone);
            if node == earlier_node || (hangs_from_it && model.lineage(earlier_node).any(|above| above == node)) {
                let Some(optional) = [bone, earlier].into_iter().find(|&bone| !is_required(bone)) else {
                    let (name, bone, earlier) = (&model.nodes[node].name, bone.name(), earlier.name());
                    return Err(Error::new(format!("{name:?} cannot be {bone}: it is {earlier}, or carries it")));
                };
                map[optional] = None;
            }
        }
    }
    Ok(map)
}
