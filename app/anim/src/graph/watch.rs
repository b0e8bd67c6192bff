//! Reloading a graph when its files change.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, SystemTime};

use echoform_assets::{Error, Result};

use super::Graph;

const INTERVAL: Duration = Duration::from_millis(150);

/// Watches a graph's file and those that it names, and loads it again on a thread of its own when one changes.
#[derive(Debug)]
pub struct GraphWatcher {
    loaded: Receiver<Result<Graph>>,
    /// Dropping this ends the thread.
    _alive: Sender<()>,
}

impl GraphWatcher {
    /// Starts watching. `graph` is what [`Graph::load`] last made of `path`.
    pub fn new(path: impl Into<PathBuf>, graph: &Graph) -> GraphWatcher {
        let path = path.into();
        let mut files: Vec<PathBuf> = std::iter::once(&path).chain(graph.files()).cloned().collect();
        let mut read = stamps(&files);
        let ((sender, loaded), (alive, dropped)) = (mpsc::channel(), mpsc::channel());
        let failures = sender.clone();
        let watch = move || {
            let mut seen = read.clone();
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // An editor's save has several steps, so wait until two looks agree.
                let before = std::mem::replace(&mut seen, stamps(&files));
                if seen != before || seen == read {
                    continue;
                }
                let known = files.len();
                let graph = Graph::load_noting(&path, &mut files);
                seen.extend(stamps(&files[known..]));
                read.clone_from(&seen);
                if sender.send(graph).is_err() {
                    return;
                }
            }
        };
        if let Err(cause) = std::thread::Builder::new().name("graph-watcher".into()).spawn(watch) {
            // The receiver is still in hand, so this cannot fail.
            let _ = failures.send(Err(Error::new(format!("cannot watch the graph for changes: {cause}"))));
        }
        GraphWatcher { loaded, _alive: alive }
    }

    /// The outcome of the latest change since the last call. It never blocks. On an error, keep the old graph and show
    /// the message. With a new graph, resolve ids again and start each character's state afresh.
    pub fn poll(&mut self) -> Option<Result<Graph>> {
        self.loaded.try_iter().last()
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |file: &PathBuf| std::fs::metadata(file).and_then(|about| Ok((about.modified()?, about.len()))).ok();
    files.iter().map(stamp).collect()
}
