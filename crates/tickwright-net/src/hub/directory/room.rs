//! One room, as the hub knows it: its members, and which of them hosts.

use std::collections::BTreeMap;

use tickwright_core::netcode::Identity;

use super::election::Election;
use super::{SocketId, limits};
use crate::hub::RoomCode;
use crate::hub::protocol::{Advert, HostState, MemberId, Membership, RoomListing};
use crate::subnet::Subnet;
use crate::{Farewell, Reason};

/// After a restart, members are believed about a later host for only so long, since any of them could make one up.
const RECALL_SECONDS: f64 = 60.0;

pub struct Room {
    pub game: Identity,
    pub membership: Membership,
    pub code: RoomCode,
    /// The address whose limit it counts against.
    pub opened_by: Subnet,
    /// Those who are connected to the hub.
    pub members: BTreeMap<MemberId, Member>,
    expelled: Vec<Expelled>,
    /// There is none until the host has sent one.
    pub advert: Option<Advert>,
    pub election: Election,
    /// There is one if all that is known of its host is what members remember from before the hub restarted.
    pub recalled_at: Option<f64>,
    pub has_host_hung_up: bool,
    /// What its members were last told of the host.
    pub announced: Option<HostState>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub socket: SocketId,
    pub subnet: Subnet,
}

struct Expelled {
    member: MemberId,
    /// Their address, unless they shared it with another member.
    subnet: Option<Subnet>,
}

impl Room {
    pub fn new(
        game: Identity,
        remembered: Membership,
        code: RoomCode,
        by: Subnet,
        now: f64,
    ) -> Self {
        let is_recalled = remembered.code.is_some();
        Self {
            game,
            membership: Membership { code: Some(code), ..remembered },
            code,
            opened_by: by,
            members: BTreeMap::new(),
            expelled: Vec::new(),
            advert: None,
            election: if is_recalled { Election::recalled(now) } else { Election::new(now) },
            recalled_at: is_recalled.then_some(now),
            has_host_hung_up: false,
            announced: None,
        }
    }

    pub fn host_socket(&self) -> Option<SocketId> {
        Some(self.members.get(&self.membership.host)?.socket)
    }

    pub fn guest_count(&self) -> usize {
        self.members.len() - usize::from(self.host_socket().is_some())
    }

    pub fn host_state(&self) -> HostState {
        match self.election.round() {
            Some(round) => {
                let has_hung_up = self.has_host_hung_up || self.election.has_resigned();
                HostState::Lost { round, has_hung_up }
            }
            None if self.host_socket().is_some() => HostState::Present,
            None => HostState::Absent,
        }
    }

    pub fn change_host(&mut self, host: MemberId, term: u32, election: Election) {
        self.membership.host = host;
        self.membership.term = term;
        self.election = election;
        self.has_host_hung_up = false;
        self.announced = None;
    }

    /// Takes the word of a member who remembers a later host than the hub has been told of.
    pub fn recall(&mut self, remembered: Membership, now: f64) {
        let is_recalling = self.recalled_at.is_some_and(|at| now - at < RECALL_SECONDS);
        if is_recalling && self.membership.migrates && remembered.term > self.membership.term {
            self.change_host(remembered.host, remembered.term, Election::recalled(now));
        }
    }

    pub fn check_may_enter(
        &self,
        game: &Identity,
        id: MemberId,
        subnet: Subnet,
    ) -> Result<(), Farewell> {
        if *game != self.game {
            return Err(self.mismatch_with(game));
        }
        if id == self.membership.host || self.members.contains_key(&id) {
            return Ok(());
        }
        if self.has_expelled(Some(id), subnet) {
            return Err(Farewell::new(Reason::Refused, "the host has removed you"));
        }
        if self.members.len() >= limits::MEMBERS {
            return Err(Farewell::new(Reason::Full, "the room is full"));
        }
        if self.count_at(subnet) >= limits::MEMBERS_PER_ADDRESS {
            let what = "too many of the room's players are at this address";
            return Err(Farewell::over(what, limits::MEMBERS_PER_ADDRESS, "players"));
        }
        Ok(())
    }

    fn mismatch_with(&self, game: &Identity) -> Farewell {
        let detail = if game.game != self.game.game {
            format!("that room plays {:?}, and this is {:?}", self.game.game, game.game)
        } else if game.version != self.game.version {
            let (theirs, ours) = (self.game.version, game.version);
            format!("that room has version {theirs} of the game, and this is version {ours}")
        } else {
            "that room has another build of the game, whose rules differ".to_owned()
        };
        Farewell::new(Reason::Rules, detail)
    }

    fn count_at(&self, subnet: Subnet) -> usize {
        self.members.values().filter(|member| member.subnet == subnet).count()
    }

    pub fn has_expelled(&self, id: Option<MemberId>, subnet: Subnet) -> bool {
        self.expelled.iter().any(|own| Some(own.member) == id || own.subnet == Some(subnet))
    }

    /// Keeps a member out from now on. A new process is a new member, so their address is kept out too.
    pub fn expel(&mut self, id: MemberId) {
        let subnet = self.members.get(&id).map(|member| member.subnet);
        let subnet = subnet.filter(|subnet| self.count_at(*subnet) == 1);
        if self.expelled.len() == limits::MEMBERS {
            self.expelled.remove(0);
        }
        self.expelled.push(Expelled { member: id, subnet });
    }

    /// How it is listed, if it is public and can be joined.
    pub fn listing(&self) -> Option<RoomListing> {
        let is_open = self.membership.is_public && self.host_state() == HostState::Present;
        let advert = self.advert.as_ref().filter(|_| is_open)?;
        Some(RoomListing {
            code: self.code,
            title: advert.title.clone(),
            level: advert.level.clone(),
            players: advert.seats.saturating_sub(advert.free_seats),
            seats: advert.seats,
            is_in_lobby: advert.is_in_lobby,
        })
    }
}
