//! A match under seeded faults, and then a calm in which everything has to come right.
//!
//! `TICKWRIGHT_SEEDS=0..10000` runs other seeds than the usual ones.

use std::collections::BTreeSet;

use tickwright_files::Save;

use crate::table::*;
use crate::trails::Trails;

struct Storm {
    table: Table,
    mode: Mode,
    random: Random,
    window: u32,
    send_every: u32,
    bandwidth: u32,
    records: Vec<Record>,
    checkpoint: Save,
    restarts: usize,
    /// What had run since the checkpoint when a server was killed, and may have been lost with it.
    undone: BTreeSet<(u32, u32)>,
}

/// What one guest has done and heard.
struct Record {
    signed: u32,
    chimes: Log<Chime>,
}

impl Storm {
    fn new(seed: u64) -> Self {
        let (mode, mut random) = (MODES[seed as usize % 3], Random::new(seed));
        let (window, send_every) =
            (*random.pick(&[0, 4, 20, 20]).unwrap(), random.whole(1..=3).unwrap());
        let (bandwidth, sheep) =
            *random.pick(&[(1_000_000, 20), (1_000_000, 400), (20_000, 150)]).unwrap();
        // Three seeds in four round their floats, and half of each mode's have a region of prediction.
        let rules = if seed % 4 == 3 { rules() } else { rounded_rules() };
        let rules = if seed / 6 % 2 == 1 { rules.predict_within(SIGHT / 2.0) } else { rules };
        let mut table = Table::seeded(seed, hosting(mode), start(rules, sheep));
        let checkpoint = table.server.checkpoint();
        let (records, undone) = Default::default();
        let mut storm = Self {
            table,
            mode,
            random,
            window,
            send_every,
            bandwidth,
            records,
            checkpoint,
            restarts: 0,
            undone,
        };
        storm.start_server();
        storm
    }

    fn start_server(&mut self) {
        let keys = Secrets::with_key(std::array::from_fn(|_| self.random.word() as u8));
        let hosting = hosting(self.mode)
            .prediction_window(self.window)
            .send_every(self.send_every)
            .bandwidth(self.bandwidth);
        let hosting = hosting.timeout(4.0).grace(8.0).keys(keys).resume(&self.checkpoint);
        let sim = self.checkpoint.restore(self.table.server.simulation().rules()).unwrap();
        self.table.server = hosting.start(sim, self.table.network.server()).unwrap();
    }

    fn weather(&mut self) -> Conditions {
        let mut up_to = |most: f64| {
            self.random.float() * most * f64::from(self.random.whole(0..=2).unwrap().min(1))
        };
        let weather = Conditions::new()
            .loss(up_to(0.3))
            .delay(up_to(0.4))
            .jitter(up_to(0.1))
            .duplication(up_to(0.1))
            .reordering(up_to(0.1));
        match *self.random.pick(&[None, None, None, Some(6_000), Some(40_000)]).unwrap() {
            Some(bytes_per_second) => weather.bottleneck(bytes_per_second, self.random.float()),
            None => weather,
        }
    }

    fn join(&mut self) {
        let delay = *self
            .random
            .pick(&[InputDelay::Ticks(0), InputDelay::Ticks(3), InputDelay::RoundTrip])
            .unwrap();
        let joining = self
            .table
            .joining()
            .seats(*self.random.pick(&[1, 1, 1, 2, 0]).unwrap())
            .input_delay(delay);
        let guest = self.table.invite(joining.feed(wanderer(self.random.word())).feed(wanderer(1)));
        self.records.push(Record { signed: 0, chimes: listen(&self.table.guests[guest].sim) });
    }

    fn act(&mut self) {
        for (who, (guest, record)) in
            self.table.guests.iter_mut().zip(&mut self.records).enumerate()
        {
            if guest.client.farewell().is_none()
                && !guest.client.seats().is_empty()
                && self.random.chance(0.05).unwrap()
            {
                record.signed += 1;
                guest.send(Act::Sign(who as u32, record.signed));
            }
        }
    }

    fn strike(&mut self) {
        let (guest, weather) = (
            self.random.whole(0..=self.table.guests.len() as u32 - 1).unwrap() as usize,
            self.weather(),
        );
        let Guest { client, sim, peer, .. } = &mut self.table.guests[guest];
        match self.random.whole(0..=11).unwrap() {
            0..=2 => self.table.network.set_conditions_of(*peer, weather),
            3 => self.table.network.set_conditions(weather),
            4 | 5 => self.table.network.set_conditions_of(*peer, Conditions::partition()),
            6 => client.leave(sim).unwrap(),
            7 if self.records.len() < 6 => self.join(),
            8 => _ = self.table.edit().spawn((Sheep("stray".into()), at(0.0, 3.0))).unwrap(),
            9 => {
                let ran = self.table.signatures();
                (0..self.random.whole(0..=200).unwrap())
                    .for_each(|_| self.table.frame_without_server());
                self.start_server();
                let lost = &ran[self.table.signatures().len()..];
                self.undone.extend(lost.iter().map(|own| (own.0, own.1)));
                self.restarts += 1;
            }
            _ => {
                self.checkpoint = Save::from_bytes(
                    &self.table.server.checkpoint().to_bytes(Default::default()).unwrap(),
                )
                .unwrap();
            }
        }
    }

    fn check(&self) {
        let signatures = self.table.signatures();
        for (who, (guest, record)) in (0..).zip(self.table.guests.iter().zip(&self.records)) {
            assert_eq!(guest.client.stats().desyncs, 0);
            let ran: Vec<_> =
                signatures.iter().filter(|own| own.0 == who).map(|own| own.1).collect();
            assert!(ran.is_sorted_by(|a, b| a < b), "guest {who} had {ran:?} run");
            let chimes: Vec<_> = taken(&record.chimes).iter().map(|chime| chime.0).collect();
            let starts = guest.news.iter().filter(|news| matches!(news, News::Started)).count();
            // Only a new connection passes over any, and only a restart takes time back.
            let gaps = chimes.array_windows().filter(|[a, b]| a + 3 != *b).count();
            assert!(gaps < starts.max(1), "guest {who} heard {chimes:?}");
            assert!(
                chimes.array_windows().filter(|[a, b]| a >= b).count() <= self.restarts,
                "guest {who} heard {chimes:?}"
            );
            if guest.reason() == Some(Reason::Left) {
                continue;
            }
            assert_eq!(chimes.last(), Some(&((self.table.server.simulation().tick() - 1) / 3 * 3)));
            // Nothing is wrong with any of them, so only the lack of a match or a seat can refuse one.
            let is_refused = |count| {
                let act = Some(Act::Sign(who, count));
                guest.news.iter().any(|news| {
                    matches!(news, News::Rejected { command, why, .. }
                        if command.get() == act && (why.contains("not in a match") || why.contains("the seat was lost")))
                })
            };
            for count in 1..=record.signed {
                assert!(
                    ran.contains(&count)
                        || self.undone.contains(&(who, count))
                        || is_refused(count),
                    "guest {who} lost {count}, and was told {:?}",
                    guest.rejections()
                );
            }
        }
    }
}

fn weather_a_storm(seed: u64) -> Hash {
    let mut storm = Storm::new(seed);
    let weather = storm.weather();
    storm.table.network.set_conditions(weather);
    (0..3).for_each(|_| storm.join());
    let mut trails = Trails::default();
    for _ in 0..20 * 60 {
        storm.act();
        if storm.random.chance(0.012).unwrap() {
            storm.strike();
        }
        storm.table.frame();
        if storm.mode == Mode::State {
            trails.check(&storm.table);
        }
    }
    storm.table.network.set_conditions(Conditions::new().delay(0.02));
    // Long enough for the seats of those who left unheard to be given up, which fair mode waits for.
    storm.table.run(14.0);
    storm.table.until(|table| {
        table.guests.iter().all(|guest| guest.client.is_playing() || guest.reason().is_some())
    });
    let calm = storm.table.server.simulation().tick();
    storm.table.run(3.0);
    let now = storm.table.server.simulation().tick();
    assert!(now - calm >= 55, "the server ran {} ticks of 60", now - calm);
    for guest in storm.table.guests.iter().filter(|guest| guest.reason() != Some(Reason::Left)) {
        assert!(
            guest.client.is_playing() && guest.client.stats().confirmed_tick + 10 > now,
            "{:?}",
            guest.client.farewell()
        );
    }
    storm.table.finish(storm.mode);
    storm.check();
    storm.table.server.simulation_mut().hash()
}

/// Runs the even seeds or the odd ones, so that two tests share the work.
pub fn run_seeds(usual: &str, share: u64, run: fn(u64) -> Hash) {
    #[expect(clippy::disallowed_methods, reason = "it only chooses the seeds")]
    let seeds = std::env::var("TICKWRIGHT_SEEDS").unwrap_or(usual.into());
    let (first, end) = seeds.split_once("..").expect("seeds are given as FIRST..END");
    let seeds =
        (first.parse::<u64>().unwrap()..end.parse().unwrap()).filter(|seed| seed % 2 == share);
    let failed: Vec<_> =
        seeds.filter(|seed| std::panic::catch_unwind(|| run(*seed)).is_err()).take(5).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

#[test]
fn everything_comes_right_after_the_faults_of_the_even_seeds() {
    run_seeds("0..240", 0, weather_a_storm);
}

#[test]
fn everything_comes_right_after_the_faults_of_the_odd_seeds() {
    run_seeds("0..240", 1, weather_a_storm);
}

#[test]
fn a_seed_repeats() {
    (0..3).for_each(|seed| assert_eq!(weather_a_storm(seed), weather_a_storm(seed)));
}
