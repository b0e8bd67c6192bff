use std::f32::consts::{FRAC_PI_2, PI};

use echoform_assets::take::{Place, PropTrack};
use echoform_assets::{Bone, Joints, Proportions, Rigid, Side, Take, builtin, export};
use echoform_body::polish::{self, Physique};
use glam::{Quat, Vec3};

use crate::performances::*;

fn polished(take: &Take, physique: &Physique) -> Vec<Joints> {
    play(take, &edit(|edit| edit.polish = true), Some(physique))
}

/// On straight arms, with the palms flat on the floor.
fn handstand() -> Take {
    performed(1.0, |_, pose| {
        pose.local[Bone::Hips] = Quat::from_rotation_z(PI);
        for side in Side::BOTH {
            pose.local[Bone::LeftUpperArm.on(side)] = Quat::from_rotation_z(FRAC_PI_2 * side.sign());
            pose.local[Bone::LeftHand.on(side)] = Quat::from_rotation_z(FRAC_PI_2 * side.sign());
        }
        pose.hips_m.y -= pose.joints(&Proportions::default())[Bone::LeftHand].position.y - 0.03;
    })
}

#[test]
fn a_clap_stays_a_clap_on_long_and_short_arms() {
    let (take, gap_m) =
        (clap(), |joints: &Joints| joints[Bone::RightHand].position.x - joints[Bone::LeftHand].position.x);
    let performed_m = gap_m(&joints(&take)[60]);
    assert!((0.0..0.07).contains(&performed_m), "{performed_m}");
    for arms in [0.7, 1.4] {
        let physique = physique(arms, 1.0);
        assert!((gap_m(&play(&take, &take.edit, Some(&physique))[60]) - performed_m).abs() > 0.08);
        let frames = polished(&take, &physique);
        assert!((gap_m(&frames[60]) - performed_m).abs() < 0.01, "{arms}: {}", gap_m(&frames[60]));
        assert!(frames.iter().all(|joints| gap_m(joints) > 0.0));
    }
}

#[test]
fn planted_feet_stay_on_the_floor_and_knees_do_not_pop_on_any_legs() {
    let take = walk(4.0);
    for legs in [0.45, 1.0, 1.5] {
        let frames = polished(&take, &physique(1.0, legs));
        let stance = &frames[64..93];
        assert!(slide_m(stance, Bone::LeftToes) < 0.003, "{legs}: {}", slide_m(stance, Bone::LeftToes));
        assert!(stance.iter().all(|joints| (joints[Bone::LeftFoot].position.y - 0.08).abs() < 0.003));
        let (own_m, performed_m) = (jolt_m(&frames, Bone::LeftLowerLeg), jolt_m(&joints(&take), Bone::LeftLowerLeg));
        assert!(own_m < 1.5 * legs.max(1.0) * performed_m, "{legs}: {own_m} against {performed_m}");
    }
}

#[test]
fn a_handstand_stands_on_the_floor_with_any_arms() {
    for (arms, legs) in [(0.7, 1.0), (1.3, 0.5)] {
        let physique = physique(arms, legs);
        let wrist_m = |frames: Vec<Joints>| frames[30][Bone::LeftHand].position.y;
        assert!((wrist_m(play(&handstand(), &edit(|_| ()), Some(&physique))) - 0.03).abs() > 0.1);
        let wrist_m = wrist_m(polished(&handstand(), &physique));
        assert!((0.005..0.05).contains(&wrist_m), "{wrist_m}");
    }
}

#[test]
fn an_echo_with_a_long_neck_has_its_hands_on_the_floor() {
    let mut proportions = Proportions::default();
    proportions.offsets_m[Bone::Head].y += 0.5;
    proportions.eyes_from_head_m.y += 0.25;
    let avatar = export::reshaped(&builtin::doll(), &proportions);
    let (take, retarget) = (handstand(), echoform_anim::Retarget::new(&avatar));
    let wrist_m = |pose| retarget.joints(&pose)[Bone::LeftHand].position.y;
    assert!(wrist_m(echoform_body::fit_live(&retarget, &take.frames[0].pose, &take.proportions)) > 0.08);
    let wrist_m = wrist_m(polish::fit_echo(&Physique::new(&avatar), &take.frames[0].pose, &take.proportions));
    assert!((0.01..0.05).contains(&wrist_m), "{wrist_m}");
}

#[test]
fn a_hand_stays_out_of_a_large_head() {
    let mut avatar = builtin::doll();
    let head = avatar.rig.nodes[Bone::Head].unwrap();
    avatar.rig.t_pose[head].scale *= 3.0;
    let salute = performed(1.0, |_, pose| {
        pose.local[Bone::RightUpperArm] = Quat::from_rotation_z(0.6);
        pose.local[Bone::RightLowerArm] = Quat::from_rotation_z(1.9);
    });
    let beside_m = |physique| polished(&salute, &physique)[30][Bone::RightHand].position.x;
    assert!(beside_m(Physique::new(&avatar)) > beside_m(Physique::new(&builtin::doll())) + 0.05);
}

#[test]
fn a_thrown_prop_leaves_the_avatars_own_hand() {
    let (mut take, mut axe) = (clap(), PropTrack::default());
    let held = Place::Held { side: Side::Right, hand_from_prop: Rigid::IDENTITY };
    axe.put(0, Some(held));
    let released = held.in_stage(&take.frames[30], &take.proportions);
    for index in 30..100 {
        axe.put(
            index,
            Some(Place::Loose(Rigid::new(Vec3::NEG_Z * 0.1 * (index - 30) as f32, Quat::IDENTITY) * released)),
        );
    }
    take.props.push(axe);
    let (physique, edit) = (physique(1.4, 0.6), edit(|edit| edit.polish = true));
    let played = polish::play(&take, &edit, FPS.into(), Some(&physique), &mut |_| Ok(())).unwrap().to_take();
    let axe_m = played.props[0].at(30).unwrap().in_stage(&played.frames[30], &played.proportions).position;
    assert!(axe_m.distance(joints(&played)[30][Bone::RightHand].position) < 0.001);
}

#[test]
fn a_resting_prop_slides_past_an_avatar_that_plays_in_place() {
    let (mut take, mut prop) = (clap(), PropTrack::default());
    let last = take.frames.len() - 1;
    take.frames.iter_mut().zip(0..).for_each(|(frame, index)| frame.root.position.x = 3.0 * index as f32 / last as f32);
    prop.put(0, Some(Place::Loose(Rigid::IDENTITY)));
    take.props.push(prop);
    let edit = edit(|edit| (edit.root_motion, edit.in_place) = (true, true));
    let played = polish::play(&take, &edit, FPS.into(), Some(&physique(1.0, 1.0)), &mut |_| Ok(())).unwrap().to_take();
    let prop_m = |at: usize| played.props[0].at(at).unwrap().in_stage(&played.frames[at], &played.proportions).position;
    let slid_m = prop_m(0).x - prop_m(last).x;
    assert!((2.5..3.5).contains(&slid_m), "{slid_m}");
}
