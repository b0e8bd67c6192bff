//! What went wrong, and what a person can do about it.

use openxr::sys;

/// This crate's result.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. It displays as one line: the cause, then the fix if one is known.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}{}{}", if fix.is_some() { ": " } else { "" }, fix.unwrap_or(""))]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    fix: Option<&'static str>,
}

/// The failures that callers treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No OpenXR loader library could be opened.
    NoLoader,
    /// No runtime is installed, active and running.
    NoRuntime,
    /// The runtime sees no headset.
    NoHeadset,
    /// The runtime or the GPU lacks something essential.
    Unsupported,
    /// The session was lost, as when a cable is pulled. Drop everything, and connect again if you like.
    Lost,
    /// Any other call failed.
    Failed,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Error {
        Error { kind, cause: cause.into(), fix: None }
    }

    pub(crate) fn with_fix(self, fix: &'static str) -> Error {
        Error { fix: Some(fix), ..self }
    }

    /// Which kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What happened.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it.
    pub fn fix(&self) -> Option<&'static str> {
        self.fix
    }
}

/// Names the call that an OpenXR result came from.
pub(crate) trait During<T> {
    fn during(self, call: &str) -> Result<T>;
}

impl<T> During<T> for openxr::Result<T> {
    fn during(self, call: &str) -> Result<T> {
        self.map_err(|code| {
            let (kind, meaning) = match code {
                sys::Result::ERROR_SESSION_LOST => (ErrorKind::Lost, "the headset was disconnected: "),
                // SteamVR's and Air Link's clocks are known to go wrong now and then, and a new session mends that.
                sys::Result::ERROR_TIME_INVALID => (ErrorKind::Lost, "the runtime's clock went wrong: "),
                sys::Result::ERROR_INSTANCE_LOST => (ErrorKind::NoRuntime, "the OpenXR runtime has stopped: "),
                _ => (ErrorKind::Failed, "OpenXR: "),
            };
            Error::new(kind, format!("{meaning}{call} failed with XR_{code:?}"))
        })
    }
}
