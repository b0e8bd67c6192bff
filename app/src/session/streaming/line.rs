//! One socket, opened by a flag for the whole run or by a setting while that is on.

use std::net::SocketAddr;

use echoform_assets::{Error, Result};

use super::address;
use crate::files::settings::Link;

/// What the menu is told of a [`Line`].
#[derive(Clone, Copy)]
pub(crate) struct Standing<'a> {
    /// Where it listens or sends, while it does.
    pub address: Option<SocketAddr>,
    pub usual_port: u16,
    pub is_by_flag: bool,
    /// Why it is not open though its setting is on.
    pub problem: Option<&'a Error>,
}

pub(super) struct Line<T> {
    pub end: Option<(T, SocketAddr)>,
    open: fn(SocketAddr) -> Result<T>,
    usual_port: u16,
    /// The setting that has been acted on, unless a flag overrules it.
    followed: Option<Link>,
    problem: Option<Error>,
}

impl<T> Line<T> {
    /// Closed, until its setting differs from `followed`.
    pub fn new(open: fn(SocketAddr) -> Result<T>, usual_port: u16, followed: Link) -> Line<T> {
        Line { end: None, open, usual_port, followed: Some(followed), problem: None }
    }

    pub fn obey_flag(&mut self, flag: &str, text: Option<&str>) -> Result<()> {
        let Some(text) = text else { return Ok(()) };
        let end = address::resolve(text, self.usual_port).and_then(|address| Ok(((self.open)(address)?, address)));
        (self.end, self.followed) = (Some(end.map_err(|error| error.at(flag))?), None);
        Ok(())
    }

    /// Opens or closes if the setting has changed. A failure is returned once.
    pub fn follow(&mut self, link: &Link) -> Result<()> {
        let Some(followed) = self.followed.as_mut().filter(|followed| *followed != link) else { return Ok(()) };
        followed.clone_from(link);
        (self.end, self.problem) = (None, None);
        if link.on {
            let end = address::parse(&link.address, self.usual_port).and_then(|at| Ok(((self.open)(at)?, at)));
            self.end = Some(end.inspect_err(|error| self.problem = Some(error.clone()))?);
        }
        Ok(())
    }

    pub fn standing(&self) -> Standing<'_> {
        Standing {
            address: self.end.as_ref().map(|&(_, address)| address),
            usual_port: self.usual_port,
            is_by_flag: self.followed.is_none(),
            problem: self.problem.as_ref(),
        }
    }
}
