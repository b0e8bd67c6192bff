//! A hierarchy of named joints, and the walk from local transforms to model space.

use echoform_assets::{Bone, Error, Model, Proportions, Result, Transform};
use glam::{Affine3A, Mat3A, Vec3A, Vec4};
use wide::f32x4;

use crate::Pose;
use crate::simd::{Group, LANES, Quatx4};

/// Named joints, parents before their children, with a rest pose.
#[derive(Clone, Debug)]
pub struct Skeleton {
    names: Vec<String>,
    /// A root has [`NO_PARENT`].
    parents: Vec<u32>,
    rest: Pose,
    proportions: Option<Box<Proportions>>,
}

const NO_PARENT: u32 = u32::MAX;

/// One joint, as given to [`Skeleton::new`].
#[derive(Clone, Debug, Default)]
pub struct Joint {
    /// What masks and sockets call it.
    pub name: String,
    /// An earlier joint.
    pub parent: Option<usize>,
    /// Its transform relative to its parent where no clip says otherwise.
    pub rest: Transform,
}

impl Skeleton {
    /// A skeleton of any shape. It is refused if a joint comes before its parent.
    pub fn new(joints: impl IntoIterator<Item = Joint>) -> Result<Skeleton> {
        let joints: Vec<Joint> = joints.into_iter().collect();
        for (index, joint) in joints.iter().enumerate() {
            if joint.parent.is_some_and(|parent| parent >= index) {
                return Err(Error::new("its parent must come before it").at(format!("joint `{}`", joint.name)));
            }
        }
        Ok(Skeleton::from_ordered(joints))
    }

    /// Every node of a model, under the same indices.
    pub fn from_model(model: &Model) -> Skeleton {
        let joints =
            model.nodes.iter().map(|node| Joint { name: node.name.clone(), parent: node.parent, rest: node.local });
        Skeleton::from_ordered(joints.collect())
    }

    /// The 52 humanoid bones in [`Bone`] order, under their VRM 1.0 names. Its poses are normalised, as
    /// [`echoform_assets::BodyPose`]'s are, so they fit any avatar.
    pub fn humanoid(proportions: &Proportions) -> Skeleton {
        let joints = Bone::ALL.map(|bone| Joint {
            name: bone.name().to_owned(),
            parent: bone.parent().map(|parent| parent as usize),
            rest: Transform { translation: proportions.offsets_m[bone], ..Transform::IDENTITY },
        });
        Skeleton { proportions: Some(Box::new(*proportions)), ..Skeleton::from_ordered(joints.into()) }
    }

    fn from_ordered(joints: Vec<Joint>) -> Skeleton {
        Skeleton {
            parents: joints.iter().map(|joint| joint.parent.map_or(NO_PARENT, |parent| parent as u32)).collect(),
            rest: joints.iter().map(|joint| joint.rest).collect(),
            names: joints.into_iter().map(|joint| joint.name).collect(),
            proportions: None,
        }
    }

    /// How many joints there are.
    pub fn joint_count(&self) -> usize {
        self.names.len()
    }

    /// The joints' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().map(String::as_str)
    }

    /// The first joint with this name.
    pub fn joint(&self, name: &str) -> Option<usize> {
        self.names().position(|own| own == name)
    }

    /// The joint that `joint` hangs from.
    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents.get(joint).filter(|&&parent| parent != NO_PARENT).map(|&parent| parent as usize)
    }

    /// The rest pose. Clone it to get a pose to sample into.
    pub fn rest(&self) -> &Pose {
        &self.rest
    }

    /// The body's measurements, if the skeleton came from [`Skeleton::humanoid`].
    pub fn proportions(&self) -> Option<&Proportions> {
        self.proportions.as_deref()
    }

    /// Takes every joint of `pose` to model space.
    ///
    /// # Panics
    /// If `pose` or `model_from_joints` has another number of joints than the skeleton.
    pub fn to_model_space(&self, pose: &Pose, model_from_joints: &mut [Affine3A]) {
        let count = self.parents.len();
        assert_eq!(pose.joint_count(), count, "the joint counts differ: the pose's");
        assert_eq!(model_from_joints.len(), count, "the joint counts differ: the matrices'");
        let mut joint = 0;
        for (group, parents) in pose.groups.iter().zip(self.parents.chunks(LANES)) {
            for (local, &parent) in matrices(group).iter().zip(parents) {
                model_from_joints[joint] = match model_from_joints.get(parent as usize) {
                    Some(model_from_parent) => *model_from_parent * *local,
                    None => *local,
                };
                joint += 1;
            }
        }
    }

    /// One joint of `pose` in model space, at the cost of its ancestors alone.
    pub fn model_from_joint(&self, pose: &Pose, joint: usize) -> Affine3A {
        std::iter::successors(Some(joint), |&joint| self.parent(joint))
            .fold(Affine3A::IDENTITY, |below, joint| pose.get(joint).to_affine() * below)
    }
}

#[inline(always)]
fn matrices(group: &Group) -> [Affine3A; LANES] {
    #[inline(always)]
    fn columns(x: f32x4, y: f32x4, z: f32x4) -> [Vec3A; LANES] {
        let column = |lanes: f32x4| Vec3A::from_vec4(Vec4::from_array(lanes.to_array()));
        let [a, b, c, d] = f32x4::transpose([x, y, z, z]);
        [column(a), column(b), column(c), column(d)]
    }
    let Group { translation, rotation: Quatx4 { x, y, z, w }, scale } = *group;
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    let x_axes = columns((f32x4::ONE - (yy + zz)) * scale.x, (xy + wz) * scale.x, (xz - wy) * scale.x);
    let y_axes = columns((xy - wz) * scale.y, (f32x4::ONE - (xx + zz)) * scale.y, (yz + wx) * scale.y);
    let z_axes = columns((xz + wy) * scale.z, (yz - wx) * scale.z, (f32x4::ONE - (xx + yy)) * scale.z);
    let origins = columns(translation.x, translation.y, translation.z);
    let matrix = |lane: usize| Affine3A {
        matrix3: Mat3A::from_cols(x_axes[lane], y_axes[lane], z_axes[lane]),
        translation: origins[lane],
    };
    [matrix(0), matrix(1), matrix(2), matrix(3)]
}
