//! Everything that the layer remembers about its one instance.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use ash::vk::{self, Handle as _};
use echoform_assets::{Rigid, Side, Take, read_motion, text};
use openxr::sys::{self, Handle};

use crate::performer::{Performer, meta_rest_pose};
use crate::{CALLS_FILE, FOLDER_VARIABLE, MISUSE, Recentre, SITUATION_FILE, Situation};

/// What a space stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Spot {
    Reference(sys::ReferenceSpaceType),
    Grip(Side),
    Tracker(String),
    Gaze,
}

/// An event that waits to be polled.
pub enum Event {
    State(sys::SessionState),
    Recentre(sys::ReferenceSpaceType, Recentre),
    Presence(bool),
    RefreshRate { hz: f32 },
    Passthrough(sys::PassthroughStateChangedFlagsFB),
}

/// The program's own device.
#[derive(Clone, Copy)]
pub struct Binding {
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue_family: u32,
}

impl Binding {
    pub fn new(given: &sys::GraphicsBindingVulkanKHR) -> Binding {
        Binding {
            instance: vk::Instance::from_raw(given.instance as u64),
            physical_device: vk::PhysicalDevice::from_raw(given.physical_device as u64),
            device: vk::Device::from_raw(given.device as u64),
            queue_family: given.queue_family_index,
        }
    }
}

#[derive(Default)]
pub struct Camera {
    pub binding: Option<Binding>,
    pub size: vk::Extent3D,
    pub acquired: usize,
}

pub struct Layer {
    pub folder: PathBuf,
    log: File,
    motion: Option<Take>,
    pub situation: Situation,
    /// The layer's own extensions that the program enabled.
    pub extensions: Vec<String>,
    pub session: sys::Session,
    /// The state that Monado's session is in.
    pub real_state: sys::SessionState,
    /// The state that the program has been told of, or soon will be.
    pub shown_state: sys::SessionState,
    /// The program has begun its session and not ended it.
    pub running: bool,
    pub events: VecDeque<Event>,
    pub newest_time: sys::Time,
    /// How far the clock that the program sees has been held back.
    pub lag_ns: i64,
    pub skeleton_changes: u32,
    pub body_joint_count: usize,
    /// The inputs suggested for each pose action.
    pub pose_inputs: HashMap<u64, String>,
    pub spots: HashMap<u64, Spot>,
    pub hand_sides: HashMap<u64, Side>,
    /// What the face tracker listens to, while there is one.
    pub face_source: Option<sys::FaceTrackingDataSource2FB>,
    /// Whether the passthrough feature and its layer exist and run.
    pub passthrough_runs: [bool; 2],
    pub camera: Camera,
}

static LAYER: Mutex<Option<Layer>> = Mutex::new(None);

pub fn with<T>(job: impl FnOnce(&mut Layer) -> T) -> T {
    job(LAYER.lock().expect("no hook has panicked").as_mut().expect("an instance exists"))
}

/// Starts afresh, for a new instance.
pub fn start(extensions: Vec<String>) {
    let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE).expect("the test names the layer's folder"));
    let log = File::options().create(true).append(true).open(folder.join(CALLS_FILE)).expect("a writable folder");
    let mut layer = Layer {
        folder,
        log,
        motion: None,
        situation: Situation::default(),
        extensions,
        session: sys::Session::NULL,
        real_state: sys::SessionState::UNKNOWN,
        shown_state: sys::SessionState::UNKNOWN,
        running: false,
        events: VecDeque::new(),
        newest_time: sys::Time::from_nanos(1),
        lag_ns: 0,
        skeleton_changes: 0,
        body_joint_count: 0,
        pose_inputs: HashMap::new(),
        spots: HashMap::new(),
        hand_sides: HashMap::new(),
        face_source: None,
        passthrough_runs: [false; 2],
        camera: Camera::default(),
    };
    layer.refresh();
    *LAYER.lock().expect("no hook has panicked") = Some(layer);
}

impl Layer {
    /// Reads the situation again, and returns the one before.
    pub fn refresh(&mut self) -> Situation {
        let new: Situation = text::read_json(&self.folder.join(SITUATION_FILE)).expect("a valid situation");
        let old = std::mem::replace(&mut self.situation, new);
        if old.motion != self.situation.motion {
            let read = |path: &PathBuf| read_motion(path, None).expect("a valid motion file");
            self.motion = self.situation.motion.as_ref().map(read);
        }
        if old.growth != self.situation.growth || old.skeleton != self.situation.skeleton {
            self.skeleton_changes += 1;
        }
        old
    }

    pub fn log(&mut self, line: impl std::fmt::Display) {
        self.log.write_all(format!("{line}\n").as_bytes()).expect("a writable log");
    }

    /// Logs a broken rule, and gives the code that a runtime would answer with.
    pub fn misuse(&mut self, what: &str, code: sys::Result) -> sys::Result {
        self.log(format_args!("{MISUSE} {what}"));
        code
    }

    pub fn has(&self, extension: &str) -> bool {
        self.extensions.iter().any(|name| name == extension)
    }

    pub fn has_focus(&self) -> bool {
        self.shown_state == sys::SessionState::FOCUSED
    }

    /// The recentred reference spaces, relative to Monado's.
    pub fn space_from_room(&self) -> Rigid {
        self.situation.recentres.iter().fold(Rigid::IDENTITY, |so_far, recentre| so_far * recentre.origin).inverse()
    }

    /// The performer at `time`, in the recentred space.
    pub fn performer(&self, time: sys::Time) -> Option<Performer> {
        let motion = self.motion.as_ref()?;
        let looped_s = (time.as_nanos() as f64 * 1e-9) % motion.duration_s().max(1e-3);
        let mut pose = motion.sample(looped_s).pose;
        pose.hips_m.y *= 1.0 + self.situation.growth;
        let proportions = self.t_pose()?.proportions;
        Some(Performer { joints: pose.transformed(self.space_from_room()).joints(&proportions), proportions })
    }

    pub fn t_pose(&self) -> Option<Performer> {
        let proportions = self.motion.as_ref()?.proportions.scaled(1.0 + self.situation.growth);
        Some(Performer { joints: meta_rest_pose(&proportions).joints(&proportions), proportions })
    }
}
