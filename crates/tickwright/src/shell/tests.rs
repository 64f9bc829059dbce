//! The menus, worked as a player does, on a screen the size of a phone's.

use super::{Launch, Opening};
use crate::engine::Engine;
use crate::math::UVec2;
use crate::net::Host;
use crate::render::egui::{Event, Key, Modifiers, PointerButton, Rect};
use crate::render::{Graphics, Screen};
use crate::{Game, Rules};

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
        let screen = Screen::offscreen(SIZE, Graphics::new()).unwrap();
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
            assert!(place.left() > 4.0 && place.right() < SIZE.x as f32 - 4.0, "{text}: {place}");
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
        let seed = |host: &mut Host| host.server().simulation().seed().clone();
        desk.engine.with_driver(seed).unwrap()
    });
    assert_ne!(seeds[0], seeds[1]);
}
