//! Choosing a match for each client, and beginning those that are wanted.
//!
//! A client goes to the match that its ticket is from; or else to the one that it or its token names; or else to
//! the fullest open one that has room. A match that was begun by name is not open, so only those who know the name
//! come to it. The router only chooses: it is the match that checks a client, as any server does.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tickwright_core::{Error, Result};

use super::lane::{Ending, Lane, LaneEnd, SharedTransport};
use super::pool::Match;
use super::{MatchesStats, NewMatch, Settings};
use crate::error::error;
use crate::link::Datagram;
use crate::protocol::{self, Destination, NoMatch};
use crate::server::ClientId;
use crate::server::roster::Credential;
use crate::subnet::Subnet;
use crate::{Farewell, Peer, Secrets, ServerStats, limits};

/// For how long a seat counts as taken by a client that has been sent to it.
const PROMISE: Duration = Duration::from_secs(10);
/// A peer is let go after so long without a datagram, or so long without a match.
const SILENCE: Duration = Duration::from_secs(30);
const WITHOUT_A_MATCH: Duration = Duration::from_secs(10);
/// After a match has failed to begin, none is tried for so long.
const AFTER_A_FAILURE: Duration = Duration::from_secs(1);
const LONGEST_NAME: usize = 64;

pub struct Router {
    settings: Settings,
    transport: SharedTransport,
    secrets: Secrets,
    /// By name.
    matches: BTreeMap<String, Routed>,
    peers: BTreeMap<Peer, PeerRoute>,
    /// Those that have yet to be given to the pool.
    pub beginning: Vec<Match>,
    begun: u64,
    /// How many seats the last match had.
    usual_seats: usize,
    failed_to_begin_at: Option<Instant>,
    failure: Option<Error>,
    /// Of the matches that have ended.
    earlier: MatchesStats,
}

struct Routed {
    lane: Arc<Lane>,
    is_open: bool,
    begun_by: Option<Subnet>,
    promises: Vec<Promise>,
}

struct Promise {
    peer: Peer,
    seats: usize,
    until: Instant,
}

struct PeerRoute {
    lane: Option<Arc<Lane>>,
    expires_at: Instant,
}

/// Who is asking, as far as a token says.
#[derive(Default)]
struct Identified {
    credential: Option<Credential>,
    match_name: Option<String>,
}

/// Datagrams.
impl Router {
    pub fn new(settings: Settings, transport: SharedTransport) -> Result<Self> {
        Ok(Self {
            transport,
            secrets: Secrets::from_entropy()?,
            matches: BTreeMap::new(),
            peers: BTreeMap::new(),
            beginning: Vec::new(),
            begun: 0,
            usual_seats: settings.usual_seats,
            failed_to_begin_at: None,
            failure: None,
            earlier: MatchesStats::default(),
            settings,
        })
    }

    /// Puts all that has come in the lanes.
    pub fn route(&mut self) {
        let now = Instant::now();
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let received = self.transport.lock().receive();
            match received {
                Ok(Some((peer, datagram))) => self.route_one(peer, datagram, now),
                Ok(None) => return,
                Err(failure) => return self.failure = Some(failure),
            }
        }
    }

    fn route_one(&mut self, peer: Peer, datagram: Vec<u8>, now: Instant) {
        let route = self
            .peers
            .entry(peer)
            .or_insert(PeerRoute { lane: None, expires_at: now + WITHOUT_A_MATCH });
        if let Some(lane) = &route.lane {
            route.expires_at = now + SILENCE;
            return lane.deliver(peer, datagram);
        }
        let answer = match Datagram::decode(&datagram) {
            Ok(Datagram::ConnectRequest { nonce, version: protocol::VERSION }) => {
                match self.choose(peer, Datagram::destination_of(&datagram), now) {
                    Ok(Some(lane)) => {
                        lane.deliver(peer, datagram);
                        self.peers.insert(
                            peer,
                            PeerRoute { lane: Some(lane), expires_at: now + SILENCE },
                        );
                        return;
                    }
                    // It will ask again.
                    Ok(None) => return,
                    Err(why) => Datagram::NoMatch { nonce, why },
                }
            }
            Ok(Datagram::ConnectRequest { nonce, .. }) => {
                Datagram::WrongVersion { nonce, version: protocol::VERSION }
            }
            Ok(Datagram::Packet { key, .. }) => Datagram::Reset { key },
            _ => return,
        };
        self.transport.lock().send(peer, &answer.encode());
    }

    /// Gives no lane while it is too soon to say.
    fn choose(
        &mut self,
        peer: Peer,
        destination: Option<Destination>,
        now: Instant,
    ) -> Result<Option<Arc<Lane>>, NoMatch> {
        // Only a name that is far too long keeps a client's request from being read.
        let destination = destination.ok_or(NoMatch::BadName)?;
        let ticket = destination.ticket_digest.map(ClientId);
        if let Some(lane) = ticket.and_then(|id| self.lane_with(|client| client.id == id)) {
            return Ok(Some(lane));
        }
        let Identified { credential, match_name } = self.identify(&destination)?;
        let name = match match_name.or(destination.match_name) {
            Some(name) if self.matches.contains_key(&name) => name,
            _ if destination.is_returning => return Err(NoMatch::Ended),
            Some(name) => self.begin_for(peer, name, false, now)?,
            None => {
                if let Some(lane) = credential
                    .and_then(|own| self.lane_with(|client| client.credential == Some(own)))
                {
                    return Ok(Some(lane));
                }
                match self.find_open(peer, destination.seats.into(), now)? {
                    Some(name) => name,
                    None => return Ok(None),
                }
            }
        };
        let chosen = self.matches.get_mut(&name).expect("the match has just been found");
        // One that is closing will be gone in a moment, and its name can then be used again.
        if chosen.lane.lock().is_closing && !destination.is_returning {
            return Ok(None);
        }
        chosen.promises.push(Promise {
            peer,
            seats: destination.seats.into(),
            until: now + PROMISE,
        });
        Ok(Some(chosen.lane.clone()))
    }

    fn identify(&self, destination: &Destination) -> Result<Identified, NoMatch> {
        let Some(tokens) = &self.settings.tokens else { return Ok(Identified::default()) };
        let claims = destination.token.as_deref().and_then(|token| tokens.claims(token).ok());
        let claims = claims.ok_or(NoMatch::BadToken)?;
        // It is for the service that issues tokens to say who plays in a match that has a name.
        if claims.match_name.is_none() && destination.match_name.is_some() {
            return Err(NoMatch::BadToken);
        }
        Ok(Identified {
            credential: Some(Credential::of_holder(&claims.player)),
            match_name: claims.match_name,
        })
    }

    fn lane_with(&self, test: impl Fn(&super::lane::KnownClient) -> bool) -> Option<Arc<Lane>> {
        let mut lanes = self.matches.values().map(|routed| &routed.lane);
        lanes.find(|lane| lane.lock().clients.iter().any(&test)).cloned()
    }

    /// The open match that is nearest to being full, and has so many seats. It may be a new one.
    fn find_open(
        &mut self,
        peer: Peer,
        seats: usize,
        now: Instant,
    ) -> Result<Option<String>, NoMatch> {
        if self.earlier.is_draining {
            return Err(NoMatch::Draining);
        }
        let mut is_any_starting = false;
        let mut best: Option<(usize, &String)> = None;
        for (name, routed) in self.matches.iter_mut().filter(|(_, routed)| routed.is_open) {
            match routed.free_seats(now) {
                None => is_any_starting = true,
                Some(free) if free >= seats && best.is_none_or(|(fewest, _)| free < fewest) => {
                    best = Some((free, name));
                }
                Some(_) => {}
            }
        }
        match best {
            Some((_, name)) => Ok(Some(name.clone())),
            None if is_any_starting => Ok(None),
            None => {
                let name = format!("{:016x}", self.secrets.next_u128() as u64);
                self.begin_for(peer, name, true, now).map(Some)
            }
        }
    }
}

impl Routed {
    /// It is not known until the match has started.
    fn free_seats(&mut self, now: Instant) -> Option<usize> {
        let state = self.lane.lock();
        let has_arrived = |peer| state.clients.iter().any(|client| client.peer == Some(peer));
        self.promises.retain(|promise| now < promise.until && !has_arrived(promise.peer));
        let promised: usize = self.promises.iter().map(|promise| promise.seats).sum();
        let free_seats = state.capacity?.free_seats.saturating_sub(promised);
        Some(if state.is_closing { 0 } else { free_seats })
    }
}

/// Beginning and ending.
impl Router {
    pub fn begin_unasked(&mut self, name: String) -> Result {
        if self.matches.contains_key(&name) {
            return Err(error!(Argument, "two matches are named {name:?}"));
        }
        self.check_may_begin(&name).map_err(Farewell::from)?;
        self.begin(name, true, None, false);
        Ok(())
    }

    fn begin_for(
        &mut self,
        peer: Peer,
        name: String,
        is_open: bool,
        now: Instant,
    ) -> Result<String, NoMatch> {
        self.check_may_begin(&name)?;
        if self.failed_to_begin_at.is_some_and(|at| now - at < AFTER_A_FAILURE) {
            return Err(NoMatch::FailedToStart);
        }
        let subnet = self.transport.lock().address(peer).and_then(Subnet::of);
        let begun_there = self.matches.values().filter(|routed| routed.begun_by == subnet).count();
        if subnet.is_some()
            && self.settings.tokens.is_none()
            && begun_there >= self.settings.most_per_address
        {
            return Err(NoMatch::TooManyFromOneAddress);
        }
        self.begin(name.clone(), is_open, subnet, true);
        Ok(name)
    }

    fn check_may_begin(&self, name: &str) -> Result<(), NoMatch> {
        let is_plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.len()) {
            Err(NoMatch::BadName)
        } else if self.earlier.is_draining {
            Err(NoMatch::Draining)
        } else if self.room_for_matches() == 0 {
            Err(NoMatch::Full)
        } else {
            Ok(())
        }
    }

    fn room_for_matches(&self) -> u64 {
        let room = (self.settings.most_running - self.matches.len()) as u64;
        room.min(self.settings.most_in_all - self.begun)
    }

    fn begin(
        &mut self,
        name: String,
        is_open: bool,
        begun_by: Option<Subnet>,
        ends_when_empty: bool,
    ) {
        self.begun += 1;
        let lane = Arc::new(Lane::default());
        let end = LaneEnd { lane: lane.clone(), transport: self.transport.clone() };
        let new = NewMatch {
            name: name.clone(),
            number: self.begun,
            lane: end,
            tokens: self.settings.tokens.clone(),
        };
        self.beginning.push(Match::new(new, ends_when_empty));
        self.matches.insert(name, Routed { lane, is_open, begun_by, promises: Vec::new() });
    }

    pub fn drain(&mut self, stops_matches: bool) {
        self.earlier.is_draining = true;
        for routed in self.matches.values() {
            routed.lane.lock().is_asked_to_stop |= stops_matches;
        }
    }

    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    pub fn is_done(&self) -> bool {
        self.matches.is_empty()
            && (self.earlier.is_draining || self.begun == self.settings.most_in_all)
    }

    /// Forgets the matches that have ended and the peers that have gone, and says how the rest stand.
    pub fn sweep(&mut self) -> MatchesStats {
        let now = Instant::now();
        self.forget_ended(now);
        self.peers.retain(|peer, route| {
            let is_kept = now < route.expires_at;
            if !is_kept {
                self.transport.lock().close(*peer);
            }
            is_kept
        });
        self.earlier.rounds += 1;
        self.stats(now)
    }

    fn forget_ended(&mut self, now: Instant) {
        for (_, ended) in
            self.matches.extract_if(.., |_, routed| routed.lane.lock().ending.is_some())
        {
            let state = ended.lane.lock();
            self.earlier.ended += 1;
            self.earlier.failed += u64::from(state.ending == Some(Ending::Failed));
            match &state.remote {
                Some(remote) => self.earlier.totals.add_totals(&remote.stats()),
                None => self.failed_to_begin_at = Some(now),
            }
            for route in self.peers.values_mut() {
                if route.lane.take_if(|lane| Arc::ptr_eq(lane, &ended.lane)).is_some() {
                    route.expires_at = now + WITHOUT_A_MATCH;
                }
            }
        }
    }

    fn stats(&mut self, now: Instant) -> MatchesStats {
        let mut stats = MatchesStats { running: self.matches.len() as u64, ..self.earlier.clone() };
        for routed in self.matches.values_mut() {
            let free_seats = routed.free_seats(now).filter(|_| routed.is_open);
            stats.free_seats += free_seats.unwrap_or(0) as u64;
            let state = routed.lane.lock();
            self.usual_seats = state.capacity.map_or(self.usual_seats, |capacity| capacity.seats);
            let own =
                state.remote.as_ref().map_or_else(ServerStats::default, |remote| remote.stats());
            stats.players += own.players.len() as u64;
            stats.totals.spectators += own.spectators;
            stats.totals.is_behind |= own.is_behind;
            stats.totals.add_totals(&own);
        }
        stats.free_seats += self.room_for_matches() * self.usual_seats as u64;
        if stats.is_draining {
            stats.free_seats = 0;
        }
        stats
    }
}
