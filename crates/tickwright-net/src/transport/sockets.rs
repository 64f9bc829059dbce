//! Opening the sockets that a server or a hub listens on.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use socket2::{Domain, Socket, Type};

/// What is asked for as a UDP socket's buffers. A crowd's datagrams come and go together, and the usual size
/// holds a few hundred.
const BUFFER_BYTES: usize = 4 << 20;

/// Has `listen` use a socket that is bound to an address. `[::]` is every interface, by IPv4 and, if the system
/// has it, by IPv6.
pub fn bind<T>(
    address: SocketAddr,
    kind: Type,
    listen: &impl Fn(Socket) -> io::Result<T>,
) -> io::Result<T> {
    let is_both_families = address.is_ipv6() && address.ip().is_unspecified();
    match open(address, kind, is_both_families).and_then(listen) {
        // A system that has no IPv6 says so in many ways.
        Err(cause) if is_both_families && cause.kind() != io::ErrorKind::AddrInUse => {
            bind((Ipv4Addr::UNSPECIFIED, address.port()).into(), kind, listen)
        }
        bound => bound,
    }
}

fn open(address: SocketAddr, kind: Type, is_both_families: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if is_both_families {
        // Left to themselves, some systems would keep IPv4 out.
        socket.set_only_v6(false)?;
    }
    if kind == Type::DGRAM {
        // A system may allow less, which is still enough for most matches.
        _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        _ = socket.set_send_buffer_size(BUFFER_BYTES);
    } else if cfg!(unix) {
        // A restart would otherwise have to wait for the last run's connections to be forgotten.
        socket.set_reuse_address(true)?;
    }
    socket.bind(&address.into())?;
    Ok(socket)
}

/// The host to put in an address for what listens here. For every interface that is the loopback one.
pub fn host_of(bound: SocketAddr) -> String {
    match bound {
        _ if bound.ip().is_unspecified() => "127.0.0.1".into(),
        SocketAddr::V4(socket) => socket.ip().to_string(),
        SocketAddr::V6(socket) => format!("[{}]", socket.ip()),
    }
}
