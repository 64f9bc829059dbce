//! A room under seeded faults, in which hosts are killed and cut off and the hub restarts, and then a calm in
//! which everything has to come right.
//!
//! `TICKWRIGHT_SEEDS=0..10000` runs other seeds than the usual ones.

use std::collections::BTreeSet;

use crate::faults::run_seeds;
use crate::party::*;
use crate::table::*;

struct Storm {
    party: Party,
    random: Random,
    mode: Mode,
    /// What each member has sent, and the seat that they first had.
    records: Vec<Record>,
    /// The latest term whose host has run a tick.
    ruling_term: u32,
    faults: Vec<Fault>,
}

#[derive(Default)]
struct Record {
    signed: u32,
    seat: Option<Seat>,
    /// Where its server was after the last frame.
    served_tick: Option<u64>,
}

/// One that is mended at a time.
struct Fault {
    until: f64,
    /// The member who is cut off or frozen. With none, the hub is down.
    member: Option<usize>,
}

impl Storm {
    fn new(seed: u64) -> Self {
        let mut storm = Self {
            party: Party::new(seed),
            random: Random::new(seed),
            mode: if seed % 5 == 4 { Mode::Fair } else { Mode::Inputs },
            records: vec![Record::default()],
            ruling_term: 0,
            faults: Vec::new(),
        };
        let options = storm.options();
        storm.party.host(options, start(open_rules(), 20));
        for _ in 0..storm.random.whole(2..=4).unwrap() {
            storm.join();
        }
        storm.party.until_playing();
        storm.party.run(1.0);
        storm
    }

    fn options(&mut self) -> RoomOptions {
        let joining = named("player").feed(wanderer(self.random.word()));
        let mode = self.mode;
        let key = std::array::from_fn(|_| self.random.word() as u8);
        let hosting = move |hosting: Hosting| hosting.mode(mode).keys(Secrets::with_key(key));
        RoomOptions::new(joining).hosting(hosting)
    }

    fn join(&mut self) {
        let (options, code) = (self.options(), self.party.code());
        let is_relayed = self.random.chance(0.3).unwrap();
        self.party.add(self.party.machine(), |hub| {
            options.join(if is_relayed { hub.relayed() } else { hub }, code)
        });
        self.records.push(Record::default());
    }

    fn weather(&mut self) -> Conditions {
        let mut up_to = |most: f64| self.random.float() * most;
        let weather = Conditions::new().loss(up_to(0.05)).delay(up_to(0.08)).jitter(up_to(0.02));
        weather.duplication(up_to(0.05)).reordering(up_to(0.05))
    }

    fn anyone(&mut self) -> usize {
        let present = (0..self.records.len()).filter(|index| self.party[*index].is_present());
        *self.random.pick(&Vec::from_iter(present)).unwrap()
    }

    /// The newest, who may have been elected in this very frame.
    fn host(&self) -> Option<usize> {
        self.party.hosts().into_iter().max_by_key(|host| self.party[*host].room.migrations())
    }

    /// An election takes half of the guests, so no more go than leaves that many.
    fn can_spare_one(&self) -> bool {
        let playing = self.party.present().filter(|own| own.confirmed_tick() > 0).count();
        playing >= 3 && 2 * (playing - 1) > self.records.len() - 1
    }

    fn strike(&mut self) {
        let until = self.party.now + 0.1 + self.random.float() * 7.0;
        let (anyone, host) = (self.anyone(), self.host());
        let is_calm = self.faults.is_empty();
        match (self.random.whole(0..=9).unwrap(), host) {
            (0, Some(host)) if self.can_spare_one() => self.party[host].kill(),
            (1, Some(host)) if self.can_spare_one() => self.party[host].unplug(),
            (2, Some(host)) if self.can_spare_one() && is_calm => self.party[host].leave(),
            (3, Some(host)) => self.cut_off(host, until),
            (4, _) => self.cut_off(anyone, until),
            (5, _) => {
                self.party[anyone].is_frozen = true;
                self.faults.push(Fault { until, member: Some(anyone) });
            }
            (6, _) => {
                self.party.hub.stop();
                self.faults.push(Fault { until, member: None });
            }
            _ => {
                let weather = self.weather();
                self.party[anyone].machine.set_conditions(weather);
            }
        }
    }

    /// Two who are cut off may still reach each other.
    fn cut_off(&mut self, member: usize, until: f64) {
        self.party[member].machine.move_to_island(self.random.whole(1..=2).unwrap());
        self.faults.push(Fault { until, member: Some(member) });
    }

    fn mend_what_is_due(&mut self) {
        let now = self.party.now;
        for fault in self.faults.extract_if(.., |fault| now >= fault.until) {
            match fault.member.map(|member| &mut self.party.members[member]) {
                Some(member) if member.is_killed => {}
                Some(member) => {
                    member.machine.move_to_island(0);
                    member.is_frozen = false;
                }
                None => self.party.hub.start(),
            }
        }
    }

    fn sign(&mut self) {
        for (who, record) in self.records.iter_mut().enumerate() {
            let member = &mut self.party[who];
            if member.is_present() && record.seat.is_some() && self.random.chance(0.05).unwrap() {
                record.signed += 1;
                member.send(Act::Sign(who as u32, record.signed));
            }
        }
    }

    /// Runs a frame, in which nobody changes seats, and no host runs a tick once a later one has.
    fn frame(&mut self) {
        self.mend_what_is_due();
        self.party.frame();
        let mut ruling = Vec::new();
        for (member, record) in self.party.members.iter().zip(&mut self.records) {
            if let Some(&seat) = member.room.client().seats().first() {
                assert_eq!(*record.seat.get_or_insert(seat), seat);
            }
            let tick = member.room.server().map(|server| server.simulation().tick());
            let before = std::mem::replace(&mut record.served_tick, tick);
            if tick.zip(before).is_some_and(|(tick, before)| tick > before) {
                ruling.push(member.room.migrations());
            }
        }
        let is_sole = ruling.len() <= 1 && ruling.iter().all(|term| *term >= self.ruling_term);
        assert!(is_sole, "two hosts:\n{}", self.party.describe());
        self.ruling_term = ruling.pop().unwrap_or(self.ruling_term);
    }

    fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / FRAME) as u32 {
            self.frame();
        }
    }

    /// No command has run twice or out of order, and each of those who stayed has run or been refused.
    fn check_commands(&mut self) {
        let ran = signatures(self.party.server().simulation().world());
        for (who, (member, record)) in (0..).zip(self.party.members.iter().zip(&self.records)) {
            let own: Vec<_> = ran.iter().filter(|own| own.0 == who).map(|own| own.1).collect();
            assert!(own.is_sorted_by(|one, next| one < next), "member {who} had {own:?} run");
            if !member.is_present() {
                continue;
            }
            let mut lost: BTreeSet<_> = (1..=record.signed).collect();
            lost.retain(|count| !own.contains(count));
            assert!(lost.is_empty(), "member {who} lost {lost:?}, and heard {:?}", member.news);
        }
    }
}

fn weather_a_storm(seed: u64) -> Hash {
    let mut storm = Storm::new(seed);
    let mut last_term = 0;
    for _ in 0..15 * 60 {
        storm.sign();
        // A host who has only just taken over is the likeliest to be struck.
        let term = storm.host().map_or(last_term, |host| storm.party[host].room.migrations());
        let is_new_host = std::mem::replace(&mut last_term, term) != term;
        if storm.random.chance(if is_new_host { 0.7 } else { 0.008 }).unwrap() {
            storm.strike();
        }
        storm.frame();
    }
    for member in &storm.party.members {
        member.machine.set_conditions(storm.party.conditions);
    }
    // Long enough for the seats of those who were killed to be given up, which fair mode waits for.
    storm.run(50.0);
    storm.party.until_playing();
    for member in storm.party.members.iter().filter(|member| !member.is_killed) {
        let is_in_order = matches!(member.reason(), None | Some(Reason::Left));
        assert!(is_in_order, "a player was lost:\n{}", storm.party.describe());
    }
    let calm = storm.party.server().simulation().tick();
    storm.run(3.0);
    assert!(storm.party.present().all(|member| member.confirmed_tick() >= calm + 55));
    storm.check_commands();
    storm.party.finish()
}

#[test]
fn a_room_comes_right_after_the_faults_of_the_even_seeds() {
    run_seeds("0..60", 0, weather_a_storm);
}

#[test]
fn a_room_comes_right_after_the_faults_of_the_odd_seeds() {
    run_seeds("0..60", 1, weather_a_storm);
}

#[test]
fn a_seed_repeats() {
    (0..3).for_each(|seed| assert_eq!(weather_a_storm(seed), weather_a_storm(seed)));
}
