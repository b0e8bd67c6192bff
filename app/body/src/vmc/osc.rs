//! Packets to messages and back, within bounds.

use rosc::{OscBundle, OscMessage, OscPacket, OscType};

/// What fits an Ethernet frame, so that no packet is split.
const MAX_PACKET_BYTES: usize = 1472;
const BUNDLE: &[u8] = b"#bundle\0";
/// The tag and the time.
const BUNDLE_HEAD_BYTES: usize = 16;
/// VirtualMotionCapture nests one bundle in another.
const MAX_DEPTH: usize = 4;
/// Every message that we read is far shorter. This bounds its names, and the arrays nested in it.
const MAX_MESSAGE_BYTES: usize = 256;

pub(super) fn message(address: &str, args: impl IntoIterator<Item = OscType>) -> OscPacket {
    OscPacket::Message(OscMessage { addr: address.to_owned(), args: args.into_iter().collect() })
}

/// The messages in order, in as few bundles as hold them.
pub(super) fn pack(messages: Vec<OscPacket>) -> Vec<Vec<u8>> {
    let encode = |packet: &OscPacket| rosc::encoder::encode(packet).unwrap_or_default();
    let mut bundles: Vec<(usize, Vec<OscPacket>)> = Vec::new();
    for message in messages {
        let bytes = 4 + encode(&message).len();
        match bundles.last_mut().filter(|(used, _)| used + bytes <= MAX_PACKET_BYTES) {
            Some((used, content)) => {
                *used += bytes;
                content.push(message);
            }
            None => bundles.push((BUNDLE_HEAD_BYTES + bytes, vec![message])),
        }
    }
    let at_once = (0, 1).into();
    bundles
        .into_iter()
        .map(|(_, content)| encode(&OscPacket::Bundle(OscBundle { timetag: at_once, content })))
        .collect()
}

/// Adds each message's bytes to `messages`, or fails if the packet is not OSC. `rosc` would follow bundles to any
/// depth, and end one silently at its first bad message.
pub(super) fn split<'a>(packet: &'a [u8], depth: usize, messages: &mut Vec<&'a [u8]>) -> Option<()> {
    if packet.starts_with(b"/") {
        messages.push(packet);
        return Some(());
    }
    let mut rest = packet.get(BUNDLE_HEAD_BYTES..).filter(|_| packet.starts_with(BUNDLE) && depth < MAX_DEPTH)?;
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk()?;
        let element;
        (element, rest) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        split(element, depth + 1, messages)?;
    }
    Some(())
}

pub(super) fn address(message: &[u8]) -> &[u8] {
    message.split(|&byte| byte == 0).next().unwrap_or_default()
}

pub(super) fn arguments(message: &[u8]) -> Option<Vec<OscType>> {
    match rosc::decoder::decode_udp(Some(message).filter(|message| message.len() <= MAX_MESSAGE_BYTES)?) {
        Ok((_, OscPacket::Message(message))) => Some(message.args),
        _ => None,
    }
}

/// The first arguments, if they are finite numbers. A script's `0` arrives as an integer, and its `0.5` may as a double.
pub(super) fn numbers<const COUNT: usize>(args: &[OscType]) -> Option<[f32; COUNT]> {
    let numbers = args.first_chunk::<COUNT>()?.each_ref().map(|arg| match *arg {
        OscType::Float(number) => number,
        OscType::Double(number) => number as f32,
        OscType::Int(number) => number as f32,
        _ => f32::NAN,
    });
    numbers.iter().all(|number| number.is_finite()).then_some(numbers)
}
