//! The humanoid bones, and containers indexed by them.

use std::ops::{BitAnd, BitOr, Index, IndexMut, Not};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

macro_rules! bones {
    ($($bone:ident $name:literal $parent:ident,)*) => {
        /// A bone of VRM 1.0's humanoid, less the eyes and jaw. Parents come before their children.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[repr(u8)]
        pub enum Bone {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $bone,)*
        }

        impl Bone {
            /// Every bone, parents first.
            pub const ALL: [Bone; Bone::COUNT] = [$(Bone::$bone,)*];
            const NAMES: [&str; Bone::COUNT] = [$($name,)*];
            const PARENTS: [Bone; Bone::COUNT] = [$(Bone::$parent,)*];
        }
    };
}

bones! {
    Hips "hips" Hips,
    Spine "spine" Hips,
    Chest "chest" Spine,
    UpperChest "upperChest" Chest,
    Neck "neck" UpperChest,
    Head "head" Neck,
    LeftShoulder "leftShoulder" UpperChest,
    LeftUpperArm "leftUpperArm" LeftShoulder,
    LeftLowerArm "leftLowerArm" LeftUpperArm,
    LeftHand "leftHand" LeftLowerArm,
    RightShoulder "rightShoulder" UpperChest,
    RightUpperArm "rightUpperArm" RightShoulder,
    RightLowerArm "rightLowerArm" RightUpperArm,
    RightHand "rightHand" RightLowerArm,
    LeftUpperLeg "leftUpperLeg" Hips,
    LeftLowerLeg "leftLowerLeg" LeftUpperLeg,
    LeftFoot "leftFoot" LeftLowerLeg,
    LeftToes "leftToes" LeftFoot,
    RightUpperLeg "rightUpperLeg" Hips,
    RightLowerLeg "rightLowerLeg" RightUpperLeg,
    RightFoot "rightFoot" RightLowerLeg,
    RightToes "rightToes" RightFoot,
    LeftThumbMetacarpal "leftThumbMetacarpal" LeftHand,
    LeftThumbProximal "leftThumbProximal" LeftThumbMetacarpal,
    LeftThumbDistal "leftThumbDistal" LeftThumbProximal,
    LeftIndexProximal "leftIndexProximal" LeftHand,
    LeftIndexIntermediate "leftIndexIntermediate" LeftIndexProximal,
    LeftIndexDistal "leftIndexDistal" LeftIndexIntermediate,
    LeftMiddleProximal "leftMiddleProximal" LeftHand,
    LeftMiddleIntermediate "leftMiddleIntermediate" LeftMiddleProximal,
    LeftMiddleDistal "leftMiddleDistal" LeftMiddleIntermediate,
    LeftRingProximal "leftRingProximal" LeftHand,
    LeftRingIntermediate "leftRingIntermediate" LeftRingProximal,
    LeftRingDistal "leftRingDistal" LeftRingIntermediate,
    LeftLittleProximal "leftLittleProximal" LeftHand,
    LeftLittleIntermediate "leftLittleIntermediate" LeftLittleProximal,
    LeftLittleDistal "leftLittleDistal" LeftLittleIntermediate,
    RightThumbMetacarpal "rightThumbMetacarpal" RightHand,
    RightThumbProximal "rightThumbProximal" RightThumbMetacarpal,
    RightThumbDistal "rightThumbDistal" RightThumbProximal,
    RightIndexProximal "rightIndexProximal" RightHand,
    RightIndexIntermediate "rightIndexIntermediate" RightIndexProximal,
    RightIndexDistal "rightIndexDistal" RightIndexIntermediate,
    RightMiddleProximal "rightMiddleProximal" RightHand,
    RightMiddleIntermediate "rightMiddleIntermediate" RightMiddleProximal,
    RightMiddleDistal "rightMiddleDistal" RightMiddleIntermediate,
    RightRingProximal "rightRingProximal" RightHand,
    RightRingIntermediate "rightRingIntermediate" RightRingProximal,
    RightRingDistal "rightRingDistal" RightRingIntermediate,
    RightLittleProximal "rightLittleProximal" RightHand,
    RightLittleIntermediate "rightLittleIntermediate" RightLittleProximal,
    RightLittleDistal "rightLittleDistal" RightLittleIntermediate,
}

impl Bone {
    /// How many bones there are.
    pub const COUNT: usize = 52;

    /// The VRM 1.0 name.
    pub const fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The bone with this VRM 1.0 name, in any letter case.
    pub fn from_name(name: &str) -> Option<Bone> {
        Self::ALL.into_iter().find(|bone| bone.name().eq_ignore_ascii_case(name))
    }

    /// The bone that this one hangs from; the hips have none.
    pub const fn parent(self) -> Option<Bone> {
        match self {
            Bone::Hips => None,
            _ => Some(Self::PARENTS[self as usize]),
        }
    }

    /// The side of the body that the bone is on; the trunk and head have none.
    pub const fn side(self) -> Option<Side> {
        match self as usize {
            0..6 => None,
            6..10 | 14..18 | 22..37 => Some(Side::Left),
            _ => Some(Side::Right),
        }
    }

    /// The same bone on the other side.
    pub const fn mirrored(self) -> Bone {
        let index = self as usize;
        let stride = if self.is_finger() { 15 } else { 4 };
        match self.side() {
            None => self,
            Some(Side::Left) => Self::ALL[index + stride],
            Some(Side::Right) => Self::ALL[index - stride],
        }
    }

    /// This bone or its twin, whichever is on `side`.
    pub const fn on(self, side: Side) -> Bone {
        match self.side() {
            Some(own) if own as u8 != side as u8 => self.mirrored(),
            _ => self,
        }
    }

    /// Whether the bone is part of a finger or thumb. Those come after all the others.
    pub const fn is_finger(self) -> bool {
        self as u8 >= Bone::LeftThumbMetacarpal as u8
    }

    /// One hand's fingers, thumb first, each from its base to its tip.
    pub fn fingers(side: Side) -> [[Bone; 3]; 5] {
        let first = Bone::LeftThumbMetacarpal.on(side) as usize;
        std::array::from_fn(|finger| std::array::from_fn(|joint| Self::ALL[first + 3 * finger + joint]))
    }
}

/// A side of the body. As a `usize` it indexes left-right pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Toward -X.
    Left,
    /// Toward +X.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    /// The sign of X on this side.
    pub const fn sign(self) -> f32 {
        match self {
            Side::Left => -1.0,
            Side::Right => 1.0,
        }
    }

    /// The opposite side.
    pub const fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }
}

/// One value for each [`Bone`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Serialize", deserialize = "T: DeserializeOwned"))]
pub struct PerBone<T>(#[serde(with = "serde_big_array::BigArray")] pub [T; Bone::COUNT]);

impl<T> PerBone<T> {
    /// Calls `value` for each bone, parents first.
    pub fn from_fn(mut value: impl FnMut(Bone) -> T) -> Self {
        Self(std::array::from_fn(|index| value(Bone::ALL[index])))
    }

    /// Each bone with its value, parents first.
    pub fn iter(&self) -> impl Iterator<Item = (Bone, &T)> {
        Bone::ALL.into_iter().zip(&self.0)
    }
}

impl<T: Default> Default for PerBone<T> {
    fn default() -> Self {
        Self::from_fn(|_| T::default())
    }
}

impl<T> Index<Bone> for PerBone<T> {
    type Output = T;

    fn index(&self, bone: Bone) -> &T {
        &self.0[bone as usize]
    }
}

impl<T> IndexMut<Bone> for PerBone<T> {
    fn index_mut(&mut self, bone: Bone) -> &mut T {
        &mut self.0[bone as usize]
    }
}

/// A set of bones: bit `bone as u8` is set for each member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BoneMask(pub u64);

impl BoneMask {
    /// No bone.
    pub const NONE: BoneMask = BoneMask(0);
    /// Every bone.
    pub const ALL: BoneMask = BoneMask((1 << Bone::COUNT) - 1);

    /// `root` and everything that hangs from it.
    pub const fn subtree(root: Bone) -> BoneMask {
        let mut mask = BoneMask::NONE.with(root);
        let mut index = root as usize + 1;
        while index < Bone::COUNT {
            if mask.contains(Bone::PARENTS[index]) {
                mask = mask.with(Bone::ALL[index]);
            }
            index += 1;
        }
        mask
    }

    /// Whether `bone` is a member.
    pub const fn contains(self, bone: Bone) -> bool {
        self.0 >> bone as u8 & 1 == 1
    }

    /// This set and `bone`.
    pub const fn with(self, bone: Bone) -> BoneMask {
        BoneMask(self.0 | 1 << bone as u8)
    }

    /// Adds or removes `bone`.
    pub const fn set(&mut self, bone: Bone, member: bool) {
        self.0 = self.0 & !(1 << bone as u8) | (member as u64) << bone as u8;
    }

    /// The members, parents first.
    pub fn iter(self) -> impl Iterator<Item = Bone> {
        Bone::ALL.into_iter().filter(move |&bone| self.contains(bone))
    }

    /// The set with left and right swapped.
    pub fn mirrored(self) -> BoneMask {
        self.iter().map(Bone::mirrored).collect()
    }
}

impl FromIterator<Bone> for BoneMask {
    fn from_iter<I: IntoIterator<Item = Bone>>(bones: I) -> Self {
        bones.into_iter().fold(BoneMask::NONE, BoneMask::with)
    }
}

impl BitOr for BoneMask {
    type Output = BoneMask;

    fn bitor(self, other: BoneMask) -> BoneMask {
        BoneMask(self.0 | other.0)
    }
}

impl BitAnd for BoneMask {
    type Output = BoneMask;

    fn bitand(self, other: BoneMask) -> BoneMask {
        BoneMask(self.0 & other.0)
    }
}

impl Not for BoneMask {
    type Output = BoneMask;

    fn not(self) -> BoneMask {
        BoneMask(!self.0 & BoneMask::ALL.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sides_and_twins_agree_with_the_names() {
        for bone in Bone::ALL {
            let name = bone.name();
            let twin = match bone.side() {
                Some(Side::Left) => name.replacen("left", "right", 1),
                Some(Side::Right) => name.replacen("right", "left", 1),
                None => name.to_owned(),
            };
            assert_eq!(bone.mirrored().name(), twin);
            assert_eq!(bone.side().is_some(), name.starts_with("left") || name.starts_with("right"));
            assert!(bone.parent().is_none_or(|parent| parent < bone));
        }
    }

    #[test]
    fn a_hands_subtree_is_the_hand_and_its_fingers() {
        let fingers: BoneMask = Bone::fingers(Side::Right).into_iter().flatten().collect();
        assert_eq!(BoneMask::subtree(Bone::RightHand), fingers.with(Bone::RightHand));
        assert_eq!(BoneMask::subtree(Bone::Hips), BoneMask::ALL);
    }
}
