//! From controls to a seat's input.

use tickwright_core::math::Vec2;

use crate::rig::*;

#[derive(State, Action, Clone, Copy, Debug, PartialEq)]
enum Act {
    Jump,
    Run,
    Look,
    Honk,
}

fn bindings() -> Bindings<Act> {
    Bindings::new()
        .bind("on foot", Act::Jump, Key::Space)
        .bind("on foot", Act::Jump, Pad::South)
        .bind("on foot", Act::Jump, Mouse::Wheel)
        .bind("on foot", Act::Run, Key::KeyD)
        .bind_negative("on foot", Act::Run, Key::KeyA)
        .bind("on foot", Act::Run, Pad::LeftX)
        .bind("on foot", Act::Look, Mouse::X)
        .bind("driving", Act::Honk, Key::Space)
}

/// An engine whose ticks note each edge of `Jump`, with the tick's number.
fn seated(diary: &Diary) -> (Engine, Player<Act>) {
    let diary = diary.clone();
    let engine = playing(Rules::new().system(move |inputs: Inputs<Buttons>, tick: Tick| {
        for buttons in inputs.iter() {
            let edges =
                [("press", buttons.pressed(Act::Jump)), ("release", buttons.released(Act::Jump))];
            for (edge, _) in edges.into_iter().filter(|(_, is_there)| *is_there) {
                diary.note(format!("{edge} {}", tick.number()));
            }
        }
    }));
    let player = engine.player(bindings(), None);
    let hands = player.clone();
    let feed = move |controls: &mut Controls<'_>| controls.set_input(hands.take().buttons);
    engine.with_driver(|local: &mut Local| local.assign(Seat(0), feed)).unwrap();
    (engine, player)
}

fn tap(engine: &Engine, key: Key) {
    [true, false].into_iter().for_each(|is_down| engine.signal(Signal::key(key, is_down)));
}

#[test]
fn a_tap_is_one_press_and_one_release_in_a_frame_with_no_tick_and_in_one_with_two() -> Result {
    let diary = Diary::default();
    let (engine, _) = seated(&diary);
    tap(&engine, Key::Space);
    engine.frame(0.5 * TICK)?;
    assert_eq!(diary.read(), "");
    engine.frame(0.5 * TICK)?;
    assert_eq!(diary.read(), "press 0, release 0");
    tap(&engine, Key::Space);
    engine.frame(2.0 * TICK)?;
    assert_eq!(diary.read(), "press 1, release 1");
    Ok(())
}

#[test]
fn every_edge_is_seen_exactly_once_however_signals_and_frames_fall() -> Result {
    let (diary, mut random) = (Diary::default(), Random::new(4));
    let (engine, _) = seated(&diary);
    let (mut is_down, mut presses) = (false, 0);
    for _ in 0..2000 {
        for _ in 0..random.whole(0..=3)? {
            // A key that is held repeats.
            let was_down = std::mem::replace(&mut is_down, random.chance(0.5)?);
            presses += usize::from(is_down && !was_down);
            engine.signal(Signal::key(Key::Space, is_down));
        }
        engine.frame(random.range(0.0..3.0)? * TICK)?;
    }
    engine.signal(Signal::FocusLost);
    (0..20).try_for_each(|_| engine.frame(TICK))?;
    let seen = diary.read();
    assert_eq!(
        (seen.matches("press").count(), seen.matches("release").count()),
        (presses, presses)
    );
    Ok(())
}

#[test]
fn an_action_is_down_until_the_last_of_its_controls_is_up_or_the_focus_is_lost() -> Result {
    let diary = Diary::default();
    let (engine, _) = seated(&diary);
    let south = |value| Signal::Control(Device::Pad(0), Pad::South.into(), value);
    let signals = [
        Signal::key(Key::Space, true),
        south(1.0),
        Signal::key(Key::Space, false),
        Signal::Unplugged(Device::Pad(0)),
        Signal::key(Key::Space, true),
        Signal::FocusLost,
        Signal::Control(Device::Desk, Mouse::Wheel.into(), 1.0),
        south(f32::NAN),
    ];
    for signal in signals {
        engine.signal(signal);
        engine.frame(TICK)?;
    }
    assert_eq!(diary.read(), "press 0, release 3, press 4, release 5, press 6, release 6");
    Ok(())
}

#[test]
fn input_reaches_nothing_during_a_pause_or_with_no_simulation_and_no_key_sticks() -> Result {
    let diary = Diary::default();
    let (engine, _) = seated(&diary);
    engine.signal(Signal::key(Key::Space, true));
    engine.frame(TICK)?;
    engine.pause("menu");
    tap(&engine, Key::Space);
    engine.resume("menu");
    engine.frame(TICK)?;
    let sim = engine.bind(None)?;
    tap(&engine, Key::Space);
    engine.bind(sim)?;
    engine.frame(TICK)?;
    assert_eq!(diary.read(), "press 0, release 1");
    Ok(())
}

#[test]
fn axes_add_up_and_motion_counts_once() {
    let (engine, player) = seated(&Diary::default());
    let values = || {
        [Act::Run, Act::Look].map({
            let actions = player.take();
            move |act| actions.value(act)
        })
    };
    engine.signal(Signal::key(Key::KeyA, true));
    engine.signal(Signal::Control(Device::Pad(2), Pad::LeftX.into(), 0.25));
    (0..2).for_each(|_| engine.signal(Signal::Control(Device::Desk, Mouse::X.into(), 7.0)));
    assert_eq!([values(), values()], [[-0.75, 14.0], [-0.75, 0.0]]);
    engine.signal(Signal::key(Key::KeyA, false));
    engine.signal(Signal::key(Key::KeyD, true));
    engine.signal(Signal::Cursor(Some(Vec2::ONE)));
    assert_eq!((values(), player.take().cursor), ([1.0, 0.0], Some(Vec2::ONE)));
}

#[test]
fn a_switch_of_context_releases_what_is_down() -> Result {
    let (engine, player) = seated(&Diary::default());
    engine.signal(Signal::key(Key::Space, true));
    assert!(player.take().buttons.is_down(Act::Jump));
    player.switch_to("driving")?;
    let buttons = player.take().buttons;
    assert!(buttons.released(Act::Jump) && !buttons.is_down(Act::Honk));
    tap(&engine, Key::Space);
    let buttons = player.take().buttons;
    assert!(buttons.pressed(Act::Honk) && !buttons.pressed(Act::Jump));
    assert_says(player.switch_to("drivng"), &["did you mean `driving`"]);
    Ok(())
}

#[test]
fn each_local_player_can_have_a_device() {
    let engine = playing(Rules::new());
    let players = [Device::Desk, Device::Pad(0), Device::Pad(1)]
        .map(|own| engine.player(bindings(), Some(own)));
    engine.signal(Signal::Control(Device::Pad(1), Pad::South.into(), 1.0));
    engine.signal(Signal::key(Key::KeyD, true));
    let doing = players
        .map(|player| player.take())
        .map(|own| (own.buttons.is_down(Act::Jump), own.value(Act::Run)));
    assert_eq!(doing, [(false, 1.0), (false, 0.0), (true, 0.0)]);
}

#[test]
fn changed_bindings_take_effect_and_are_kept_in_a_file() -> Result {
    let (engine, player) = seated(&Diary::default());
    let changed =
        player.bindings().unbind("on foot", Act::Jump).bind("on foot", Act::Jump, Key::KeyJ);
    player.rebind(changed.unbind("driving", Act::Honk).bind("\"odd\"\n]", Act::Run, Mouse::Back));
    tap(&engine, Key::Space);
    assert!(!player.take().buttons.pressed(Act::Jump));
    tap(&engine, Key::KeyJ);
    assert!(player.take().buttons.pressed(Act::Jump));

    let folder = tempfile::tempdir().unwrap();
    let (path, mut read) =
        (folder.path().join("keys.toml"), bindings().unbind("\"odd\"\n]", Act::Run));
    read.load(&path)?;
    player.bindings().save(&path)?;
    read.load(&path)?;
    assert_eq!(read.to_toml()?, player.bindings().to_toml()?);

    // As an editor on Windows may leave it.
    std::fs::write(&path, "\u{feff}[driving]\r\nHonk = \"KeyH\"\r\n").unwrap();
    read.load(&path)?;
    assert!(read.controls("driving", Act::Honk).eq([Key::KeyH.into()]));
    Ok(())
}

#[test]
fn bindings_replace_only_bindings() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.toml");
    for foreign in
        ["name = 'level'", "[package]\nname = 'game'", "# Notes", "version = 1\n[video]\nsize = 3"]
    {
        std::fs::write(&path, foreign).unwrap();
        assert_says(bindings().save(&path), &["keys.toml", "is not valid bindings"]);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), foreign);
    }
    for own in ["", "version = 1", "[swimming]\r\nDive = ['KeyX', 'a slip']"] {
        std::fs::write(&path, own).unwrap();
        bindings().save(&path)?;
    }
    Ok(())
}

#[test]
fn a_mistake_in_bindings_is_named_and_changes_nothing() -> Result {
    let mut own = bindings();
    for (text, column, words) in [
        ("Hnok = []", 1, "did you mean `Honk`"),
        ("Honk = [\"KeyJ\", \"H\"]", 17, "did you mean `KeyH`"),
        ("Honk = \"shift\"", 8, "did you mean `ShiftLeft`"),
        ("Honk = [\"-PadSuoth\"]", 9, "did you mean `PadSouth`"),
        ("Honk = [\"\"]", 9, "unknown control"),
        ("Honk = [7]", 9, "a name in quotes"),
        ("Honk = [KeyH]", 9, "not valid TOML"),
        ("[flying]", 2, "unknown context"),
    ] {
        let applied = own.apply(&format!("\u{feff}[driving]\r\nRun = \"KeyW\"\r\n{text}"));
        assert_says(applied, &[&format!("the bindings:3:{column}: "), words]);
    }
    assert_says(own.apply("version = 2"), &[":1:11: ", "version 2"]);
    assert_eq!(own.to_toml()?, bindings().to_toml()?);
    Ok(())
}

#[test]
fn a_busy_mouse_holds_up_no_other_action() {
    let engine = playing(Rules::new());
    let player = engine.player(bindings().bind("on foot", Act::Honk, Key::KeyH), None);
    for control in [Mouse::X, Mouse::Wheel].into_iter().cycle().take(2000) {
        engine.signal(Signal::Control(Device::Desk, control.into(), 3.0));
    }
    tap(&engine, Key::KeyH);
    let buttons = player.take().buttons;
    assert!(buttons.pressed(Act::Honk) && !buttons.pressed(Act::Look));
}
