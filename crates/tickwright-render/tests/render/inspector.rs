//! The inspector, by its widgets.

use egui::{Event as Input, Key, Modifiers, PointerButton, Pos2, vec2};
use tickwright_files::{Recording, Replay};

use crate::*;

#[derive(State, Clone, Default)]
struct Tank {
    fuel: i32,
    spare: u32,
}

#[derive(State, Clone)]
struct Tows;

#[derive(State, Clone)]
struct Honk(u64);

fn burn(mut tanks: Query<&mut Tank>) {
    tanks.each(|_, tank| tank.fuel -= 1);
}

fn refill(mut tanks: Query<&mut Tank>, tick: Tick, mut deferred: Deferred) {
    tanks.each(|_, tank| tank.spare += u32::from(tick.number() == 33));
    deferred.emit(Honk(tick.number()));
}

fn rules() -> Rules {
    Rules::new()
        .component::<Transform>()
        .component::<Visual>()
        .relation::<Tows>()
        .event::<Honk>()
        .system(burn)
        .system(refill)
}

fn yard(others: usize) -> Result<Simulation> {
    let fill = move |world: &mut World| {
        let cart = world.spawn(Id::new("cart"))?;
        let looks = (Transform::IDENTITY, Visual::new(Cuboid::default()));
        world.spawn((
            Id::new("truck"),
            Tank { fuel: 1000, spare: 0 },
            looks,
            Pair::new(Tows, cart),
        ))?;
        (0..others).try_for_each(|_| world.spawn(()).map(drop))
    };
    Setup::new(TickRate::hz(1), rules()).fill(fill).build("yard")
}

fn open(sim: Simulation) -> Result<Studio> {
    let studio = Studio::new([1100, 700], Graphics::new(), rules())?;
    studio.engine.bind(sim)?;
    studio.engine.show(stage())?;
    studio.press(Key::F1);
    Ok(studio)
}

impl Studio {
    fn give(&self, input: Input) {
        self.screen.send(input);
        (0..3).for_each(|_| self.engine.frame(0.0).unwrap());
    }

    fn press(&self, key: Key) {
        for pressed in [true, false] {
            self.give(Input::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers: Modifiers::NONE,
            });
        }
    }

    fn shows(&self, start: &str) -> bool {
        self.screen.texts().iter().any(|(text, _)| text.starts_with(start))
    }

    #[track_caller]
    fn find(&self, start: &str) -> egui::Rect {
        let texts = self.screen.texts();
        texts
            .iter()
            .find(|(text, _)| text.starts_with(start))
            .unwrap_or_else(|| panic!("no {start:?} in {texts:#?}"))
            .1
    }

    fn drag(&self, from: Pos2, to: Pos2) {
        for (pos, pressed) in [(from, true), (to, false)] {
            self.give(Input::PointerMoved(pos));
            self.give(Input::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
    }

    #[track_caller]
    fn click(&self, start: &str) {
        let middle = self.find(start).center();
        self.drag(middle, middle);
    }

    /// Drags the timeline from its end to so far along.
    fn scrub(&self, share: f32) {
        let (left, right) = (self.find("tick ").right_center() + vec2(60.0, 0.0), 690.0);
        self.drag(Pos2::new(right, left.y), Pos2::new(left.x + (right - left.x) * share, left.y));
    }

    fn run(&self, ticks: u32) {
        (0..ticks).for_each(|_| self.engine.frame(1.0).unwrap());
    }

    /// The tick, and the truck's fuel.
    fn state(&self) -> (i32, i32) {
        let fuel = |world: &World| world.get::<Tank>(world.find("truck").unwrap()).unwrap().fuel;
        self.engine.with_simulation(|sim| (sim.tick() as i32, fuel(sim.world()))).unwrap()
    }

    fn ask_about(&self, field: &str) {
        self.click(field);
        while self.screen.texts().iter().any(|(text, _)| text.ends_with("so far…")) {
            self.engine.frame(0.0).unwrap();
        }
    }
}

#[test]
fn one_can_pause_drag_the_timeline_back_edit_a_field_and_play_on() -> Result {
    let studio = open(yard(0)?)?;
    studio.run(400);
    studio.click("Pause");
    studio.run(5);
    assert_eq!(studio.state(), (400, 600));

    studio.scrub(0.5);
    let (tick, fuel) = studio.state();
    assert!((150..250).contains(&tick) && fuel == 1000 - tick, "{tick}");
    studio.click("Back");
    assert_eq!(studio.state().0, tick - 1);
    studio.click("Step");
    studio.click("truck");
    studio.find(&format!("Tank.fuel went from {} to {fuel}", fuel + 1));

    studio.click(&fuel.to_string());
    studio.give(Input::Text("5000".into()));
    studio.press(Key::Enter);
    assert_eq!(studio.state(), (tick, 5000));
    studio.click("Play on");
    studio.run(10);
    assert_eq!(studio.state(), (tick + 10, 4990));
    // The edit is part of the past now.
    studio.click("Back");
    assert_eq!(studio.state(), (tick + 9, 4991));
    Ok(())
}

#[test]
fn it_says_which_system_last_changed_a_field_live_and_in_a_replay() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut sim) = (folder.path().join("yard.replay"), yard(0)?);
    let recorder = Recording::new().keyframe_interval(50).to_file(&path, &mut sim)?;
    sim.run_ticks(300)?;
    recorder.finish(&mut sim)?;
    for is_replay in [false, true] {
        let (playback, sim) = Replay::open(&path)?.play(rules())?;
        let studio = open(sim)?;
        is_replay.then(|| studio.engine.set_driver(playback)).transpose()?;
        studio.run(200);
        studio.click("truck");
        studio.ask_about("spare");
        studio.find("Tank.spare was last changed in tick 33, by refill, from 0 to 1.");
        studio.click("Go there");
        assert_eq!(studio.state(), (34, 966));
        studio.find("Tank.spare went from 0 to 1");
        studio.scrub(0.9);
        let (tick, _) = studio.state();
        assert!(if is_replay { tick > 250 } else { (160..200).contains(&tick) }, "{tick}");
        studio.click("Play on");
        studio.run(3);
        assert_eq!(studio.state(), (tick + 3, 997 - tick));
    }
    Ok(())
}

#[test]
fn entities_are_found_by_a_click_a_relation_or_a_search_and_only_those_in_view_are_listed() -> Result
{
    let studio = open(yard(100_000)?)?;
    studio.find("Resources, and 100002 entities");
    assert!(studio.screen.texts().len() < 100);
    studio.drag(Pos2::new(550.0, 350.0), Pos2::new(550.0, 350.0));
    studio.find("fuel");
    let link =
        studio.screen.texts().into_iter().rfind(|(text, _)| text == "cart").unwrap().1.center();
    studio.drag(link, link);
    studio.find("Tows, from others");

    studio.click("Search");
    studio.give(Input::Text("YARD-9999".into()));
    (0..60).try_for_each(|_| studio.engine.frame(0.0))?;
    studio.find("Resources, and 11 entities");
    studio.press(Key::F1);
    assert!(studio.screen.texts().is_empty());
    Ok(())
}

#[test]
fn its_tabs_show_events_times_and_drawing_and_take_commands() -> Result {
    let studio = open(yard(0)?)?;
    for (tab, text) in [
        ("Events", "Honk 1"),
        ("Systems", "refill"),
        ("Network", "This game is not"),
        ("Drawing", "1 instances"),
    ] {
        assert!(!studio.shows(text));
        studio.click(tab);
        studio.run(3);
        (0..2).try_for_each(|_| studio.again().map(drop))?;
        studio.find(text);
    }
    studio.click("Console");
    studio.click("A command");
    studio.give(Input::Text("set truck Tank.fuel = 7".into()));
    studio.press(Key::Enter);
    assert_eq!(studio.state(), (12, 7));
    Ok(())
}
