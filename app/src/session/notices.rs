//! Short messages to the player, which also go to the log.

use std::fmt::Display;

const SHOWN_S: f64 = 4.0;
const PROBLEM_SHOWN_S: f64 = 10.0;
const MOST_SHOWN: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Notice {
    pub text: String,
    pub is_problem: bool,
    until_s: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Notices {
    shown: Vec<Notice>,
    now_s: f64,
}

impl Notices {
    pub fn say(&mut self, text: impl Display) {
        tracing::info!("{text}");
        self.show(Notice { text: text.to_string(), is_problem: false, until_s: self.now_s + SHOWN_S });
    }

    pub fn problem(&mut self, text: impl Display) {
        tracing::warn!("{text}");
        self.show(Notice { text: text.to_string(), is_problem: true, until_s: self.now_s + PROBLEM_SHOWN_S });
    }

    fn show(&mut self, notice: Notice) {
        self.shown.retain(|shown| shown.text != notice.text);
        if self.shown.len() == MOST_SHOWN {
            self.shown.remove(0);
        }
        self.shown.push(notice);
    }

    pub fn expire(&mut self, now_s: f64) {
        self.now_s = now_s;
        self.shown.retain(|notice| notice.until_s > now_s);
    }

    pub fn dismiss_newest(&mut self) {
        self.shown.pop();
    }

    /// Oldest first.
    pub fn shown(&self) -> &[Notice] {
        &self.shown
    }
}
