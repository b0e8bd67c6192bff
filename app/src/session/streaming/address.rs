//! Addresses as people type them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use echoform_assets::{Error, Result};

/// `PORT`, `ADDRESS` or `ADDRESS:PORT`, all in numbers. Without an address it is this machine's loopback.
pub(crate) fn parse(text: &str, usual_port: u16) -> Result<SocketAddr> {
    let text = text.trim();
    let port = if text.is_empty() { Some(usual_port) } else { text.parse().ok() };
    let address = (port.map(|port| (Ipv4Addr::LOCALHOST, port).into()))
        .or_else(|| text.parse().ok().map(|host: IpAddr| (host, usual_port).into()))
        .or_else(|| text.parse().ok());
    address.filter(|address: &SocketAddr| address.port() != 0).ok_or_else(|| {
        Error::new(format!("`{text}` is not an address and a port from 1 to 65535, such as 127.0.0.1:{usual_port}"))
    })
}

/// The same, or with a host's name. Looking that up can take seconds, so it is not for a frame's thread.
pub(super) fn resolve(text: &str, usual_port: u16) -> Result<SocketAddr> {
    let is_name = |host: &str| host.contains(|letter: char| letter.is_ascii_alphabetic());
    let named = match text.rsplit_once(':') {
        Some((host, port)) => port.parse().ok().filter(|&port: &u16| port != 0).map(|port| (host, port)),
        None => Some((text, usual_port)),
    };
    match (parse(text, usual_port), named.filter(|(host, _)| is_name(host))) {
        (Err(_), Some((host, port))) => {
            // Most receivers listen on IPv4 alone, while `localhost` may give IPv6 first.
            let found = (host, port).to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
            found.ok_or_else(|| Error::new(format!("no host called `{host}` was found")))
        }
        (parsed, _) => parsed,
    }
}

/// Whether a socket that listens at one address surely gets what this machine sends to another.
pub(super) fn hears(listening: SocketAddr, to: SocketAddr) -> bool {
    let hears_loopback = listening.ip().is_unspecified() && listening.is_ipv4() == to.is_ipv4();
    listening == to || hears_loopback && to.ip().is_loopback() && listening.port() == to.port()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listener_hears_its_own_address_and_from_any_address_the_loopback() {
        let heard = |listening: &str, to: &str| hears(parse(listening, 9).unwrap(), parse(to, 9).unwrap());
        assert!(heard("", ""));
        assert!(heard("0.0.0.0", ""));
        assert!(!heard("0.0.0.0", "10"));
        assert!(!heard("", "127.0.0.2"));
    }

    #[test]
    fn what_is_left_out_is_loopback_and_the_usual_port() {
        for (text, wanted) in [
            ("", "127.0.0.1:39539"),
            (" 4000", "127.0.0.1:4000"),
            ("127.0.0.2", "127.0.0.2:39539"),
            ("[::1]:9", "[::1]:9"),
            ("localhost:9", "127.0.0.1:9"),
            ("localhost", "127.0.0.1:39539"),
        ] {
            assert_eq!(resolve(text, 39539).unwrap().to_string(), wanted);
        }
        for text in ["0", "70000", "127.0.0", "127.0.0.1:", "127.0.0.256:9", "localhost:0"] {
            assert!(resolve(text, 39539).unwrap_err().to_string().contains("is not an address"), "{text}");
        }
    }
}
