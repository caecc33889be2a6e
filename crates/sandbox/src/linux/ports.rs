//! Joins the command's loopback to the user's, a port at a time.
//!
//! A port that the command listens on is forwarded: it opens on the user's loopback too. A port of the user's that the
//! command may reach is mirrored: it opens on the command's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::net::{
    AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, connect, netlink, recv, send, socket_with,
};

use super::channel::{Channel, Message};
use super::init::PROXY_PORT;
use crate::plan::Plan;
use crate::proxy::{Workers, relay};

/// From here on, ports are the kernel's choice rather than a person's.
const FIRST_EPHEMERAL: u16 = 32768;
const MAX_FORWARDED: usize = 256;

/// A TCP socket, or for `NETLINK` one that lists sockets.
pub fn socket(family: AddressFamily) -> io::Result<OwnedFd> {
    let is_netlink = family == AddressFamily::NETLINK;
    let kind = if is_netlink { SocketType::DGRAM } else { SocketType::STREAM };
    Ok(socket_with(family, kind, SocketFlags::CLOEXEC, is_netlink.then_some(netlink::SOCK_DIAG))?)
}

/// The ports that the user listed, and those that the workspace's other commands serve now.
pub fn to_mirror(plan: &Plan) -> Vec<u16> {
    let all =
        || socket(AddressFamily::NETLINK).and_then(|diag| listening(&diag)).unwrap_or_default().into_keys().collect();
    let mut ports =
        Vec::from_iter(plan.allowlist.loopback_ports().flat_map(|port| port.map_or_else(all, |it| vec![it])));
    for entry in plan.served_ports.iter().flat_map(fs::read_dir).flatten().flatten() {
        let is_served = File::open(entry.path()).is_ok_and(|record| record.try_lock_shared().is_err());
        ports.extend(entry.file_name().to_str().and_then(|name| name.parse::<u16>().ok()).filter(|_| is_served));
    }
    ports.sort_unstable();
    ports.dedup();
    let is_denied = |port: u16| plan.allowlist.denied_loopback_ports().any(|it| it.is_none_or(|denied| denied == port));
    ports.retain(|port| *port != PROXY_PORT && !is_denied(*port));
    ports
}

/// Each listening TCP port, with an address that reaches it. See sock_diag(7).
fn listening(diag: &OwnedFd) -> io::Result<BTreeMap<u16, IpAddr>> {
    const BY_FAMILY: u16 = 20;
    const LISTEN_STATE: u32 = 1 << 10;
    const REQUEST_BYTES: usize = 72;
    let (mut ports, mut buffer) = (BTreeMap::new(), vec![0; 32 << 10]);
    for family in [libc::AF_INET6, libc::AF_INET] {
        let mut request = [
            &(REQUEST_BYTES as u32).to_ne_bytes()[..],
            &BY_FAMILY.to_ne_bytes(),
            &((libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16).to_ne_bytes(),
            &[0; 8],
            &[family as u8, libc::IPPROTO_TCP as u8, 0, 0],
            &LISTEN_STATE.to_ne_bytes(),
        ]
        .concat();
        request.resize(REQUEST_BYTES, 0);
        send(diag, &request, SendFlags::empty())?;
        'replies: loop {
            let (count, _) = recv(diag, &mut buffer[..], RecvFlags::empty())?;
            let mut rest = &buffer[..count];
            while !rest.is_empty() {
                // The reply that ends the list is too short to describe a socket.
                let reply = rest.first_chunk::<40>().filter(|reply| reply[4..6] == BY_FAMILY.to_ne_bytes());
                let Some(&[l0, l1, l2, l3, .., p0, p1, _, _]) = reply.and_then(|it| it.first_chunk::<24>()) else {
                    break 'replies;
                };
                ports.extend(reaching(family, &rest[24..]).map(|address| (u16::from_be_bytes([p0, p1]), address)));
                rest =
                    rest.get((u32::from_ne_bytes([l0, l1, l2, l3]) as usize).next_multiple_of(4)..).unwrap_or_default();
            }
        }
    }
    Ok(ports)
}

fn reaching(family: i32, bound: &[u8]) -> Option<IpAddr> {
    let (bound, loopback): (IpAddr, IpAddr) = match family {
        libc::AF_INET => ((*bound.first_chunk::<4>()?).into(), Ipv4Addr::LOCALHOST.into()),
        _ => ((*bound.first_chunk::<16>()?).into(), Ipv6Addr::LOCALHOST.into()),
    };
    Some(if bound.is_unspecified() { loopback } else { bound.to_canonical() })
}

/// One of the command's ports, as it is open on the user's loopback.
struct Forwarded {
    target: SocketAddr,
    /// Empty when the port is taken there.
    listeners: Vec<TcpListener>,
    /// A file named after the port, locked while it is served.
    record: Option<(PathBuf, File)>,
}

impl Forwarded {
    fn open(target: SocketAddr, records: &Path) -> Self {
        let loopback: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        let listen =
            |address| TcpListener::bind((address, target.port())).and_then(|it| it.set_nonblocking(true).map(|()| it));
        let bound = loopback.map(listen);
        // Opening the other family of a port in use would take its clients away.
        let is_taken = bound.iter().any(|it| it.as_ref().is_err_and(|error| error.kind() == ErrorKind::AddrInUse));
        let listeners = Vec::from_iter(bound.into_iter().flatten().filter(|_| !is_taken));
        let record = || {
            let path = records.join(target.port().to_string());
            let file = fs::create_dir_all(records).and_then(|()| File::create(&path)).ok()?;
            file.lock().ok().map(|()| (path, file))
        };
        Forwarded { target, record: listeners.first().and_then(|_| record()), listeners }
    }
}

impl Drop for Forwarded {
    fn drop(&mut self) {
        // An unlocked record counts for nothing, so one that stays does no harm.
        let _ = self.record.as_ref().map(|(path, _)| fs::remove_file(path));
    }
}

pub struct Forwarder<'a> {
    inside: &'a Channel,
    /// Absent when the settings forbid forwarding.
    records: Option<&'a Path>,
    own_ports: Vec<u16>,
    diag: Option<OwnedFd>,
    forwarded: BTreeMap<u16, Forwarded>,
}

impl<'a> Forwarder<'a> {
    pub fn new(inside: &'a Channel, records: Option<&'a Path>, own_ports: Vec<u16>) -> Self {
        Forwarder { inside, records, own_ports, diag: None, forwarded: BTreeMap::new() }
    }

    /// Follows the command's listening sockets, and gives notes on those that cannot be forwarded.
    pub fn refresh(&mut self) -> Vec<String> {
        let Some(records) = self.records else { return Vec::new() };
        self.diag = self.diag.take().or_else(|| self.socket_inside(AddressFamily::NETLINK));
        let mut ports = self.diag.as_ref().and_then(|diag| listening(diag).ok()).unwrap_or_default();
        ports.retain(|port, _| !self.own_ports.contains(port));
        self.forwarded.retain(|port, forwarded| ports.get(port) == Some(&forwarded.target.ip()));
        let mut notes = Vec::new();
        for (port, address) in ports {
            if self.forwarded.len() < MAX_FORWARDED && !self.forwarded.contains_key(&port) {
                let forwarded = Forwarded::open(SocketAddr::new(address, port), records);
                if forwarded.listeners.is_empty() && port < FIRST_EPHEMERAL {
                    notes.push(format!(
                        "port {port} cannot be opened outside the sandbox, so only this command reaches it."
                    ));
                }
                self.forwarded.insert(port, forwarded);
            }
        }
        notes
    }

    pub fn sources(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.listeners().map(|(listener, _)| listener.as_fd())
    }

    /// `ready` is in the order of [`Forwarder::sources`].
    pub fn accept(&self, ready: &[bool], workers: &Workers) {
        for ((listener, target), _) in self.listeners().zip(ready).filter(|(_, ready)| **ready) {
            let family = if target.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
            if let (Ok((client, _)), Some(server)) = (listener.accept(), self.socket_inside(family)) {
                workers.start(move || {
                    connect(&server, &target)?;
                    relay(&client, &TcpStream::from(server))
                });
            }
        }
    }

    fn listeners(&self) -> impl Iterator<Item = (&TcpListener, SocketAddr)> {
        self.forwarded.values().flat_map(|port| port.listeners.iter().map(|listener| (listener, port.target)))
    }

    /// A socket stays in the network that it was made in.
    fn socket_inside(&self, family: AddressFamily) -> Option<OwnedFd> {
        self.inside.send(Message::WantSocket(family));
        self.inside.receive_socket()
    }
}
