//! The players of a room, each on a machine of a simulated hub, and what they have to agree on.

use crate::table::*;

pub struct Party {
    pub hub: SimulatedHub,
    pub members: Vec<Member>,
    /// What each new machine has.
    pub conditions: Conditions,
    pub now: f64,
}

pub struct Member {
    pub machine: Machine,
    pub room: Room,
    pub sim: Simulation,
    pub news: Vec<News>,
    /// A killed one runs no more frames, and nor does a frozen one, whose machine still answers.
    pub is_killed: bool,
    pub is_frozen: bool,
    /// The time that has passed since its last frame.
    unspent_seconds: f64,
}

pub fn named(name: &str) -> Joining {
    Joining::new(open_rules()).name(name)
}

pub fn options(name: &str) -> RoomOptions {
    RoomOptions::new(named(name))
}

impl Party {
    /// One with nobody in it yet, where a packet takes 20 ms from one machine to another.
    pub fn new(seed: u64) -> Self {
        let conditions = Conditions::new().delay(0.01);
        Self { hub: SimulatedHub::new(seed), members: Vec::new(), conditions, now: 0.0 }
    }

    /// A host and so many guests, who have all played for a while.
    pub fn playing(guests: usize) -> Self {
        Self::playing_with(guests, options)
    }

    pub fn playing_with(guests: usize, options: impl Fn(&str) -> RoomOptions) -> Self {
        let mut party = Self::new(0);
        party.host(options("host"), start(open_rules(), 20));
        party.until_playing();
        for guest in 1..=guests {
            party.join(options(&format!("guest {guest}")));
            party.until_playing();
        }
        party.run(1.0);
        party
    }

    pub fn machine(&self) -> Machine {
        let machine = self.hub.machine();
        machine.set_conditions(self.conditions);
        machine
    }

    /// These give the member's index. This one waits for the hub's answer.
    pub fn host(&mut self, options: RoomOptions, served: Simulation) -> usize {
        let machine = self.machine();
        let host = self.add(machine, |hub| options.host(hub, served));
        self.until(|party| party[host].room.code().is_some() || party[host].reason().is_some());
        host
    }

    pub fn join(&mut self, options: RoomOptions) -> usize {
        let code = self.code();
        self.add(self.machine(), |hub| options.join(hub, code))
    }

    pub fn add(
        &mut self,
        machine: Machine,
        enter: impl FnOnce(HubConnection) -> Result<(Room, Simulation)>,
    ) -> usize {
        let (room, sim) = enter(machine.connect()).unwrap();
        self.members.push(Member {
            machine,
            room,
            sim,
            news: Vec::new(),
            is_killed: false,
            is_frozen: false,
            unspent_seconds: 0.0,
        });
        self.members.len() - 1
    }

    /// That of the first member's room.
    pub fn code(&self) -> RoomCode {
        self[0].room.code().unwrap()
    }

    pub fn frame(&mut self) {
        self.now += FRAME;
        self.hub.advance(FRAME);
        for member in self.members.iter_mut().filter(|member| !member.is_killed) {
            member.unspent_seconds += FRAME;
            if member.is_frozen {
                continue;
            }
            let seconds = std::mem::take(&mut member.unspent_seconds);
            if let Err(error) = member.room.advance(&mut member.sim, seconds) {
                assert!(member.reason().is_some(), "{error}");
            }
            member.news.extend(std::iter::from_fn(|| member.room.client_mut().poll()));
        }
    }

    pub fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / FRAME).round() as u32 {
            self.frame();
        }
    }

    /// Gives the seconds that it took.
    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> f64 {
        let began_at = self.now;
        while !is_done(self) {
            assert!(self.now - began_at < 90.0, "it did not happen:\n{}", self.describe());
            self.frame();
        }
        self.now - began_at
    }

    /// Until all who are left play under one host.
    #[track_caller]
    pub fn until_playing(&mut self) -> f64 {
        self.until(|party| {
            let is_playing =
                |own: &Member| own.room.client().is_playing() && own.room.waiting().is_none();
            party.hosts().len() == 1 && party.present().all(is_playing)
        })
    }

    pub fn describe(&self) -> String {
        let describe = |own: &Member| {
            format!(
                "killed: {}, hosts: {}, term {}, tick {}, {:?}, {:?}\n",
                own.is_killed,
                own.room.server().is_some(),
                own.room.migrations(),
                own.room.client().stats().confirmed_tick,
                own.room.waiting(),
                own.room.client().farewell(),
            )
        };
        self.members.iter().map(describe).collect()
    }

    pub fn present(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.is_present())
    }

    /// Those who have a server. One that has been cut off keeps its own until it hears of the next.
    pub fn hosts(&self) -> Vec<usize> {
        let is_host = |own: &Member| own.is_present() && own.room.server().is_some();
        (0..self.members.len()).filter(|index| is_host(&self[*index])).collect()
    }

    pub fn server(&mut self) -> &mut Server {
        let [host] = self.hosts()[..] else { panic!("not one host:\n{}", self.describe()) };
        self[host].room.server_mut().unwrap()
    }

    /// Ends the match, sees that all who were there are left with the host's state, and gives its hash.
    #[track_caller]
    pub fn finish(&mut self) -> Hash {
        let staying: Vec<_> = self.members.iter().map(Member::is_present).collect();
        let server = self.server();
        server.close().unwrap();
        let hash = server.simulation_mut().hash();
        self.until(|party| party.present().count() == 0);
        for (member, _) in self.members.iter_mut().zip(staying).filter(|(_, stays)| *stays) {
            assert_eq!(member.reason(), Some(Reason::Stopped));
            assert_eq!(member.room.client().stats().desyncs, 0);
            assert_eq!(member.sim.hash(), hash);
        }
        hash
    }
}

impl std::ops::Index<usize> for Party {
    type Output = Member;

    fn index(&self, index: usize) -> &Member {
        &self.members[index]
    }
}

impl std::ops::IndexMut<usize> for Party {
    fn index_mut(&mut self, index: usize) -> &mut Member {
        &mut self.members[index]
    }
}

impl Member {
    pub fn is_present(&self) -> bool {
        !self.is_killed && self.reason().is_none()
    }

    pub fn reason(&self) -> Option<Reason> {
        self.room.client().farewell().map(|farewell| farewell.reason)
    }

    #[track_caller]
    pub fn assert_was_told(&self, reason: Reason, words: &str) {
        let farewell = self.room.client().farewell().expect("it is still in the room");
        assert_eq!(farewell.reason, reason, "{farewell}");
        assert!(farewell.to_string().contains(words), "{farewell}");
    }

    pub fn seat(&self) -> Seat {
        self.room.client().seats()[0]
    }

    pub fn confirmed_tick(&self) -> u64 {
        self.room.client().stats().confirmed_tick
    }

    pub fn send(&mut self, command: impl State) {
        self.sim.send(self.seat(), command).unwrap();
    }

    pub fn lobby(&self) -> &Lobby {
        self.room.client().lobby().unwrap()
    }

    pub fn leave(&mut self) {
        self.room.leave(&mut self.sim).unwrap();
    }

    /// As when its process is ended: its sockets are closed.
    pub fn kill(&mut self) {
        self.machine.kill();
        self.is_killed = true;
    }

    /// As when its power fails: nothing at all is heard of it.
    pub fn unplug(&mut self) {
        self.machine.move_to_island(u32::MAX);
        self.kill();
    }
}

pub fn signatures(world: &World) -> Vec<Signature> {
    world.paged_vec().unwrap().iter().cloned().collect()
}
