//! What plays when there is neither a headset nor a display: a few seconds of the game, and a picture of their end.

use std::path::PathBuf;

use super::headless;
use crate::builder::Builder;
use crate::options::{Options, Viewpoint};
use crate::session::{Script, Session};

const SCRIPT: &str = include_str!("../../data/tour.json");
const PICTURE: &str = "echoform-tour.png";

pub(super) fn play(options: &Options, builder: &Builder) -> anyhow::Result<()> {
    let picture = options.screenshot.clone().unwrap_or_else(|| PathBuf::from(PICTURE));
    let view = options.view.or(Some(Viewpoint::Third));
    let options = Options { screenshot: Some(picture.clone()), view, ..options.clone() };
    let mut session = Session::new(&options, &builder.plugs)?;
    if options.script.is_none() && options.motion.is_none() {
        session.run_script(Script::parse(SCRIPT)?);
    }
    headless::play(session, &options, builder)?;
    tracing::info!("The tour's last frame is {}", std::path::absolute(&picture).unwrap_or(picture).display());
    Ok(())
}
