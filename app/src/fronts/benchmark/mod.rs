//! Measures frames of one fixed scene: from the command line with no display, or from the menu on whatever is in use.

mod interlude;
mod report;
#[cfg(test)]
mod tests;
mod workload;

pub(crate) use interlude::Interlude;
pub(crate) use report::Report;
pub(crate) use workload::Workload;
