//! Two links on a path that can be made narrow, long or lossy: how fast they send, and what they resend.

use tickwright_core::{Random, math};

use super::{Datagram, KEEP_ALIVE_SECONDS, Link};
use crate::Conditions;
use crate::transport::{BottleneckQueue, DelayLine};

const FRAME: f64 = 1.0 / 60.0;
const BANDWIDTH: f64 = 1e6;

/// A link, and its packets that are on their way.
struct End {
    link: Link,
    bottleneck: BottleneckQueue,
    line: DelayLine<Vec<u8>>,
}

struct Path {
    sender: End,
    receiver: End,
    conditions: Conditions,
    random: Random,
    frames: u32,
    frames_per_tick: u32,
    /// The bytes of unreliable messages that the sender would like to send in a second.
    demand: f64,
    /// Those that it sends besides, whether or not there is room, as a client does its inputs.
    unbudgeted: f64,
}

/// What happened to the sender's datagrams over some time. Rates are in bytes a second.
#[derive(Debug, Default)]
struct Measured {
    sent: f64,
    delivered: f64,
    /// The time that the first datagram of a tick spent in the bottleneck.
    mean_queue_seconds: f64,
}

impl End {
    fn new() -> Self {
        let link = Link::new(1, 1100, BANDWIDTH, 0.0);
        Self { link, bottleneck: BottleneckQueue::default(), line: DelayLine::default() }
    }

    /// Gives the bytes sent.
    fn flush(&mut self, now: f64, conditions: &Conditions, random: &mut Random) -> usize {
        let mut sent_bytes = 0;
        self.link.flush(now, |datagram| {
            sent_bytes += datagram.len();
            if let Some(through_at) = self.bottleneck.pass(now, datagram.len(), conditions) {
                self.line.put(through_at, datagram.to_vec(), conditions, random);
            }
        });
        sent_bytes
    }

    /// Gives the bytes that came.
    fn receive_from(&mut self, other: &mut Self, now: f64) -> usize {
        let mut received_bytes = 0;
        while let Some(datagram) = other.line.take(now) {
            received_bytes += datagram.len();
            self.link.receive(now, &datagram[Datagram::HEADER_BYTES..]).unwrap();
        }
        received_bytes
    }
}

impl Path {
    fn new(seed: u64, conditions: Conditions, demand: f64) -> Self {
        Self {
            sender: End::new(),
            receiver: End::new(),
            conditions,
            random: Random::new(seed),
            frames: 0,
            frames_per_tick: if seed.is_multiple_of(2) { 3 } else { 1 },
            demand,
            unbudgeted: 0.0,
        }
    }

    /// Sends as much of the demand as there is room for, or else only a heartbeat.
    fn tick(&mut self, now: f64) {
        let link = &mut self.sender.link;
        let seconds = FRAME * f64::from(self.frames_per_tick);
        let budget = math::min(link.unreliable_budget(now, seconds), self.demand * seconds);
        let bytes = budget + self.unbudgeted * seconds;
        for message in vec![0; bytes as usize + 8].chunks(link.room()) {
            link.send_unreliable(message);
        }
        self.receiver.link.send_unreliable([0; 20]);
    }

    fn run(&mut self, seconds: f64) -> Measured {
        let mut measured = Measured::default();
        let ticks = seconds / FRAME / f64::from(self.frames_per_tick);
        for _ in 0..(seconds / FRAME).round() as u32 {
            self.frames += 1;
            let now = f64::from(self.frames) * FRAME;
            measured.delivered +=
                self.receiver.receive_from(&mut self.sender, now) as f64 / seconds;
            self.sender.receive_from(&mut self.receiver, now);
            if self.frames.is_multiple_of(self.frames_per_tick) {
                self.tick(now);
                measured.mean_queue_seconds += self.sender.bottleneck.wait_seconds(now) / ticks;
            }
            measured.sent +=
                self.sender.flush(now, &self.conditions, &mut self.random) as f64 / seconds;
            self.receiver.flush(now, &self.conditions, &mut self.random);
        }
        measured
    }

    fn run_under(&mut self, passing: Conditions, seconds: f64) -> Measured {
        let usual = std::mem::replace(&mut self.conditions, passing);
        let measured = self.run(seconds);
        self.conditions = usual;
        measured
    }

    /// Sends a reliable message, and gives the time until it is known to have come, up to a minute.
    fn seconds_to_deliver(&mut self, bytes: usize) -> f64 {
        self.sender.link.send_reliable(&vec![7; bytes]);
        let mut seconds = 0.0;
        while !self.sender.link.is_delivered() && seconds < 60.0 {
            self.run(FRAME);
            seconds += FRAME;
        }
        seconds
    }
}

#[test]
fn on_a_narrow_path_the_rate_settles_near_the_capacity_with_a_short_queue_and_recovers() {
    let mut seed = 0;
    for capacity in [10_000, 40_000, 250_000] {
        for (delay, jitter, loss) in [(0.005, 0.0, 0.0), (0.05, 0.01, 0.02), (0.15, 0.03, 0.1)] {
            for queue_seconds in [0.03, 0.25, 2.0] {
                seed += 1;
                let wide = Conditions::new().delay(delay).jitter(jitter).loss(loss);
                let mut path = Path::new(seed, wide, 500_000.0);
                path.run(2.0);
                path.conditions = wide.bottleneck(capacity, queue_seconds);
                path.run(10.0);
                let settled = path.run(40.0);
                let case = format!("{:?}: {settled:?}", path.conditions);
                let used_share = settled.delivered / (1.0 - loss) / f64::from(capacity);
                // A tick's datagrams come together, and a queue that is shorter than a tick drops some.
                let holds_a_tick = queue_seconds > FRAME * f64::from(path.frames_per_tick);
                assert!(used_share > if holds_a_tick { 0.75 } else { 0.55 }, "{case}");
                assert!(settled.sent < 1.1 * f64::from(capacity), "{case}");
                assert!(settled.mean_queue_seconds < 0.06, "{case}");

                path.conditions = wide;
                path.run(16.0);
                assert!(path.run(2.0).sent > 450_000.0, "{case}");
            }
        }
    }
}

#[test]
fn loss_and_jitter_alone_hardly_slow_it() {
    for seed in 0..4 {
        for demand in [5_000.0, 200_000.0] {
            for (jitter, loss) in [(0.0, 0.05), (0.0, 0.3), (0.1, 0.2), (0.02, 0.5)] {
                let mut path = Path::new(seed, Conditions::new().delay(0.05), demand);
                let clean = path.run(2.0);
                let noisy = path.conditions.jitter(jitter).reordering(jitter).duplication(jitter);
                path.conditions = noisy.loss(loss);
                let share = path.run(30.0).sent / clean.sent;
                let least_share = if jitter == 0.0 { 0.97 } else { 0.75 };
                assert!(share > least_share, "{seed}, {demand}, {:?}: {share}", path.conditions);
            }
        }
    }
}

#[test]
fn a_longer_route_or_an_outage_is_not_taken_for_congestion_for_long() {
    for seed in 0..2 {
        for delay in [0.06, 0.1, 0.2, 0.45] {
            let mut path = Path::new(seed, Conditions::new().delay(0.02), 100_000.0);
            let before = path.run(2.0);
            path.conditions = path.conditions.delay(delay);
            path.run(3.5);
            assert!(path.run(1.0).sent > 0.99 * before.sent, "{seed}, {delay}");
        }
        for seconds in [0.2, 0.35, 1.0, 5.0] {
            let conditions = Conditions::new().delay(0.02);
            let mut path = Path::new(seed, conditions, 100_000.0);
            let before = path.run(2.0);
            path.conditions = Conditions::partition();
            path.run(seconds);
            path.conditions = conditions;
            assert!(path.run(3.0).sent > 0.99 * before.sent, "{seed}, {seconds}");
        }
    }
}

#[test]
fn a_burst_goes_at_once_after_trouble_that_has_passed() {
    let usual = Conditions::new().delay(0.01);
    // The trouble, how long it lasts, and the time in which it has to be forgotten.
    let troubles = [
        (usual.delay(0.05), 0.4, 1.0),
        (usual.delay(0.05), 0.7, 1.0),
        (usual.delay(0.16), 0.6, 5.0),
        (usual.loss(0.7), 1.5, 7.0),
    ];
    for seed in 0..6 {
        for demand in [2_500.0, 30_000.0] {
            for (trouble, seconds, calm_seconds) in troubles {
                let mut path = Path::new(seed, usual, demand);
                path.run(2.0 + 0.035 * seed as f64);
                path.run_under(trouble, seconds);
                path.run(calm_seconds);
                let case = format!("{seed}, {demand}, {trouble:?} for {seconds} s");
                assert!(!path.sender.link.is_congested(), "{case}");
                assert!(path.seconds_to_deliver(300_000) < 0.5, "{case}");
            }
        }
    }
}

#[test]
fn a_delay_that_grows_as_the_sender_falls_quiet_is_not_put_down_to_the_quiet_rate() {
    let usual = Conditions::new().delay(0.01);
    for seed in 0..6 {
        let mut path = Path::new(seed, usual, 200_000.0);
        path.run(2.0 + 0.035 * seed as f64);
        path.run_under(usual.delay(0.05), 0.5);
        path.demand = 2_500.0;
        for step in 1..8 {
            path.run_under(usual.delay(0.05 + 0.01 * f64::from(step)), 0.2);
        }
        path.run(1.0);
        let seconds = path.seconds_to_deliver(300_000);
        assert!(seconds < 0.5, "{seed}: {seconds} s");
    }
}

#[test]
fn a_delay_that_comes_every_few_seconds_does_not_wear_the_rate_down() {
    let usual = Conditions::new().delay(0.01);
    for seed in 0..2 {
        for demand in [2_500.0, 30_000.0] {
            let mut path = Path::new(seed, usual, demand);
            let before = path.run(2.0);
            for blip in 0..12 {
                path.run_under(usual.delay(0.05), 0.45);
                path.run(1.0);
                let after = path.run(1.0 + 0.05 * f64::from(blip));
                assert!(after.sent > 0.97 * before.sent, "{seed}, {demand}, {blip}: {after:?}");
            }
            assert!(path.seconds_to_deliver(300_000) < 0.5, "{seed}, {demand}");
        }
    }
}

#[test]
fn a_narrow_path_keeps_its_limit_through_a_quiet_time_with_a_passing_delay() {
    for seed in 0..2 {
        let narrow = Conditions::new().delay(0.01).bottleneck(100_000, 0.25);
        let mut path = Path::new(seed, narrow, 500_000.0);
        path.run(6.0);
        path.demand = 2_500.0;
        path.run(1.0);
        path.run_under(narrow.delay(0.05), 0.5);
        path.run(1.0);
        path.demand = 500_000.0;
        let busy = path.run(0.5);
        assert!((80_000.0..150_000.0).contains(&busy.sent), "{seed}: {busy:?}");
    }
}

#[test]
fn a_path_that_is_only_a_little_too_narrow_has_a_short_queue_too() {
    for seed in 0..2 {
        for demand in [41_000.0, 48_000.0, 56_000.0, 70_000.0] {
            let narrow = Conditions::new().delay(0.03).bottleneck(40_000, 2.0);
            let mut path = Path::new(seed, narrow, demand);
            path.run(5.0);
            let settled = path.run(20.0);
            assert!(settled.delivered > 34_000.0, "{seed}, {demand}: {settled:?}");
            assert!(settled.mean_queue_seconds < 0.06, "{seed}, {demand}: {settled:?}");
        }
    }
}

#[test]
fn a_large_message_crosses_a_narrow_path_at_its_capacity_and_not_much_of_it_twice() {
    // Most of what is lost goes at the start, before there is any sign.
    for (seed, queue_seconds, most_sent) in [(0, 0.03, 3.8e6), (1, 0.25, 2.8e6), (2, 2.0, 2.8e6)] {
        let narrow = Conditions::new().delay(0.05).bottleneck(50_000, queue_seconds);
        let mut path = Path::new(seed, narrow, 0.0);
        path.sender.link.send_reliable(&vec![7; 2_000_000]);
        let mut seconds = 0.0;
        let mut sent = 0.0;
        while !path.sender.link.is_delivered() && seconds < 200.0 {
            sent += path.run(1.0).sent;
            seconds += 1.0;
        }
        assert!(seconds < 48.0 && sent < most_sent, "{queue_seconds}: {seconds} s, {sent} bytes");
        assert_eq!(path.receiver.link.next_reliable(usize::MAX).unwrap().unwrap().len(), 2_000_000);
    }
}

#[test]
fn unreliable_messages_that_ignore_the_limit_do_not_starve_reliable_ones() {
    for seed in 0..2 {
        for queue_seconds in [0.1, 0.5] {
            let narrow = Conditions::new().delay(0.03).loss(0.05).bottleneck(20_000, queue_seconds);
            let mut path = Path::new(seed, narrow, 100_000.0);
            path.run(8.0);
            path.unbudgeted = 21_000.0;
            for command in 0..20 {
                path.run(0.3);
                let seconds = path.seconds_to_deliver(300);
                assert!(seconds < 3.0, "{seed}, {queue_seconds}, {command}: {seconds} s");
            }
        }
    }
}

#[test]
fn segments_that_are_due_to_be_resent_have_room_kept_for_them() {
    let narrow = Conditions::new().delay(0.02).bottleneck(40_000, 0.25);
    let mut path = Path::new(1, narrow, 100_000.0);
    path.run(8.0);
    path.demand = 0.0;
    path.sender.link.send_reliable(&[7; 4000]);
    path.run_under(Conditions::partition(), 0.5);
    assert_eq!(path.sender.link.backlog(), 0);

    // The next packet that gets through shows that the segments did not.
    let now = f64::from(path.frames) * FRAME + KEEP_ALIVE_SECONDS;
    let (sender, receiver) = (&mut path.sender.link, &mut path.receiver.link);
    sender.flush(now, |packet| _ = receiver.receive(now, &packet[Datagram::HEADER_BYTES..]));
    let before = sender.unreliable_budget(now, 1.0);
    receiver.flush(now, |packet| _ = sender.receive(now, &packet[Datagram::HEADER_BYTES..]));
    let kept_bytes = before - sender.unreliable_budget(now, 1.0);
    assert!((4000.0..4100.0).contains(&kept_bytes), "{kept_bytes}");
}

#[test]
fn nothing_is_resent_into_a_link_that_is_down_and_all_of_it_as_soon_as_that_is_back() {
    let conditions = Conditions::new().delay(0.05);
    let mut path = Path::new(0, conditions, 0.0);
    let idle = path.run(2.0);
    path.conditions = Conditions::partition();
    path.sender.link.send_reliable(&vec![7; 50_000]);
    path.run(1.0);
    assert!(path.run(8.0).sent < 1.1 * idle.sent);
    path.conditions = conditions;
    path.run(0.5);
    assert!(path.sender.link.is_delivered());
}

#[test]
fn a_segment_that_is_always_lost_is_resent_less_and_less_often() {
    let mut path = Path::new(0, Conditions::new(), 0.0);
    path.run(1.0);
    path.sender.link.send_reliable(&[7; 900]);
    let mut sent_at = Vec::new();
    for frame in 61..600 {
        let now = f64::from(frame) * FRAME;
        // The path drops large datagrams, and passes the small ones between them.
        path.sender.link.flush(now, |datagram| {
            if datagram.len() > 900 {
                sent_at.push(now);
            } else {
                path.receiver.link.receive(now, &datagram[Datagram::HEADER_BYTES..]).unwrap();
            }
        });
        path.receiver.link.flush(now, |datagram| {
            path.sender.link.receive(now, &datagram[Datagram::HEADER_BYTES..]).unwrap();
        });
    }
    let gaps: Vec<_> = sent_at.array_windows().map(|[earlier, later]| later - earlier).collect();
    assert!(
        gaps[0] < 0.25 && (1.9..2.1).contains(gaps.last().unwrap()) && gaps.len() < 12,
        "{gaps:?}"
    );
}
