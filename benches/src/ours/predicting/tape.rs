//! Recording what a client is sent, and playing that to another that does just as the first did.
//!
//! A client does not share a core with its server. One that did would find its memory gone from the cache in
//! every frame, which makes bare Rapier half as slow again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use tickwright::Result;
use tickwright::net::{Peer, Port, Transport};

/// What one call of a transport's `receive` gave.
type Answer = Option<(Peer, Vec<u8>)>;

/// The answer to each call of `receive`, in order.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<VecDeque<Answer>>>);

impl Tape {
    fn answers(&self) -> MutexGuard<'_, VecDeque<Answer>> {
        self.0.lock().expect("nothing panics while it has the tape")
    }
}

pub struct Recording {
    pub port: Port,
    pub tape: Tape,
}

impl Transport for Recording {
    fn datagram_size(&self) -> usize {
        self.port.datagram_size()
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        self.port.send(to, datagram);
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        let answer = self.port.receive()?;
        self.tape.answers().push_back(answer.clone());
        Ok(answer)
    }
}

pub struct Playing {
    pub datagram_size: usize,
    pub tape: Tape,
}

impl Transport for Playing {
    fn datagram_size(&self) -> usize {
        self.datagram_size
    }

    fn send(&mut self, _: Peer, _: &[u8]) {}

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        self.tape.answers().pop_front().ok_or_else(|| "the tape has run out".into())
    }
}
