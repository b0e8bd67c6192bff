//! Reads VMC packets on a thread of its own, so that no number of them can hold up a frame.

use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use echoform_assets::{Error, Result};
use echoform_body::RawRemote;
use echoform_body::vmc::{Receiver, Reception};

/// How often a silent socket is looked away from, to notice the silence or a request to stop.
const WAKE: Duration = Duration::from_millis(20);
const LARGEST_DATAGRAM_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
pub(super) struct News {
    pub remote: Option<RawRemote>,
    pub reception: Reception,
    /// Whether there has ever been a sender.
    pub has_heard: bool,
}

#[derive(Default)]
struct Shared {
    news: Mutex<News>,
    stops: AtomicBool,
}

pub(super) struct Listener {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
    /// As of the last [`Listener::poll`].
    pub news: News,
}

impl Listener {
    pub fn open(address: SocketAddr) -> Result<Listener> {
        let socket = UdpSocket::bind(address).map_err(|error| {
            let cause = match error.kind() {
                ErrorKind::AddrInUse => "another program has that port; close it, or choose another".to_owned(),
                ErrorKind::AddrNotAvailable => "that is not this machine's address; 0.0.0.0 is all of them".to_owned(),
                _ => error.to_string(),
            };
            Error::new(format!("cannot listen on {address}: {cause}"))
        })?;
        socket.set_read_timeout(Some(WAKE))?;
        let shared = Arc::new(Shared::default());
        let theirs = shared.clone();
        let thread = std::thread::Builder::new().name("vmc in".into()).spawn(move || listen(&socket, &theirs))?;
        Ok(Listener { shared, thread: Some(thread), news: News::default() })
    }

    /// It never waits: if the thread is writing just now, the last news holds for another frame.
    pub fn poll(&mut self) -> Option<&RawRemote> {
        if let Ok(news) = self.shared.news.try_lock() {
            self.news = *news;
        }
        self.news.remote.as_ref()
    }
}

impl Drop for Listener {
    /// The port is free when this returns.
    fn drop(&mut self) {
        self.shared.stops.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn listen(socket: &UdpSocket, shared: &Shared) {
    let (mut receiver, mut packet, started) = (Receiver::default(), vec![0; LARGEST_DATAGRAM_BYTES], Instant::now());
    let (mut told, mut has_heard) = (started, false);
    while !shared.stops.load(Ordering::Relaxed) {
        let arrived = socket.recv_from(&mut packet);
        let now_s = started.elapsed().as_secs_f64();
        let is_news = match arrived {
            Ok((length, from)) => receiver.receive(from, &packet[..length], now_s),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => false,
            // A network that has gone down fails at once, again and again.
            Err(_) => {
                std::thread::sleep(WAKE);
                false
            }
        };
        if is_news || told.elapsed() >= WAKE {
            let reception = receiver.reception(now_s);
            has_heard |= reception.sender.is_some();
            let latest = News { remote: receiver.latest(now_s), reception, has_heard };
            shared.news.lock().into_iter().for_each(|mut news| *news = latest);
            told = Instant::now();
        }
    }
}
