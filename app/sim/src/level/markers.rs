//! Nodes whose names ask for something.

use echoform_assets::{Model, Rigid};

use super::PlatformId;

pub(crate) const MAX_SPAWNERS: usize = 12;
/// The most spots of each kind that come to life.
const LIMITS: [(SpotKind, usize, &str); 3] = [
    (SpotKind::Dummy, 4, "training dummies"),
    (SpotKind::Axe, 32, "spare axes"),
    (SpotKind::Enemy, MAX_SPAWNERS, "enemies"),
];

/// A node whose name asks for something.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// The node's name, less the `place_` of a [`SpotKind::Place`] or the `enemy_` of a [`SpotKind::Enemy`].
    pub name: String,
    /// What it asks for.
    pub kind: SpotKind,
    /// What it moves with.
    pub platform: PlatformId,
    /// Where it is on that platform. It faces its -Z.
    pub platform_from_spot: Rigid,
}

/// What a [`Spot`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpotKind {
    /// `dummy*` with no mesh: a training dummy lives here.
    Dummy,
    /// `axe*` with no mesh: a spare axe rests here.
    Axe,
    /// `place_NAME`: somewhere that the menu travels to.
    Place,
    /// `enemy_NAME` with no mesh: the enemy of that name forms here when the player comes near.
    Enemy,
    /// `gate*` with no mesh, but not a longer word such as `gateway`: a point that a race passes through.
    Gate,
}

pub(super) fn spot_named(name: &str, has_mesh: bool) -> Option<(SpotKind, &str)> {
    let after = |prefix: &str| {
        let (start, rest) = name.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    // A mesh called "axel" or "dummy_wall" is scenery.
    let marker = |prefix: &str| after(prefix).filter(|_| !has_mesh);
    (after("place_").map(|rest| (SpotKind::Place, rest)))
        .or_else(|| marker("dummy").map(|_| (SpotKind::Dummy, name)))
        .or_else(|| marker("axe").map(|_| (SpotKind::Axe, name)))
        .or_else(|| marker("gate").filter(|rest| !rest.starts_with(char::is_lowercase)).map(|_| (SpotKind::Gate, name)))
        .or_else(|| marker("enemy_").map(|rest| (SpotKind::Enemy, rest)))
}

/// The spots of a kind that are within its limit.
pub(crate) fn counted(spots: &[Spot], kind: SpotKind) -> impl Iterator<Item = &Spot> {
    let most = LIMITS.iter().find(|limit| limit.0 == kind).map_or(usize::MAX, |limit| limit.1);
    spots.iter().filter(move |spot| spot.kind == kind).take(most)
}

/// A name without the number that an editor gives a copy, as in `spawn.001`, `spawn_2` or `Spawn (1)`.
pub(crate) fn unnumbered(name: &str) -> &str {
    let stem = name.trim_end_matches(')').trim_end_matches(|letter: char| letter.is_ascii_digit());
    stem.trim_end_matches(['.', '_', '-', ' ', '('])
}

/// Puts the gates in the order of their numbers. One that is only named, as `gate_finish` is, keeps its turn.
pub(super) fn order_gates(spots: &mut [Spot]) {
    // An editor's copies of `gate` start at `gate.001`.
    let is_numbered = |name: &str| name.eq_ignore_ascii_case("gate") || name.bytes().any(|it| it.is_ascii_digit());
    let moves = |spot: &Spot| spot.kind == SpotKind::Gate && is_numbered(&spot.name);
    let mut gates: Vec<Spot> = spots.iter().filter(|spot| moves(spot)).cloned().collect();
    gates.sort_by_cached_key(|gate| natural_key(&gate.name));
    for (slot, gate) in spots.iter_mut().filter(|spot| moves(spot)).zip(gates) {
        *slot = gate;
    }
}

/// Each run of letters with the number after it, so that `Gate.9` comes before `gate_10`.
fn natural_key(name: &str) -> Vec<(String, u64)> {
    let words = name.split(|letter: char| letter.is_ascii_digit()).filter(|word| !word.is_empty());
    let words = words.map(|word| word.replace(|letter: char| !letter.is_alphabetic(), "").to_lowercase());
    let numbers = name.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    words.zip(numbers.map(|digits| digits.parse().unwrap_or(u64::MAX)).chain([0])).collect()
}

/// The nodes that could be the spawn, the one that is first.
pub(crate) fn spawns(model: &Model) -> Vec<usize> {
    let name = |node: usize| model.nodes[node].name.as_str();
    let mut nodes: Vec<_> =
        (0..model.nodes.len()).filter(|&node| unnumbered(name(node)).eq_ignore_ascii_case("spawn")).collect();
    nodes.sort_by_key(|&node| name(node).len() != "spawn".len());
    nodes
}

pub(super) fn warn_of_unused(model: &Model, spots: &[Spot], warnings: &mut Vec<String>) {
    if let [first, others @ ..] = &spawns(model)[..]
        && !others.is_empty()
    {
        let (count, name) = (others.len() + 1, &model.nodes[*first].name);
        warnings.push(format!("there are {count} spawns, and only {name:?} is used"));
    }
    for (kind, most, what) in LIMITS {
        let count = spots.iter().filter(|spot| spot.kind == kind).count();
        if count > most {
            warnings.push(format!("there are {count} spots for {what}, and only the first {most} are used"));
        }
    }
}
