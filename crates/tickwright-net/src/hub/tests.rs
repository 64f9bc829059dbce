//! The hub's limits, and what its relay will not carry.

use tickwright_core::{Random, Rules};

use super::directory::SocketId;
use super::fuzzing::*;
use super::protocol::*;
use super::relay::Address;
use crate::RoomCode;

const DATA: &[u8] = &[23; 952];

impl Bench {
    /// The last that a socket is sent in answer.
    fn ask(&mut self, socket: u64, message: &ToHub) -> Option<FromHub> {
        self.sent.clear();
        self.send(socket, &encode(message));
        self.sent.iter().rfind(|(to, _)| *to == SocketId(socket)).map(|(_, answer)| answer.clone())
    }

    fn refusal(&mut self, socket: u64, message: &ToHub) -> Option<String> {
        let Some(FromHub::Refused(farewell)) = self.ask(socket, message) else { return None };
        Some(farewell.detail)
    }

    /// Connects a member from an address of their own, and gives the code of the room that they enter.
    fn enter(&mut self, socket: u64, room: u64) -> RoomCode {
        self.connect(socket, socket as u8);
        let Some(FromHub::Status(status)) = self.ask(socket, &enter(socket, room, None)) else {
            panic!("refused")
        };
        status.membership.code.unwrap()
    }

    /// Introduces a guest and a host, and has ICE check the relay from the address of each.
    fn link(&mut self, guest: u64, host: u64) {
        self.ask(guest, &describe(guest, host));
        self.ask(host, &describe(host, guest));
        for (from, to) in [(guest, host), (host, guest), (guest, host)] {
            self.relay(udp(from as u8), &check(from, to, to));
            self.relay(udp(to as u8), &answer(from));
        }
    }
}

fn join(socket: u64, code: RoomCode) -> ToHub {
    ToHub::Enter {
        member: MemberKey(socket.into()),
        game: Rules::new().identity(),
        entry: Entry::Code(code),
    }
}

#[test]
fn one_address_has_only_so_many_rooms_and_connections_and_others_have_theirs() {
    let mut bench = Bench::new(2, 1000);
    for socket in 10..13 {
        bench.connect(socket, 1);
        let refusal = bench.refusal(socket, &enter(socket, socket, None));
        assert_eq!(refusal.is_some_and(|why| why.contains("2 at a time")), socket == 12);
    }
    bench.enter(2, 2);
    bench.directory.hang_up(SocketId(10));
    assert!(bench.refusal(12, &enter(12, 12, None)).unwrap().contains("2 in a minute"));
    bench.pass(29.0);
    bench.ask(12, &ToHub::KeepAlive);
    bench.pass(2.0);
    assert_eq!(bench.refusal(12, &enter(12, 12, None)), None);

    bench.sent.clear();
    (100..140).for_each(|socket| bench.connect(socket, 9));
    let is_refusal = |sent: &&(_, FromHub)| matches!(&sent.1, FromHub::Refused(why) if why.detail.contains("32 connections"));
    assert_eq!(bench.sent.iter().filter(is_refusal).count(), 8);
}

#[test]
fn after_twenty_wrong_codes_even_a_right_one_waits_unless_it_is_public() {
    let mut bench = Bench::new(16, 1000);
    let private = bench.enter(2, 2);
    let public = bench.enter(3, 3);
    for socket in 10..30 {
        bench.connect(socket, 1);
        assert_eq!(
            bench.refusal(socket, &join(socket, "AAAA".parse().unwrap())).unwrap(),
            "no room has the code AAAA"
        );
        bench.directory.hang_up(SocketId(socket));
    }
    bench.pass(6.0);
    bench.connect(30, 1);
    assert!(bench.refusal(30, &join(30, private)).unwrap().contains("too many wrong codes"));
    assert_eq!(bench.refusal(30, &join(30, public)), None);
    bench.connect(31, 5);
    assert_eq!(bench.refusal(31, &join(31, private)), None);
    bench.pass(5.0);
    assert_eq!(bench.refusal(30, &join(30, private)), None);
}

#[test]
fn a_flood_or_a_bad_message_is_refused_in_words_and_closes_its_socket_alone() {
    let mut bench = Bench::new(1, 1000);
    bench.enter(2, 2);
    bench.connect(1, 1);
    let refusal = (0..200).find_map(|_| bench.refusal(1, &ToHub::KeepAlive));
    assert!(refusal.unwrap().contains("16 messages in a second"));
    for (bytes, words) in [
        (&[9, 0][..], "versions 9 and 1"),
        (&[], "empty"),
        (&[1; 2000], "1024 bytes"),
        (&[1, 100], "ends in the middle"),
    ] {
        bench.connect(5, 5);
        bench.send(5, bytes);
        let Some((_, FromHub::Refused(why))) = bench.sent.last() else { panic!("{bytes:?}") };
        assert!(why.detail.contains(words), "{why}");
        assert_eq!(bench.directory.socket_count(), 1);
    }
}

#[test]
fn a_room_has_its_code_again_after_a_restart_unless_another_has_taken_that() {
    let code = Bench::new(16, 1000).enter(2, 2);
    let mut bench = Bench::new(16, 1000);
    for (room, keeps_it) in [(2, true), (4, false)] {
        bench.connect(room, 1);
        let Some(FromHub::Status(status)) = bench.ask(room, &enter(room, room, Some(code))) else {
            panic!("refused")
        };
        assert_eq!(status.membership.code == Some(code), keeps_it);
    }
}

#[test]
fn a_member_is_believed_about_a_later_host_only_just_after_a_restart() {
    let code = Bench::new(16, 1000).enter(2, 2);
    for (half_minutes, is_believed) in [(1, true), (3, false)] {
        let mut bench = Bench::new(16, 1000);
        bench.connect(2, 2);
        let Some(FromHub::Status(status)) = bench.ask(2, &enter(2, 2, Some(code))) else {
            panic!("refused")
        };
        for _ in 0..half_minutes {
            bench.pass(29.0);
            bench.ask(2, &ToHub::KeepAlive);
        }

        let member = MemberKey(3);
        let entry = Entry::Key(Membership { term: 1, host: member.id(), ..status.membership });
        bench.connect(3, 3);
        let claim = ToHub::Enter { member, game: Rules::new().identity(), entry };
        let Some(FromHub::Status(status)) = bench.ask(3, &claim) else { panic!("refused") };
        assert_eq!(status.membership.host == member.id(), is_believed);
    }
}

#[test]
fn only_a_server_with_the_right_to_can_register() {
    let mut bench = Bench::new(16, 1000);
    bench.connect(1, 1);
    let offer = Offer {
        game: Rules::new().identity(),
        secret: Some([0; 32]),
        join_address: "a:1".into(),
        free_seats: 9,
    };
    assert!(
        bench.refusal(1, &ToHub::Offer(offer)).unwrap().contains("only those on its own machine")
    );
    let found = bench.ask(1, &ToHub::QuickMatch(Rules::new().identity()));
    assert!(matches!(found, Some(FromHub::QuickMatch(QuickMatch::Nothing))));
}

#[test]
fn the_relay_carries_only_what_a_host_and_its_own_guest_send_each_other() {
    let mut bench = Bench::new(16, 1_000_000);
    for (socket, room) in [(2, 2), (3, 2), (4, 2), (6, 6)] {
        bench.enter(socket, room);
    }
    bench.link(3, 2);
    assert_eq!(bench.relay(udp(3), DATA), [udp(2)]);
    assert_eq!(bench.relay(udp(2), DATA), [udp(3)]);

    // Two guests, and the members of two rooms, are not introduced.
    for (one, other) in [(4, 3), (6, 2)] {
        bench.sent.clear();
        bench.link(one, other);
        assert!(bench.sent.is_empty() && bench.relay(udp(one as u8), DATA).is_empty());
    }
    // A stranger cannot become a leg without the password, and only DTLS is carried.
    assert!(
        bench.relay(udp(9), &check(3, 2, 9)).is_empty() && bench.relay(udp(9), DATA).is_empty()
    );
    assert!(bench.relay(udp(3), b"\x80 anything else").is_empty());
    // An address that has answered nothing is sent no data, whoever claims to be there.
    assert_eq!(bench.relay(udp(9), &check(3, 2, 2)), [udp(2)]);
    assert_eq!(bench.relay(udp(2), DATA), [udp(3)]);

    bench.directory.hang_up(SocketId(3));
    bench.take_outputs();
    bench.pass(11.0);
    assert!(bench.relay(udp(3), DATA).is_empty() && bench.relay(udp(2), DATA).is_empty());
}

#[test]
fn a_player_who_gets_only_tcp_is_sent_nothing_but_checks_by_udp() {
    let mut bench = Bench::new(16, 1_000_000);
    bench.enter(2, 2);
    bench.enter(3, 2);
    bench.ask(3, &describe(3, 2));
    bench.ask(2, &describe(2, 3));
    let tcp = Address::Tcp(7);
    bench.relay(udp(3), &check(3, 2, 2));
    bench.relay(tcp, &check(3, 2, 2));
    assert_eq!(bench.relay(udp(2), &check(2, 3, 3)), [udp(3), tcp]);
    assert_eq!(bench.relay(tcp, &answer(2)), [udp(2)]);
    assert_eq!(bench.relay(udp(2), DATA), [tcp]);
    bench.relay(udp(3), &answer(2));
    assert_eq!(bench.relay(udp(2), DATA), [udp(3)]);
}

#[test]
fn an_address_past_its_rate_is_told_so_and_costs_no_other_anything() {
    let mut bench = Bench::new(16, 10_000);
    bench.enter(2, 2);
    bench.enter(3, 2);
    bench.link(3, 2);
    bench.pass(5.0);
    assert_eq!((0..100).filter(|_| !bench.relay(udp(3), DATA).is_empty()).count(), 40);
    assert_eq!(bench.relay.to_warn, [SocketId(3)]);
    assert_eq!(bench.relay(udp(2), DATA), [udp(3)]);
    bench.pass(1.0);
    assert_eq!((0..100).filter(|_| !bench.relay(udp(3), DATA).is_empty()).count(), 10);
}

#[test]
fn no_script_of_messages_and_packets_causes_a_panic_or_leaves_anything_behind() {
    let mut random = Random::new(16);
    for _ in 0..600 {
        run_hub_script(&Vec::from_iter((0..600).map(|_| random.word() as u8)));
    }
}
