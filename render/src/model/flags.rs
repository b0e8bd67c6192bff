//! What a node's `extras`, and its ancestors', say about drawing it.

use echoform_assets::Model;

use super::Role;

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub visible: bool,
    pub mirror: bool,
    pub shadow: bool,
    pub backfaces: bool,
    /// Whether it is, or hangs from, a loose prop.
    pub loose: bool,
    pub moves: bool,
}

pub(super) fn of_nodes(model: &Model, role: Role) -> Vec<Flags> {
    let mut animated = vec![role == Role::Avatar; model.nodes.len()];
    for clip in model.clips.iter().filter(|_| role == Role::Level) {
        let morphed = clip.morph_channels.iter().map(|channel| channel.node);
        clip.channels.iter().map(|channel| channel.node).chain(morphed).for_each(|node| animated[node] = true);
    }
    let root = Flags { visible: true, shadow: true, ..Flags::default() };
    let mut all: Vec<Flags> = Vec::with_capacity(model.nodes.len());
    for (node, animated) in model.nodes.iter().zip(animated) {
        let parent = node.parent.map_or(root, |parent| all[parent]);
        let switch = |key: &str, inherited: bool| node.switch(key).unwrap_or(inherited);
        let has_mass = role == Role::Level && node.extras.keys().any(|key| key.eq_ignore_ascii_case("mass"));
        all.push(Flags {
            visible: switch("visible", parent.visible),
            mirror: role == Role::Level && switch("mirror", parent.mirror),
            shadow: switch("shadow", parent.shadow),
            backfaces: switch("backfaces", parent.backfaces),
            loose: parent.loose || has_mass,
            moves: parent.moves || animated || has_mass || node.skin.is_some(),
        });
    }
    all
}
