use std::collections::HashSet;

use super::*;

fn skin_of(avatar: &Avatar) -> &Primitive {
    &avatar.model.meshes[0].primitives[0]
}

fn triangles(skin: &Primitive) -> &[[u32; 3]] {
    skin.indices.as_chunks().0
}

#[test]
fn the_skin_is_closed_faces_outward_and_fits_the_budget() {
    let avatar = doll();
    let skin = skin_of(&avatar);
    assert!((8_000..20_000).contains(&triangles(skin).len()), "{} triangles", triangles(skin).len());
    let sides: HashSet<_> = triangles(skin).iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    assert_eq!(sides.len(), skin.indices.len(), "two triangles run the same way along an edge");
    assert!(sides.iter().all(|&(a, b)| sides.contains(&(b, a))), "there is a hole");
    let corners = |triangle: &[u32; 3]| triangle.map(|index| skin.positions[index as usize]);
    let litres: f32 = triangles(skin).iter().map(corners).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0 * 1000.0).sum();
    assert!((45.0..80.0).contains(&litres), "{litres} litres");
}

#[test]
fn every_joint_moves_the_skin_near_it_and_none_far_away() {
    let avatar = doll();
    let (skin, joint_from_bind) = (skin_of(&avatar), &avatar.model.skins[0].joint_from_bind);
    let mut strongest = [0.0_f32; JOINT_COUNT];
    for ((position, joints), weights) in skin.positions.iter().zip(&skin.joints).zip(&skin.weights) {
        assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(weights.iter().all(|&weight| weight >= 0.0));
        for (&joint, &weight) in joints.iter().zip(weights).filter(|&(_, &weight)| weight > 0.01) {
            let joint = usize::from(joint);
            strongest[joint] = strongest[joint].max(weight);
            let reach_m = if Bone::ALL.get(joint).is_some_and(|bone| bone.is_finger()) { 0.06 } else { 0.5 };
            let distance_m = joint_from_bind[joint].transform_point3(*position).length();
            assert!(distance_m < reach_m, "{} pulls {position}", avatar.model.nodes[joint].name);
        }
    }
    assert!(strongest.iter().all(|&weight| weight > 0.6), "{strongest:?}");
}

#[test]
fn at_rest_it_stands_on_the_floor_in_the_t_pose() {
    let avatar = doll();
    let (model, skin) = (&avatar.model, skin_of(&avatar));
    let model_from_nodes = model.model_from_nodes(&model.rest_locals());
    for (index, &position) in skin.positions.iter().enumerate().filter(|(_, position)| position.x.abs() > 0.4) {
        let joint = usize::from(skin.joints[index][0]);
        let rest = (model_from_nodes[joint] * model.skins[0].joint_from_bind[joint]).transform_point3(position);
        assert!((rest.y - 1.44).abs() < 0.06, "the arm is at {rest}");
    }
    let sole_m = skin.positions.iter().map(|position| position.y).fold(f32::MAX, f32::min);
    assert!(sole_m.abs() < 0.002, "the soles are at {sole_m}");
}

#[test]
fn the_face_and_the_plume_face_outward_and_no_shape_sinks_into_the_head() {
    let avatar = doll();
    let face = &avatar.model.meshes[1].primitives[0];
    for &[a, b, c] in triangles(face) {
        let [at, second, third] = [a, b, c].map(|corner| face.positions[corner as usize]);
        assert!((second - at).cross(third - at).dot(face.normals[a as usize]) > -1e-9, "the triangle at {at}");
    }
    for expression in avatar.model.face_expressions() {
        for weight in [0.5, 1.0] {
            let mut positions = face.positions.clone();
            expression
                .morphs
                .iter()
                .for_each(|it| face.morphs[it.morph].add_to(it.weight * weight, &mut positions, &mut []));
            let lowest_m = positions.iter().filter(|p| p.z < 0.0).map(|&p| anatomy::head(p)).fold(f32::MAX, f32::min);
            assert!(lowest_m > 0.0, "{} sinks by {lowest_m} m", expression.name);
        }
    }
}
