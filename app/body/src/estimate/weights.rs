//! Where the network's weights come from: the program itself, or a file that the settings name.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use echoform_assets::{Error, limits};
use serde::{Deserialize, Serialize};

use super::network::Network;

/// The trainer's files are under 1 MB.
const LARGEST_BYTES: u64 = 16 << 20;

static BUILT_IN: LazyLock<Arc<Network>> = LazyLock::new(|| {
    Arc::new(Network::parse(include_bytes!("../../data/estimator.bin")).expect("the built-in weights are valid"))
});

/// They are unpacked when the settings are made, so that no step allocates. In JSON they are the file's path.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<PathBuf>", into = "Option<PathBuf>")]
pub(super) struct Weights {
    path: Option<PathBuf>,
    pub(super) network: Arc<Network>,
}

impl Weights {
    pub(super) fn is_built_in(&self) -> bool {
        self.path.is_none()
    }
}

impl Default for Weights {
    fn default() -> Weights {
        Weights { path: None, network: BUILT_IN.clone() }
    }
}

impl TryFrom<Option<PathBuf>> for Weights {
    type Error = Error;

    fn try_from(path: Option<PathBuf>) -> Result<Weights, Error> {
        let Some(path) = path else { return Ok(Weights::default()) };
        let network = Network::parse(&limits::read_file(&path, LARGEST_BYTES)?);
        let network = network.map_err(|cause| Error::new(cause).in_file(&path))?;
        Ok(Weights { path: Some(path), network: Arc::new(network) })
    }
}

impl From<Weights> for Option<PathBuf> {
    fn from(weights: Weights) -> Option<PathBuf> {
        weights.path
    }
}

impl std::fmt::Debug for Weights {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(out)
    }
}
