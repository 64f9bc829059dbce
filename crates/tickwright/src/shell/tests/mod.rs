//! The menus, worked as a player does, on a screen the size of a phone's.

mod touch;

use tickwright_core::State;

use super::keymaps::Keymaps;
use super::{Frame, Front, Launch, Opening, controls};
use crate::engine::{Action, Bindings, Control, Device, Engine, Key as Code, Options, Pad, Player};
use crate::math::UVec2;
use crate::render::egui::{Event, Key, Modifiers, PointerButton, Rect};
use crate::render::{Graphics, Screen};
use crate::scene::Assets;
use crate::{
    Campaign, Commands, Exit, Game, Next, Phase, ResMut, Result, Rules, Seat, Session, World,
};

const SIZE: UVec2 = UVec2::new(320, 600);

struct Desk {
    engine: Engine,
    screen: Screen,
}

impl Desk {
    fn new() -> Self {
        Self::of(Game::new("a game that has never been saved", Rules::new(), "name = 'one'"))
    }

    fn of(game: Game) -> Self {
        Self::of_size(game, SIZE)
    }

    fn of_size(game: Game, size: UVec2) -> Self {
        let screen = Screen::offscreen(size, Graphics::new()).unwrap();
        let launch = Launch::new(Opening::Menu, game.levels());
        let engine = (game.shell)(game, launch, &screen).unwrap();
        pollster::block_on(engine.start()).unwrap();
        Self { engine, screen }
    }

    fn frames(&self, count: usize) {
        (0..count).for_each(|_| self.engine.frame(0.01).unwrap());
    }

    fn place_of(&self, start: &str) -> Option<Rect> {
        let texts = self.screen.texts();
        let matching = texts.into_iter().filter(|(text, _)| text.starts_with(start));
        matching.min_by_key(|(text, _)| text.len()).map(|(_, place)| place)
    }

    /// Waits for a text that starts so, and sees that nothing on the screen is cut off.
    #[track_caller]
    fn find(&self, start: &str) -> Rect {
        for _ in 0..6000 {
            self.frames(1);
            if self.place_of(start).is_some() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        // What is new takes a few frames to settle.
        self.frames(3);
        let texts = self.screen.texts();
        for (text, place) in &texts {
            assert!(
                place.left() > 4.0 && place.right() < self.screen.size().x as f32 - 4.0,
                "{text}: {place}"
            );
        }
        self.place_of(start).unwrap_or_else(|| panic!("no {start:?} among {texts:?}"))
    }

    fn send(&self, event: Event) {
        self.screen.send(event);
        self.frames(1);
    }

    #[track_caller]
    fn click(&self, start: &str) {
        let pos = self.find(start).center();
        self.send(Event::PointerMoved(pos));
        for pressed in [true, false] {
            let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
            self.send(Event::PointerButton { pos, button, pressed, modifiers });
        }
    }

    fn press(&self, key: Key) {
        for pressed in [true, false] {
            let modifiers = Modifiers::NONE;
            self.send(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        }
    }

    fn enter_address(&self, address: &str) {
        self.click("A server's join address");
        self.send(Event::Paste(address.into()));
        self.press(Key::Enter);
    }
}

#[test]
fn mistakes_are_met_with_a_players_words_that_fit_the_screen() {
    let desk = Desk::new();
    desk.click("Join");
    desk.find("Type or paste the address");
    desk.enter_address("my friend's computer");
    desk.find("That is not a server's address");
    desk.click("Play");
    desk.find("F5, F9");
    desk.press(Key::F9);
    desk.find("There is no saved game yet");
}

#[test]
fn the_screen_says_what_a_match_waits_for() {
    let game = Game::new("a game for two", Rules::new(), "name = 'one'");
    let desk = Desk::of(game.hosting(|hosting| hosting.wait_for(2)));
    desk.click("Host");
    desk.click("Start");
    desk.find("Waiting for 2 more players");
}

#[test]
fn a_match_that_is_hosted_from_the_menu_has_a_seed_that_no_player_can_know() {
    let seeds = [(); 2].map(|()| {
        let desk = Desk::new();
        desk.click("Host");
        desk.find("Start");
        let seed =
            |session: &mut Session| session.server_mut().unwrap().simulation().seed().clone();
        desk.engine.with_session(seed).unwrap()
    });
    assert_ne!(seeds[0], seeds[1]);
}

#[test]
fn a_campaign_goes_on_and_back_alone_and_hosted_and_playing_again_begins_anew() {
    #[derive(State, Clone)]
    struct Route(Vec<String>);
    #[derive(State, Clone)]
    struct Walking;
    impl Phase for Walking {
        fn tick(&mut self, world: &mut World) -> Result<Next> {
            let stage = format!("{} {}", world.name(), world.tick().number());
            let Route(route) = world.resource_mut()?;
            route.push(stage);
            match route.len() {
                1 => world.go_to(Exit::to("crypt.toml"))?,
                2 => world.go_to(Exit::to("town.toml"))?,
                _ => return Ok(Next::done()),
            }
            Ok(Next::stay())
        }
    }
    let rules = Rules::new().first_phase(Walking).resource(Route(Vec::new()));
    let rules = rules.plugin(Campaign::new().resource::<Route>());
    let levels =
        Assets::embedded(&[("town.toml", b"name='town'"), ("crypt.toml", b"name='crypt'")]);
    let game = Game::with_assets("a campaign", rules, levels, "town.toml")
        .outcome(|world| world.resource::<Route>().unwrap().0.join(", "));

    let whole_route = "town 0, crypt 0, town 1";
    let alone = Desk::of(game.clone());
    alone.click("Play");
    alone.find(whole_route);
    alone.click("Play again");
    let is_in_the_crypt = (0..6000).any(|_| {
        alone.frames(1);
        std::thread::sleep(std::time::Duration::from_millis(10));
        alone.engine.with_simulation(|simulation| simulation.name() == "crypt").unwrap()
    });
    assert!(is_in_the_crypt);

    let hosted = Desk::of(game);
    hosted.click("Host");
    hosted.click("Start");
    hosted.find(whole_route);
}

#[derive(State, Action, Clone, Copy)]
enum Act {
    Forward,
    Right,
    DuckDown,
    Wave,
}

fn bindings() -> Bindings<Act> {
    Bindings::new()
        .bind("play", Act::Forward, Pad::LeftY)
        .bind_axis("play", Act::Forward, Code::KeyW, Code::KeyS)
        .bind_axis("play", Act::Forward, Code::ArrowUp, Code::ArrowDown)
        .bind_axis("play", Act::Right, Code::KeyD, Code::KeyA)
        .bind("play", Act::DuckDown, Pad::East)
        .bind("photo mode", Act::Wave, Code::KeyV)
}

fn panel_of(written: &[(&str, &str)], bindings: Bindings<Act>) -> Vec<String> {
    let engine = Engine::boot(None, Rules::new(), Options::new()).unwrap();
    let _player = engine.player(bindings, None);
    let lines = controls::lines(written, &engine.keymaps());
    lines.iter().map(|line| format!("{}: {}", line.controls, line.effect)).collect()
}

#[test]
fn the_panel_has_what_is_written_and_labelled_or_else_every_action_in_force() {
    let written = [("Drag", "select")];
    let labelled = bindings().label([Act::Forward, Act::Right], "run").label([Act::Wave], "wave");
    assert_eq!(panel_of(&written, labelled), ["Drag: select", "W A S D: run"]);
    assert_eq!(panel_of(&written, bindings()), ["Drag: select"]);
    assert_eq!(panel_of(&[], bindings()), ["W S: forward", "D A: right", "Pad east: duck down"]);
}

#[derive(State, Clone)]
struct Coins(u32);

/// A front with no feed, whose button pays in a coin.
struct Counter(#[expect(dead_code, reason = "the menus have its bindings")] Player<Act>);

impl Front for Counter {
    fn new(engine: &Engine, _: &Screen) -> Result<Self> {
        Ok(Self(engine.player(bindings(), None)))
    }

    fn frame(&mut self, frame: Frame<'_>) -> Result {
        let Coins(coins) = frame.simulation.world().resource()?;
        frame.ui.add_space(40.0);
        let button = frame.ui.vertical_centered(|ui| ui.button(format!("{coins} coins")));
        if button.inner.clicked() {
            frame.send(Coins(1));
        }
        Ok(())
    }
}

fn bank() -> Game {
    let pay_in = |payments: Commands<Coins>, mut bank: ResMut<Coins>| {
        bank.0 += payments.iter().filter(|(seat, _)| *seat == Some(Seat(0))).count() as u32;
    };
    Game::new("a bank", Rules::new().resource(Coins(0)).system(pay_in), "name = 'one'")
        .front::<Counter>()
}

#[test]
fn a_frames_command_is_sent_once_from_the_persons_seat_alone_or_hosting() {
    for clicks in [&["Play"][..], &["Host", "Start"]] {
        let desk = Desk::of(bank());
        for text in clicks {
            desk.click(text);
        }
        desk.find("Esc");
        desk.click("0 coins");
        desk.find("1 coins");
        desk.frames(30);
        desk.find("1 coins");
    }
}

#[test]
fn the_screen_of_controls_fits_and_escape_backs_out_of_it_a_step_at_a_time() {
    let desk = Desk::of(bank());
    desk.click("Controls");
    for line in ["forward", "back", "left", "duck down", "photo mode"] {
        desk.find(line);
    }
    desk.click("Pad east");
    desk.find("Press a key");
    desk.press(Key::Escape);
    desk.find("Pad east");
    desk.press(Key::Escape);
    desk.find("A BANK");
}

#[test]
fn a_games_setup_is_that_of_its_levels_and_of_matches_that_it_joins() {
    #[derive(State, Clone, PartialEq, Debug)]
    struct Gravity(u8);
    let game = Game::new("a game with a setup", Rules::new().resource(Gravity(0)), "name = 'one'");
    let game = game.setup(|setup| setup.settings(Gravity(9)));
    let level = pollster::block_on(game.levels().first()).unwrap();
    let (_, joined) = game.joining().connect(crate::net::in_process().1).unwrap();
    for simulation in [level, joined] {
        assert_eq!(simulation.world().resource::<Gravity>().unwrap(), &Gravity(9));
    }
}

#[test]
fn a_match_that_was_hosted_and_left_gives_up_its_port() {
    let desk = Desk::new();
    desk.click("Host");
    desk.find("https://");
    let (address, _) =
        desk.screen.texts().into_iter().find(|(text, _)| text.starts_with("https://")).unwrap();
    let socket = address["https://".len()..].split(['/', '#']).next().unwrap().to_owned();
    assert!(std::net::UdpSocket::bind(&socket).is_err(), "{socket}");
    desk.click("Leave");
    desk.find("Host");
    // Another test may take the port meanwhile, and will give it up too.
    let is_free = (0..6000).any(|_| {
        desk.frames(1);
        std::thread::sleep(std::time::Duration::from_millis(10));
        std::net::UdpSocket::bind(&socket).is_ok()
    });
    assert!(is_free, "{socket}");
}

#[test]
fn a_key_is_swapped_with_another_player_only_on_the_same_device() -> Result {
    let engine = Engine::boot(None, Rules::new(), Options::new())?;
    let jump = |control: Control| Bindings::new().bind("play", Act::Wave, control);
    let _players = [
        engine.player(jump(Code::KeyA.into()), Some(Device::Desk)),
        engine.player(jump(Code::KeyB.into()), Some(Device::Desk)),
        engine.player(jump(Pad::East.into()), Some(Device::Pad(0))),
        engine.player(jump(Pad::West.into()), Some(Device::Pad(1))),
    ];
    let keymaps = Keymaps::new("a game for four", engine.keymaps());
    assert_eq!(keymaps.set_control(0, 0, Code::KeyB.into())?, [0, 1]);
    assert_eq!(keymaps.set_control(2, 0, Pad::West.into())?, [2]);
    let controls = keymaps.all().iter().map(|keymap| keymap.rows()[0].control.in_words());
    assert_eq!(Vec::from_iter(controls), ["B", "A", "Pad west", "Pad west"]);
    assert!(!keymaps.all()[2].can_use(Code::KeyA.into()) && keymaps.player_number(2) == Some(3));
    Ok(())
}
