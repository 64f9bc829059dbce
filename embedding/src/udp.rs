//! A transport over plain UDP. It is neither encrypted nor authenticated.

use std::io::{self, ErrorKind::*};
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};

use tickwright_core::{Error, ErrorKind, Result};
use tickwright_net::{Peer, Transport};

/// A peer's number is its IPv4 address and port, so nothing has to be kept for it.
pub struct Udp {
    socket: UdpSocket,
    /// It holds any datagram, since one that was cut short would count as altered.
    buffer: Vec<u8>,
}

impl Udp {
    /// A server's end.
    pub fn listen(address: SocketAddrV4) -> Result<Self> {
        let socket = UdpSocket::bind(address).map_err(failure)?;
        socket.set_nonblocking(true).map_err(failure)?;
        Ok(Self { socket, buffer: vec![0; 1 << 16] })
    }

    /// A client's end, which hears only from its server.
    pub fn connect(server: SocketAddr) -> Result<Self> {
        let udp = Self::listen(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0))?;
        udp.socket.connect(server).map_err(failure)?;
        Ok(udp)
    }

    /// Where a client on this machine finds it.
    pub fn address(&self) -> Result<SocketAddr> {
        let mut address = self.socket.local_addr().map_err(failure)?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Ok(address)
    }
}

impl Transport for Udp {
    fn datagram_size(&self) -> usize {
        1200
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        // What cannot be sent is as good as lost, and the link makes up for that.
        _ = match to {
            Peer::SERVER => self.socket.send(datagram),
            Peer(number) => {
                let ip = Ipv4Addr::from_bits((number >> 16) as u32);
                self.socket.send_to(datagram, (ip, number as u16))
            }
        };
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        match self.socket.recv_from(&mut self.buffer) {
            Ok((length, SocketAddr::V4(from))) => {
                let peer = Peer(u64::from(from.ip().to_bits()) << 16 | u64::from(from.port()));
                Ok(Some((peer, self.buffer[..length].to_vec())))
            }
            Ok((_, SocketAddr::V6(_))) => Ok(None),
            Err(error) => match error.kind() {
                WouldBlock | Interrupted => Ok(None),
                // An earlier datagram found nobody there, who may yet come.
                ConnectionRefused | ConnectionReset | HostUnreachable => Ok(None),
                _ => Err(failure(error)),
            },
        }
    }
}

fn failure(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("the UDP socket failed: {error}"))
}
