//! A trick-taking game for three, with hidden hands, chat, refused plays and a campaign that
//! outlives its server. The server and its clients run in one process, with no clock.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::mpsc::channel;

use tickwright::net::{Client, Hosting, Joining, Secrets, Server, SimulatedNetwork};
use tickwright::{Driver, prelude::*};

const SEATS: u16 = 3;

/// A rank and a suit.
#[derive(State, Clone, Copy, PartialEq)]
struct Card(u8, char);
#[derive(State, Clone)]
struct Hand(Seat, Vec<Card>);
#[derive(State, Clone)]
struct Deck(Vec<Card>);
#[derive(State, Clone)]
struct Name(String);
/// The tricks of all rounds. They go by name, since a player may come back to another seat.
#[derive(State, Clone, Default)]
struct Standings(BTreeMap<String, u32>);

// Three commands, and two events.
#[derive(State, Clone)]
struct Deal;
#[derive(State, Clone)]
struct Play(Card);
#[derive(State, Clone)]
struct Say(String);
#[derive(State, Clone)]
struct Said(Seat, String);
#[derive(State, Clone)]
struct Refused(Seat, String);

fn rules() -> Rules {
    Rules::new()
        .game("cards")
        .join_data::<Name>()
        .command::<Deal>()
        .command::<Play>()
        .event::<Said>()
        .event::<Refused>()
        .resource(Deck(Vec::new()))
        .resource(Standings::default())
        .first_phase(Lobby)
        .phase::<Round>()
        .system(chat)
        .secrets()
        .owned_by(|hand: &Hand| hand.0)
        .owner_only::<Hand>()
        .server_only::<Deck>()
        .audience(|_, seat, said: &Event<Said>| seat != said.data.0)
        .audience(|_, seat, refused: &Event<Refused>| seat == refused.data.0)
}

fn chat(lines: Commands<Say>, mut deferred: Deferred) {
    let said = lines.iter().filter_map(|(seat, Say(text))| Some(Said(seat?, text)));
    said.for_each(|said| deferred.emit(said));
}

/// The hands that are in a world: all on the server, and on a client its own.
fn hands(world: &World) -> Result<Vec<(Entity, Hand)>> {
    Ok(world.query::<&Hand, ()>()?.iter().map(|(entity, hand)| (entity, hand.clone())).collect())
}

#[derive(State, Clone)]
struct Lobby;

impl Phase for Lobby {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        let Some(Deal) = command.get() else { return Ok(Next::stay()) };
        let pack = ['♠', '♥', '♦'].map(|suit| [6, 7, 8, 9].map(|rank| Card(rank, suit)));
        let mut deck = world.resource_mut::<Secrets>()?.shuffle(pack.as_flattened());
        for seat in (0..SEATS).map(Seat) {
            world.spawn(Hand(seat, deck.drain(..3).collect()))?;
        }
        world.resource_mut::<Deck>()?.0 = deck;
        Ok(Next::push(Round::default()))
    }
}

/// Each plays a card and draws one. The highest of the suit that was led wins, and leads next.
#[derive(State, Clone, Default)]
struct Round {
    turn: Seat,
    trick: Vec<(Seat, Card)>,
}

impl Phase for Round {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        let (Some(seat), Some(Play(card))) = (command.seat(), command.get()) else {
            return Ok(Next::stay());
        };
        let own = hands(world)?.into_iter().find(|(_, hand)| hand.0 == seat);
        let why = match own {
            _ if seat != self.turn => "it is not your turn",
            Some((entity, hand)) if hand.1.contains(&card) => {
                return self.play(world, entity, hand, card);
            }
            _ => "you have no such card",
        };
        world.emit(Refused(seat, why.into()))?;
        Ok(Next::stay())
    }
}

impl Round {
    fn play(&mut self, world: &mut World, entity: Entity, hand: Hand, card: Card) -> Result<Next> {
        let Hand(seat, mut cards) = hand;
        cards.retain(|&held| held != card);
        cards.extend(world.resource_mut::<Deck>()?.0.pop());
        if cards.is_empty() {
            world.despawn(entity)?;
        } else {
            world.insert(entity, Hand(seat, cards))?;
        }

        self.trick.push((seat, card));
        self.turn = Seat((seat.0 + 1) % SEATS);
        if self.trick.len() == usize::from(SEATS) {
            let (_, Card(_, led)) = self.trick[0];
            let best = self.trick.drain(..).max_by_key(|&(_, card)| (card.1 == led, card.0));
            self.turn = best.map_or(seat, |(winner, _)| winner);
            if let Some(Name(name)) = world.join_data(self.turn) {
                *world.resource_mut::<Standings>()?.0.entry(name).or_default() += 1;
            }
        }
        Ok(if hands(world)?.is_empty() { Next::done() } else { Next::stay() })
    }
}

/// A server, and its clients in the order of their seats.
struct Room {
    server: Server,
    players: Vec<(Client, Simulation)>,
}

impl Room {
    fn open(table: Simulation, names: [&str; SEATS as usize]) -> Result<Self> {
        let network = SimulatedNetwork::new("cards");
        let server = Hosting::new().seats(SEATS).start(table, network.server())?;
        let mut room = Self { server, players: Vec::new() };
        for name in names {
            let joining = Joining::new(rules()).join_data(Name(name.into()));
            room.players.push(joining.connect(network.client())?);
            room.settle()?; // Each gets the lowest seat that is free.
        }
        Ok(room)
    }

    /// Lets a second pass, in which all that has been sent arrives and is answered.
    fn settle(&mut self) -> Result {
        for _ in 0..20 {
            for (client, view) in &mut self.players {
                client.advance(view, 0.05)?;
            }
            self.server.advance(0.05)?;
        }
        Ok(())
    }

    fn send(&mut self, seat: Seat, command: impl State) -> Result {
        self.players[usize::from(seat.0)].1.send(seat, command)?;
        self.settle()
    }

    fn view(&self, seat: Seat) -> &World {
        self.players[usize::from(seat.0)].1.world()
    }

    /// Bots play out the round from what their own clients show them. It gives the standings.
    fn play_round(&mut self) -> Result<BTreeMap<String, u32>> {
        while let Some(Round { turn, trick }) = self.view(Seat(0)).phase() {
            let view = self.view(turn);
            let [(_, Hand(owner, cards))] = &hands(view)?[..] else { panic!("it sees one hand") };
            assert!(*owner == turn && view.resource::<Deck>()?.0.is_empty());
            let led = trick.first().map(|(_, card)| card.1);
            let best = cards.iter().max_by_key(|card| (Some(card.1) == led, card.0));
            let card = *best.ok_or("the hand is empty")?;
            self.send(turn, Play(card))?;
            print!("{}{}{}", card.0, card.1, if trick.len() == 2 { " | " } else { " " });
        }
        let Standings(tricks) = self.view(Seat(0)).resource()?;
        println!("{tricks:?}");
        Ok(tricks.clone())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let names = ["Ann", "Bob", "Cy"];
    let mut room = Room::open(Simulation::new("table", TickRate::hz(20), rules())?, names)?;
    let (ann, bob) = (Seat(0), Seat(1));

    let (ears, heard) = channel();
    for (name, (_, view)) in names.into_iter().zip(&room.players) {
        let (left, right) = (ears.clone(), ears.clone());
        view.bus().subscribe(move |said: &Event<Said>| _ = left.send((name, said.data.1.clone())));
        view.bus().subscribe(move |no: &Event<Refused>| _ = right.send((name, no.data.1.clone())));
    }
    room.send(ann, Say("Good luck!".into()))?;
    room.send(ann, Deal)?;
    let in_deck = room.server.simulation().world().resource::<Deck>()?.0[0];
    room.send(bob, Play(in_deck))?;
    room.send(ann, Play(in_deck))?;
    let heard = heard.try_iter().map(|(name, words)| format!("{name} hears: {words}"));
    assert!(heard.inspect(|line| println!("{line}")).eq([
        "Bob hears: Good luck!",
        "Cy hears: Good luck!",
        "Bob hears: it is not your turn",
        "Ann hears: you have no such card",
    ]));

    room.play_round()?;
    room.send(ann, Deal)?;
    let before = room.play_round()?;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("campaign.save");
    Save::new(room.server.simulation_mut()).write(&path)?;
    room.server.close()?;
    room.settle()?;
    assert!(room.server.is_closed());
    println!("The server saves and stops. All join a new one, in other seats.");

    let mut room = Room::open(Save::read(&path)?.restore(rules())?, ["Cy", "Ann", "Bob"])?;
    assert_eq!(room.view(Seat(0)).resource::<Standings>()?.0, before);
    room.send(Seat(0), Deal)?;
    assert_eq!(room.play_round()?.values().sum::<u32>(), 3 * 4, "three rounds of four tricks");
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
