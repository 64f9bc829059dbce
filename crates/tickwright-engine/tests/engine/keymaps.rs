//! Bindings as a screen of controls has them.

use crate::rig::*;

#[derive(State, Action, Clone, Copy)]
enum Act {
    Jump,
    RunRight,
    Honk,
}

fn bindings() -> Bindings<Act> {
    Bindings::new()
        .bind("on foot", Act::Jump, Key::Space)
        .bind_axis("on foot", Act::RunRight, Key::KeyD, Key::KeyA)
        .bind("driving", Act::Honk, Key::KeyD)
        .label([Act::RunRight], "run")
}

fn controls(keymap: &Keymap) -> Vec<String> {
    keymap.rows().iter().map(|row| row.control.in_words()).collect()
}

#[test]
fn rows_have_each_control_with_its_label_and_its_context() -> Result {
    let engine = playing(Rules::new());
    let player = engine.player(bindings(), None);
    player.switch_to("driving")?;
    let rows = engine.keymaps()[0].rows();
    let run = &rows[2];
    assert_eq!(
        (run.action_in_words().as_str(), run.label.as_deref(), run.is_negative),
        ("Run right", Some("run"), true)
    );
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.is_in_force)), [false, false, false, true]);
    drop(player);
    assert!(engine.keymaps().is_empty());
    Ok(())
}

#[test]
fn a_key_that_is_taken_in_the_same_context_is_swapped_and_all_can_be_reset() -> Result {
    let engine = playing(Rules::new());
    let player = engine.player(bindings(), None);
    let keymap = &engine.keymaps()[0];
    keymap.set_control(0, Key::KeyD.into())?;
    keymap.set_control(3, Mouse::Right.into())?;
    assert_eq!(controls(keymap), ["D", "Space", "A", "Right click"]);
    engine.signal(Signal::key(Key::KeyD, true));
    let actions = player.take();
    assert!(actions.buttons.pressed(Act::Jump) && actions.value(Act::RunRight) == 0.0);
    assert_says(keymap.set_control(4, Key::KeyD.into()), &["no row 4"]);

    let stored = keymap.to_toml()?;
    keymap.reset();
    assert_eq!(keymap.to_toml()?, "version = 1\n");
    assert_eq!(controls(keymap), ["Space", "D", "A", "D"]);
    keymap.apply(&stored)?;
    assert_eq!(controls(keymap), ["D", "Space", "A", "Right click"]);
    assert_eq!(keymap.rows()[1].label.as_deref(), Some("run"));
    Ok(())
}

#[test]
fn only_what_was_changed_is_stored_so_a_later_release_can_change_the_rest() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bindings.toml");
    let engine = playing(Rules::new());
    let _first_release = engine.player(bindings(), None);
    engine.keymaps()[0].set_control(0, Key::KeyJ.into())?;
    engine.keymaps()[0].save(&path)?;

    let fewer_actions = Bindings::new().bind("on foot", Act::Jump, Key::Space);
    let _second_release =
        engine.player(fewer_actions.bind("on foot", Act::RunRight, Key::KeyL), None);
    engine.keymaps()[1].load(&path)?;
    assert_eq!(controls(&engine.keymaps()[1]), ["J", "L"]);
    Ok(())
}

#[test]
fn through_a_pause_only_frame_players_and_the_last_press_are_heard() {
    let engine = playing(Rules::new());
    let (ticked, framed) = (engine.player(bindings(), None), engine.frame_player(bindings()));
    engine.signal(Signal::key(Key::KeyD, true));
    engine.pause("a test");
    engine.signal(Signal::key(Key::Space, true));
    engine.signal(Signal::key(Key::KeyA, false));
    engine.signal(Signal::Control(Device::Pad(0), Pad::LeftX.into(), 1.0));

    let is_held = |player: &Player<Act>| {
        let buttons = player.take().buttons;
        [Act::RunRight, Act::Jump].map(|act| buttons.is_down(act))
    };
    assert_eq!((is_held(&ticked), is_held(&framed)), ([false; 2], [true; 2]));
    assert_eq!(
        (engine.take_last_press(), engine.take_last_press()),
        (Some(Key::Space.into()), None)
    );
}

#[test]
fn controls_have_the_names_that_players_use() {
    let names =
        ["KeyW", "Digit1", "ArrowLeft", "ShiftLeft", "PageUp", "F2", "Comma", "PadLeftTrigger"];
    let words = names.map(|name| name.parse::<Control>().unwrap().in_words());
    assert_eq!(words, ["W", "1", "Left", "Left shift", "Page up", "F2", ",", "Pad left trigger"]);
}
