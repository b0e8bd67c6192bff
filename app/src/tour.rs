//! What plays when there is neither a headset nor a display: a few seconds of the game, and a picture of their end.

use std::path::PathBuf;

use crate::app::App;
use crate::cli::{PlayArgs, View};
use crate::headless;
use crate::script::Script;

const SCRIPT: &str = include_str!("../data/tour.json");
const PICTURE: &str = "echoform-tour.png";

pub(crate) fn play(mut app: App, args: &PlayArgs) -> anyhow::Result<()> {
    if args.script.is_none() && args.motion.is_none() {
        app.run_script(Script::parse(SCRIPT)?);
    }
    let picture = args.screenshot.clone().unwrap_or_else(|| PathBuf::from(PICTURE));
    let args = PlayArgs { screenshot: Some(picture.clone()), view: args.view.or(Some(View::Third)), ..args.clone() };
    headless::play(app, &args)?;
    tracing::info!("The tour's last frame is {}", std::path::absolute(&picture).unwrap_or(picture).display());
    Ok(())
}
