//! Says what a file holds that its model does not.

use std::collections::BTreeSet;

use super::scene::Places;
use super::schema::Document;
use super::{extensions, values};

pub fn warn(document: &Document, places: &Places, warnings: &mut Vec<String>) {
    let used = values::items(&document.extensions_used).filter_map(|name| name.as_str());
    let named = used.chain(document.extensions_required.iter().map(String::as_str));
    let unread: BTreeSet<&str> = named.filter(|name| !extensions::is_read(name)).collect();
    if !unread.is_empty() {
        let names: Vec<String> = unread.iter().take(20).map(|name| name.escape_debug().to_string()).collect();
        let more = if unread.len() > names.len() { " and more" } else { "" };
        warnings.push(format!("it is shown without {}{more}, which Echoform does not read", names.join(", ")));
    }

    let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let nodes = || document.nodes.iter().enumerate();
    let is_elsewhere = |node: usize| matches!(places.get(node), Ok(None));
    let channels = document.animations.iter().flat_map(|animation| &animation.channels);
    let variants = values::items(&document.extensions["KHR_materials_variants"]["variants"]);
    let counts = [
        ("parts made of points or lines", primitives().filter(|part| part.mode.is_some_and(|mode| mode < 4)).count()),
        ("meshes in other scenes", nodes().filter(|(at, node)| node.mesh.is_some() && is_elsewhere(*at)).count()),
        ("cameras", nodes().filter(|(_, node)| node.camera.is_some()).count()),
        ("variants of its materials", variants.count()),
        ("animations of what is not a node", channels.filter(|channel| channel.target.node.is_none()).count()),
    ];
    let counts = counts.into_iter().filter(|(_, count)| *count > 0);
    warnings.extend(counts.map(|(what, count)| format!("{what} are left out: it has {count}")));
    if primitives().any(|part| part.attributes.get("WEIGHTS_1").is_some()) {
        warnings.push("a vertex follows only its four strongest joints, where the file gives more".into());
    }
}
