//! Encodes and sends on a thread of its own, always the newest frame that it has.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use echoform_assets::{Error, Result};
use echoform_body::vmc::{Expressions, Performance};

/// When frames are further apart than this the last is sent again, which makes 60 a second at least.
const LONGEST_GAP: Duration = Duration::from_millis(14);
/// A run with no clock makes thousands of frames a second, which no receiver wants.
const SHORTEST_GAP: Duration = Duration::from_millis(2);
const QUEUE: usize = 8;

/// What the packets are to say, and in which protocol.
#[derive(Clone, Copy)]
pub(super) enum Message {
    Vmc(Performance, Expressions),
    VrChat(Performance),
}

/// Dropping it ends the thread.
pub(super) struct Sender {
    queue: SyncSender<Message>,
    fails: Arc<AtomicBool>,
}

impl Sender {
    pub fn open(to: SocketAddr) -> Result<Sender> {
        let from: IpAddr = match to.ip() {
            host if host.is_unspecified() => {
                return Err(Error::new(format!("cannot send to {to}: give the address of the receiver's machine")));
            }
            IpAddr::V4(host) if host.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            host if host.is_loopback() => host,
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((from, 0)).map_err(|error| Error::new(format!("cannot send to {to}: {error}")))?;
        let ((queue, messages), fails) = (sync_channel(QUEUE), Arc::new(AtomicBool::new(false)));
        let theirs = fails.clone();
        std::thread::Builder::new().name("osc out".into()).spawn(move || send(&socket, to, &messages, &theirs))?;
        Ok(Sender { queue, fails })
    }

    /// It neither waits nor allocates. A frame that finds the queue full is left out.
    pub fn push(&self, message: Message) {
        let _ = self.queue.try_send(message);
    }

    /// Whether the system refused the last packets, as it does with no network. Whether they arrive, UDP cannot tell.
    pub fn fails(&self) -> bool {
        self.fails.load(Ordering::Relaxed)
    }
}

fn send(socket: &UdpSocket, to: SocketAddr, messages: &Receiver<Message>, fails: &AtomicBool) {
    let Ok(mut message) = messages.recv() else { return };
    loop {
        message = messages.try_iter().last().unwrap_or(message);
        let packets = match message {
            Message::Vmc(performance, expressions) => performance.vmc_packets(expressions),
            Message::VrChat(performance) => performance.vrchat_packets(),
        };
        fails.store(packets.iter().any(|packet| socket.send_to(packet, to).is_err()), Ordering::Relaxed);
        std::thread::sleep(SHORTEST_GAP);
        match messages.recv_timeout(LONGEST_GAP - SHORTEST_GAP) {
            Ok(newer) => message = newer,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
