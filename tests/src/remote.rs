//! Scripts the head and controllers of Monado's remote driver.

use std::io::{Read, Write};
use std::net::TcpStream;

use echoform_assets::Rigid;
use glam::{Quat, Vec3};

const PACKET_BYTES: usize = 376;

/// One of the driver's controllers, which are Valve Index ones.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RemoteController {
    /// Serves as both the grip and the aim.
    pub pose: Rigid,
    pub trigger: f32,
    pub squeeze: f32,
    pub stick: [f32; 2],
    pub pad_force: f32,
    pub system: bool,
    pub a: bool,
    pub b: bool,
    pub stick_click: bool,
}

/// A connection to the driver. Change the fields, then [`Remote::send`].
pub struct Remote {
    socket: TcpStream,
    /// In the room.
    pub head: Rigid,
    /// Left, then right.
    pub controllers: [RemoteController; 2],
}

impl Remote {
    /// Connects from inside `tests/with-monado`, and stands with the hands held forward at the waist.
    pub fn connect() -> Remote {
        let mut socket = TcpStream::connect("127.0.0.1:4242").expect("Monado's remote driver listens");
        socket.read_exact(&mut [0; 2 * PACKET_BYTES]).expect("the driver sends its first and its latest state");
        socket.set_nodelay(true).expect("a connected socket");
        let at = |x, y, z| Rigid::new(Vec3::new(x, y, z), Quat::IDENTITY);
        let controllers = [-0.25, 0.25].map(|x| RemoteController { pose: at(x, 1.15, -0.3), ..Default::default() });
        let mut remote = Remote { socket, head: at(0.0, 1.65, 0.0), controllers };
        remote.send();
        remote
    }

    /// Sends the whole state.
    pub fn send(&mut self) {
        let numbers =
            |packet: &mut Vec<u8>, values: &[f32]| packet.extend(values.iter().flat_map(|it| it.to_le_bytes()));
        let pose = |packet: &mut Vec<u8>, pose: &Rigid| {
            numbers(packet, &pose.rotation.to_array());
            numbers(packet, &pose.position.to_array());
        };
        let mut packet = b"mndrmt3\0".to_vec();
        packet.resize(104, 0);
        pose(&mut packet, &self.head);
        packet.resize(136, 0);
        for it in &self.controllers {
            pose(&mut packet, &it.pose);
            // Linear and angular velocity, and five finger curls.
            numbers(&mut packet, &[0.0; 11]);
            numbers(
                &mut packet,
                &[it.trigger, it.squeeze, it.squeeze, it.stick[0], it.stick[1], it.pad_force, 0.0, 0.0],
            );
            // Whether the hand is tracked and the controller is on, then a click and a touch for each button.
            packet.extend([0, 1]);
            let buttons = [it.system, it.a, it.b, it.trigger > 0.9, it.stick_click];
            packet.extend(buttons.into_iter().flat_map(|down| [u8::from(down); 2]));
            packet.extend([0; 4]);
        }
        assert_eq!(packet.len(), PACKET_BYTES);
        self.socket.write_all(&packet).expect("Monado is running");
    }
}
