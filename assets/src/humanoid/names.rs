//! What a node's name says about it, in the vocabularies of the common rigs.
//!
//! A name is cut into known words, so separators and letter case do not matter: `upper_arm.L`, `lUpperArm` and
//! `LEFTUPPERARM` are all the same.

use crate::Side;

/// A part of the body, as a name gives it. The vague ones are settled by their neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Unknown,
    /// A twist, control or target bone.
    Helper,
    /// Marks where its parent ends.
    Tip,
    Hips,
    Spine,
    Neck,
    Head,
    Eye,
    Collar,
    /// The collar bone, or the upper arm.
    Shoulder,
    Arm,
    UpperArm,
    LowerArm,
    Hand,
    /// Between the wrist and the knuckles.
    Palm,
    /// From 0 for the thumb to 4 for the little finger.
    Finger(usize),
    /// One side of the pelvis, or the upper leg.
    Hip,
    /// The upper leg or the lower.
    Leg,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub part: Part,
    pub side: Option<Side>,
    /// How many words were not understood: `thigh_l` is a better thigh than `thigh_out_l`.
    pub doubt: usize,
    /// The number after a finger's word: which joint in `Index1`, and which finger in `finger2-1`.
    pub number: Option<u32>,
    /// HumanIK's and Mixamo's `HandIndex1` is the knuckle wherever it lies, since they call a palm's bone `InHand`.
    pub is_knuckle: bool,
}

const HELPERS: &[&str] = &[
    "adj",
    "aim",
    "control",
    "corrective",
    "ctl",
    "ctrl",
    "effector",
    "fk",
    "heel",
    "helper",
    "ik",
    "mch",
    "org",
    "pole",
    "roll",
    "sec",
    "share",
    "slot",
    "socket",
    "target",
    "tweak",
    "twist",
    "vis",
];
const TIPS: &[&str] = &["end", "nub", "site", "tip", "top"];
const NOISE: &[&str] = &["base", "bend", "bip", "bone", "cc", "def", "jnt", "joint", "mixamorig"];
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index", "pointer"], &["middle", "mid"], &["ring"], &["little", "pinky", "pinkie", "small"]];
const PALMS: &[&str] = &["carpal", "in", "metacarpal", "palm"];
const UPPER: &[&str] = &["up", "upper"];
const LOWER: &[&str] = &["fore", "low", "lower"];
const OTHERS: &[&str] = &["distal", "finger", "fingers", "intermediate", "left", "proximal", "right"];

/// The first row with a word in the name gives the part, so a joint comes before the limb that it is in: `Arm_Clavicle`.
const PARTS: [(Part, &[&str]); 16] = [
    (Part::Toes, &["ball", "toe", "toes"]),
    (Part::Hand, &["hand", "wrist"]),
    (Part::Foot, &["ankle", "foot"]),
    (Part::LowerArm, &["elbow", "radius"]),
    (Part::UpperArm, &["humerus", "shldr"]),
    (Part::Collar, &["clav", "clavicle", "collar", "scapula"]),
    (Part::Shoulder, &["shoulder"]),
    (Part::Arm, &["arm"]),
    (Part::LowerLeg, &["calf", "knee", "shin", "tibia"]),
    (Part::UpperLeg, &["femur", "thigh"]),
    (Part::Leg, &["leg"]),
    (Part::Hips, &["hip", "hips", "pelvis"]),
    (Part::Eye, &["eye"]),
    (Part::Neck, &["neck"]),
    (Part::Head, &["head"]),
    (Part::Spine, &["abdomen", "chest", "spine", "thorax", "torso", "waist"]),
];

/// MikuMikuDance's words, each before any shorter one that it holds.
#[rustfmt::skip]
const JAPANESE: [(&str, &str); 32] = [
    ("左", "left"), ("右", "right"), ("つま先", "toe"), ("足先", "toe"), ("先", "tip"), ("捩", "twist"),
    ("キャンセル", "helper"), ("ダミー", "helper"), ("補助", "helper"), ("親指", "thumb"), ("人差し指", "index"),
    ("人差指", "index"), ("人指", "index"), ("中指", "middle"), ("薬指", "ring"), ("小指", "little"), ("手首", "wrist"),
    ("足首", "ankle"), ("ひじ", "elbow"), ("肘", "elbow"), ("ひざ", "knee"), ("膝", "knee"), ("前腕", "forearm"),
    ("上腕", "upper arm"), ("腕", "arm"), ("肩", "shoulder"), ("足", "leg"), ("上半身", "spine"), ("腰", "hips"),
    ("首", "neck"), ("頭", "head"), ("目", "eye"),
];

/// Names that are longer are read from their end, where the bone's own words are.
const LONGEST_NAME: usize = 64;

impl Label {
    pub fn of(name: &str) -> Label {
        let name = name.rsplit([':', '|']).next().unwrap_or(name);
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
        let name = in_english(name);
        let (mut words, mut doubt) =
            (Vec::new(), usize::from(name.chars().any(|c| c.is_alphabetic() && !c.is_ascii())));
        for token in tokens(&name) {
            match split_sided(&token) {
                Some(found) => words.extend(found),
                None => doubt += usize::from(token.len() > 1),
            }
        }
        let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
        let side = match (has(&["left", "l"]), has(&["right", "r"])) {
            (true, false) => Some(Side::Left),
            (false, true) => Some(Side::Right),
            _ => None,
        };
        let finger = FINGERS.iter().position(|names| has(names));
        let named = PARTS.iter().find(|(_, names)| has(names)).map_or(Part::Unknown, |row| row.0);
        let part = match (named, finger) {
            _ if has(TIPS) => Part::Tip,
            // Character Creator's only neck bones are called NeckTwist.
            (Part::Neck, _) if has(&["twist"]) => Part::Neck,
            _ if has(HELPERS) => Part::Helper,
            (Part::Toes, Some(_)) => Part::Helper,
            (Part::Hand | Part::Unknown, Some(0)) => Part::Finger(0),
            (Part::Hand | Part::Unknown, _) if has(PALMS) => Part::Palm,
            (Part::Hand | Part::Unknown, Some(finger)) => Part::Finger(finger),
            (Part::Hand | Part::Unknown, None) if has(&["finger", "fingers"]) => Part::Palm,
            (Part::Arm, _) if has(UPPER) => Part::UpperArm,
            (Part::Arm, _) if has(LOWER) => Part::LowerArm,
            (Part::Leg, _) if has(UPPER) => Part::UpperLeg,
            (Part::Leg, _) if has(LOWER) => Part::LowerLeg,
            (Part::Foot, _) if has(&["fore"]) => Part::Toes,
            (Part::Hips, _) if side.is_some() => Part::Hip,
            _ => named,
        };
        let number = matches!(part, Part::Finger(_) | Part::Palm).then(|| number_after_finger(&name)).flatten();
        let is_knuckle = matches!(part, Part::Finger(_)) && has(&["hand"]) && number == Some(1);
        Label { part, side, doubt, number, is_knuckle }
    }
}

/// Also turns full-width letters and digits, as in `足ＩＫ`, into plain ones.
fn in_english(name: &str) -> String {
    if name.is_ascii() {
        return name.to_owned();
    }
    let narrow =
        |letter: char| if ('！'..='～').contains(&letter) { (letter as u32 - 0xFEE0) as u8 as char } else { letter };
    let name: String = name.chars().map(narrow).collect();
    JAPANESE.iter().fold(name, |name, (japanese, english)| name.replace(japanese, &format!(" {english} ")))
}

fn number_after_finger(name: &str) -> Option<u32> {
    let name = name.to_ascii_lowercase();
    let word = FINGERS.into_iter().flatten().chain(&["finger"]).filter_map(|word| name.rfind(word)).max()?;
    name[word..].split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// The runs of letters, in lower case. A capital after a small letter starts another.
fn tokens(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_small = false;
    for letter in name.chars() {
        if after_small && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        after_small = letter.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Cuts a token into known words, with perhaps an `l` or `r` at one end.
fn split_sided(token: &str) -> Option<Vec<&'static str>> {
    let sided = |side: &'static str| {
        let mut words = token.strip_prefix(side).and_then(split).or_else(|| split(token.strip_suffix(side)?))?;
        words.push(side);
        Some(words)
    };
    split(token).or_else(|| sided("l")).or_else(|| sided("r"))
}

fn split(token: &str) -> Option<Vec<&'static str>> {
    let lists = [HELPERS, TIPS, NOISE, PALMS, UPPER, LOWER, OTHERS].into_iter().chain(FINGERS);
    let vocabulary = lists.chain(PARTS.map(|row| row.1)).flatten();
    // The last word of a way to spell each prefix of the token.
    let mut last_words: Vec<Option<&'static str>> = vec![None; token.len() + 1];
    for start in 0..token.len() {
        if start == 0 || last_words[start].is_some() {
            for &word in vocabulary.clone().filter(|&&word| token[start..].starts_with(word)) {
                last_words[start + word.len()].get_or_insert(word);
            }
        }
    }
    let (mut words, mut end) = (Vec::new(), token.len());
    while end > 0 {
        let word = last_words[end]?;
        words.push(word);
        end -= word.len();
    }
    Some(words)
}
