//! Decides which packets are listened to, and counts the rest.

use std::net::SocketAddr;

use super::heard::{Heard, STALE_S, Said};
use super::osc;
use crate::RawRemote;

/// A sender that has been silent this long gives way to another.
const PATIENCE_S: f64 = 2.0 * STALE_S;
/// What is read in a second. A body and 66 expressions 250 times a second come to 1.9 MB.
const MAX_BYTES_PER_S: f64 = 4e6;
/// What may be read at once after a lull, which is more than the largest packet.
const MAX_BURST_BYTES: f64 = 4e5;
/// The work of any packet, as so many bytes more.
const PACKET_BYTES: f64 = 32.0;
/// A sender's clock that goes back by less than this has been overtaken. By more, it has started again.
const OVERTAKEN_S: f32 = 0.25;

/// How the packets have fared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reception {
    /// Whom it keeps to, while they send.
    pub sender: Option<SocketAddr>,
    /// How many poses or faces they sent in the last whole second.
    pub rate_hz: u32,
    /// Packets that were not OSC, or had a message with wrong arguments.
    pub bad: u64,
    /// Packets that were from someone else, overtaken, or over the rate.
    pub ignored: u64,
}

/// Reads VMC packets from one sender at a time. Its memory is fixed, whatever they hold.
#[derive(Clone, Debug, Default)]
pub struct Receiver {
    reception: Reception,
    heard: Heard,
    heard_s: f64,
    senders_time_s: Option<f32>,
    /// What has been read beyond the steady rate, and when.
    burst: (f64, f64),
    /// When the present second began, and how many hips and how many faces it has had.
    tally: (f64, [u32; 2]),
}

impl Receiver {
    /// Takes a packet that arrived at `now_s`, on any clock that does not run backwards. Returns whether it was used.
    pub fn receive(&mut self, from: SocketAddr, packet: &[u8], now_s: f64) -> bool {
        let is_taken = self.reception(now_s).sender.is_some_and(|sender| sender != from);
        if is_taken || !self.afford(packet.len(), now_s) {
            self.reception.ignored += 1;
            return false;
        }
        let mut messages = Vec::new();
        if osc::split(packet, 0, &mut messages).is_none() {
            self.reception.bad += 1;
            return false;
        }
        let read: Vec<_> = messages.into_iter().filter_map(Said::read).collect();
        self.reception.bad += u64::from(read.iter().any(Option::is_none));
        // A clock alone is not worth shutting others out for.
        if self.reception(now_s).sender.is_none() {
            if read.iter().flatten().all(|said| matches!(said, Said::Time(_))) {
                return false;
            }
            let reception = Reception { sender: Some(from), rate_hz: 0, ..self.reception };
            *self = Receiver { reception, burst: self.burst, tally: (now_s, [0; 2]), ..Receiver::default() };
        }
        if let Some(&Said::Time(time_s)) = read.iter().flatten().find(|said| matches!(said, Said::Time(_))) {
            if self.senders_time_s.is_some_and(|last_s| time_s < last_s && last_s - time_s < OVERTAKEN_S) {
                self.reception.ignored += 1;
                return false;
            }
            self.senders_time_s = Some(time_s);
        }
        for said in read.into_iter().flatten() {
            self.count(&said, now_s);
            self.heard.note(said, now_s);
            self.heard_s = now_s;
        }
        true
    }

    /// The body and the face as they were last sent, less whatever has not been for half a second.
    pub fn latest(&self, now_s: f64) -> Option<RawRemote> {
        self.heard.latest(now_s)
    }

    /// How the packets have fared until now.
    pub fn reception(&self, now_s: f64) -> Reception {
        match now_s - self.heard_s < PATIENCE_S {
            true => self.reception,
            false => Reception { sender: None, rate_hz: 0, ..self.reception },
        }
    }

    fn afford(&mut self, bytes: usize, now_s: f64) -> bool {
        let (burst_bytes, at_s) = self.burst;
        let burst_bytes = (burst_bytes - (now_s - at_s) * MAX_BYTES_PER_S).max(0.0) + bytes as f64 + PACKET_BYTES;
        if burst_bytes <= MAX_BURST_BYTES {
            self.burst = (burst_bytes, now_s);
        }
        burst_bytes <= MAX_BURST_BYTES
    }

    /// The protocol has no frames, so the hips and `Apply` stand for them.
    fn count(&mut self, said: &Said, now_s: f64) {
        let (since_s, [hips, faces]) = &mut self.tally;
        if now_s - *since_s >= 1.0 {
            self.reception.rate_hz = (f64::from(*hips.max(faces)) / (now_s - *since_s)).round() as u32;
            (*since_s, *hips, *faces) = (now_s, 0, 0);
        }
        *hips += u32::from(matches!(said, Said::Bone(name, _) if name.eq_ignore_ascii_case("Hips")));
        *faces += u32::from(matches!(said, Said::Apply));
    }
}
