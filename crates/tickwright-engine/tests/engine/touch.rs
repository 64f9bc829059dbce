//! From fingers to actions.

use tickwright_core::math::Vec2;

use crate::rig::*;

const UPRIGHT: Vec2 = Vec2::new(360.0, 640.0);
const ON_ITS_SIDE: Vec2 = Vec2::new(640.0, 360.0);
/// In the zone of each stick of an upright screen, and in neither.
const LEFT_THUMB: Vec2 = Vec2::new(100.0, 500.0);
const RIGHT_THUMB: Vec2 = Vec2::new(280.0, 580.0);
const SKY: Vec2 = Vec2::new(200.0, 100.0);

#[derive(State, Action, Clone, Copy, Debug, PartialEq)]
enum Act {
    Forward,
    Back,
    Right,
    Left,
    AimRight,
    AimUp,
    LookRight,
    LookUp,
    RollLeft,
    Jump,
    Fire,
    Honk,
}

fn walking() -> Bindings<Act> {
    Bindings::new()
        .bind_axis("play", Act::Forward, Key::KeyW, Key::KeyS)
        .bind_axis("play", Act::Right, Key::KeyD, Key::KeyA)
        .bind("play", Act::Jump, Key::Space)
        .bind("driving", Act::Honk, Key::Space)
        .label([Act::Forward, Act::Right], "run")
        .label([Act::Jump], "leap")
}

fn twin_sticks() -> Bindings<Act> {
    walking()
        .bind("play", Act::AimRight, Pad::RightX)
        .bind("play", Act::AimUp, Pad::RightY)
        .bind("play", Act::Fire, Mouse::Left)
        .bind("play", Act::Fire, Pad::RightTrigger)
        .label([Act::AimRight, Act::AimUp], "aim")
}

struct Phone {
    engine: Engine,
    player: Player<Act>,
    controls: TouchControls,
}

impl Phone {
    fn new(bindings: Bindings<Act>) -> Self {
        let engine = playing(Rules::new());
        let player = engine.player(bindings, None);
        let mut phone = Self { engine, player, controls: TouchControls::new() };
        phone.show(UPRIGHT);
        phone
    }

    fn show(&mut self, size: Vec2) {
        self.controls.place(&self.engine, Vec2::ZERO, size);
    }

    fn finger(&mut self, id: u64, phase: FingerPhase, place: Vec2) -> bool {
        self.controls.hear(&self.engine, Finger { id, phase, place })
    }

    fn push(&mut self, id: u64, from: Vec2, by: [f32; 2]) -> bool {
        self.finger(id, FingerPhase::Pressed, from);
        self.finger(id, FingerPhase::Moved, from + Vec2::from(by))
    }

    fn place_of(&self, label: &str) -> Vec2 {
        self.controls.shapes().find(|shape| shape.label == label).unwrap().centre
    }

    /// A stick's label is in brackets.
    fn labels(&self) -> String {
        let label = |shape: TouchShape<'_>| match shape.knob {
            Some(_) => format!("({})", shape.label),
            None => shape.label.to_owned(),
        };
        self.controls.shapes().map(label).collect::<Vec<_>>().join("; ")
    }

    fn values<const N: usize>(&self, actions: [Act; N]) -> [f32; N] {
        let taken = self.player.take();
        actions.map(|action| taken.value(action))
    }
}

#[test]
fn axes_become_sticks_and_other_actions_buttons() {
    let left_and_right =
        |left, right| Bindings::new().bind("play", Act::Left, left).bind("play", Act::Right, right);
    let jump_on_w = left_and_right(Key::KeyA, Key::KeyD).bind("play", Act::Jump, Key::KeyW).bind(
        "play",
        Act::Jump,
        Key::Space,
    );
    let arrows_and_letters = left_and_right(Key::KeyA, Key::KeyD).bind_axis(
        "play",
        Act::Forward,
        Key::ArrowUp,
        Key::ArrowDown,
    );
    let both_sets_of_keys =
        walking().bind_axis("play", Act::Right, Key::ArrowRight, Key::ArrowLeft);
    let aim_by_arrows = walking().bind_axis("play", Act::AimUp, Key::ArrowUp, Key::ArrowDown);
    let rolling = walking().bind_axis("play", Act::RollLeft, Key::KeyQ, Key::KeyE);
    for (bindings, labels) in [
        (walking(), "(run); leap"),
        (twin_sticks(), "(run); (aim); leap; fire"),
        (twin_sticks().label([Act::Jump, Act::Fire], "fight"), "(run); (aim); jump; fire"),
        (twin_sticks().bind("play", Act::LookRight, Mouse::X), "(run); leap; fire"),
        (jump_on_w, "(); jump"),
        (arrows_and_letters, "(); left; right"),
        (both_sets_of_keys, "(run); leap"),
        (aim_by_arrows, "(run); (); leap"),
        (rolling, "(run); leap; roll left; roll right"),
        (walking().unbind("play", Act::Jump), "(run)"),
        (Bindings::new(), ""),
    ] {
        assert_eq!(Phone::new(bindings).labels(), labels);
    }
}

#[test]
fn a_stick_starts_under_the_thumb_and_is_analogue_beyond_a_dead_zone() {
    let mut phone = Phone::new(walking());
    let axes = [Act::Right, Act::Forward];
    assert!(phone.push(1, LEFT_THUMB, [5.0, -3.0]));
    assert_eq!((phone.values(axes), phone.place_of("run")), ([0.0, 0.0], LEFT_THUMB));
    phone.finger(1, FingerPhase::Moved, LEFT_THUMB + Vec2::new(-27.6, 0.0));
    assert!(Vec2::from(phone.values(axes)).abs_diff_eq(Vec2::new(-0.5, 0.0), 1e-3));
    phone.finger(1, FingerPhase::Moved, LEFT_THUMB + Vec2::new(150.0, -200.0));
    assert!(Vec2::from(phone.values(axes)).abs_diff_eq(Vec2::new(0.6, 0.8), 1e-3));

    // A second finger neither moves it nor reaches the world.
    assert!(phone.push(2, LEFT_THUMB, [-90.0, 0.0]));
    assert!(phone.values(axes)[0] > 0.5);
    phone.finger(1, FingerPhase::Lifted, LEFT_THUMB);
    assert_eq!(phone.values(axes), [0.0, 0.0]);
}

#[test]
fn four_actions_on_four_keys_are_one_stick_and_none_goes_below_zero() {
    let bindings = Bindings::new()
        .bind("play", Act::Forward, Key::ArrowUp)
        .bind("play", Act::Back, Key::ArrowDown)
        .bind("play", Act::Left, Key::ArrowLeft)
        .bind("play", Act::Right, Key::ArrowRight);
    let mut phone = Phone::new(bindings);
    phone.push(1, LEFT_THUMB, [0.0, 90.0]);
    let actions = phone.player.take();
    assert!(actions.buttons.pressed(Act::Back));
    assert_eq!([Act::Forward, Act::Back, Act::Left].map(|own| actions.value(own)), [0.0, 1.0, 0.0]);
}

#[test]
fn a_drag_is_the_mouses_motion_only_while_the_cursor_is_captured() {
    let bindings = walking().bind("play", Act::LookRight, Mouse::X).bind_negative(
        "play",
        Act::LookUp,
        Mouse::Y,
    );
    let mut phone = Phone::new(bindings);
    let axes = [Act::LookRight, Act::LookUp];
    assert!(!phone.push(1, SKY, [10.0, -4.0]));
    assert_eq!(phone.values(axes), [0.0, 0.0]);
    phone.controls.set_looking(true);
    assert!(phone.push(2, SKY, [10.0, -4.0]));
    assert_eq!([phone.values(axes), phone.values(axes)], [[25.0, 10.0], [0.0, 0.0]]);
    phone.push(3, phone.place_of("leap"), [-2.0, 0.0]);
    assert_eq!(phone.values([Act::LookRight, Act::Jump]), [-5.0, 1.0]);
}

#[test]
fn a_game_can_hide_move_and_reorder_buttons_or_fire_with_the_right_stick() {
    let hidden = Phone::new(twin_sticks().touch([Act::Jump], Touch::Hidden));
    assert_eq!(hidden.labels(), "(run); (aim); fire");
    let reordered = Phone::new(twin_sticks().touch([Act::Fire], Touch::Button));
    assert_eq!(reordered.place_of("fire"), Phone::new(twin_sticks()).place_of("leap"));
    let moved = Phone::new(walking().touch([Act::Jump], Touch::ButtonAt(Vec2::splat(0.25))));
    assert_eq!(moved.place_of("leap"), UPRIGHT / 4.0);

    let mut phone = Phone::new(twin_sticks().touch([Act::Fire], Touch::RightStick));
    assert_eq!(phone.labels(), "(run); (aim); leap");
    phone.push(1, RIGHT_THUMB, [0.0, -2.0]);
    assert_eq!(phone.values([Act::AimUp, Act::Fire]), [0.0, 0.0]);
    phone.finger(1, FingerPhase::Moved, RIGHT_THUMB - Vec2::Y * 60.0);
    assert_eq!(phone.values([Act::AimUp, Act::Fire]), [1.0, 1.0]);
}

#[test]
fn an_action_that_is_only_a_click_is_a_touch_on_the_world() {
    let mut phone = Phone::new(walking().bind("play", Act::Fire, Mouse::Left));
    assert_eq!(phone.labels(), "(run); leap");
    phone.finger(1, FingerPhase::Pressed, LEFT_THUMB);
    assert!(!phone.player.take().buttons.is_down(Act::Fire));
    assert!(!phone.finger(2, FingerPhase::Pressed, SKY));
    assert!(phone.player.take().buttons.pressed(Act::Fire));
}

#[test]
fn every_tap_is_one_press_and_one_release_while_another_finger_holds_a_stick() {
    let mut phone = Phone::new(walking());
    let mut random = Random::new(18);
    let button = phone.place_of("leap");
    phone.push(0, LEFT_THUMB, [90.0, 0.0]);
    let (mut presses, mut releases) = (0, 0);
    let mut take = |phone: &Phone| {
        let actions = phone.player.take();
        presses += u64::from(actions.buttons.pressed(Act::Jump));
        releases += u64::from(actions.buttons.released(Act::Jump));
        assert_eq!(actions.value(Act::Right), 1.0);
    };
    for id in 1..=100 {
        let end =
            if random.chance(0.2).unwrap() { FingerPhase::Cancelled } else { FingerPhase::Lifted };
        for phase in [FingerPhase::Pressed, FingerPhase::Moved, end] {
            assert!(phone.finger(id, phase, button));
            while random.chance(0.3).unwrap() {
                take(&phone);
            }
        }
    }
    (0..100).for_each(|_| take(&phone));
    assert_eq!((presses, releases), (100, 100));
}

#[test]
fn what_is_held_is_released_and_counts_again_only_once_it_is_pressed_again() {
    let interruptions: [fn(&mut Phone); 6] = [
        |phone| phone.engine.signal(Signal::FocusLost),
        |phone| phone.player.rebind(walking()),
        |phone| phone.controls.hide(),
        |phone| phone.show(ON_ITS_SIDE),
        |phone| {
            phone.engine.pause("a test");
            phone.engine.resume("a test");
        },
        |phone| {
            phone.player.switch_to("driving").unwrap();
            phone.player.switch_to("play").unwrap();
        },
    ];
    for interrupt in interruptions {
        let mut phone = Phone::new(walking());
        let button = phone.place_of("leap");
        phone.push(1, LEFT_THUMB, [90.0, 0.0]);
        phone.push(2, button, [0.0, 0.0]);
        assert_eq!(phone.values([Act::Right, Act::Jump]), [1.0, 1.0]);

        interrupt(&mut phone);
        assert!(phone.player.take().buttons.released(Act::Jump));
        assert!(phone.finger(1, FingerPhase::Moved, LEFT_THUMB + Vec2::X * 80.0));
        phone.show(UPRIGHT);
        phone.finger(2, FingerPhase::Moved, button);
        assert_eq!(phone.values([Act::Right, Act::Jump]), [0.0, 0.0]);
        phone.finger(3, FingerPhase::Pressed, button);
        assert!(phone.player.take().buttons.pressed(Act::Jump));
    }
}

#[test]
fn the_controls_are_those_of_the_context_and_of_the_players_who_are_heard() -> Result {
    #[derive(State, Action, Clone, Copy)]
    enum View {
        Map,
    }
    let mut phone = Phone::new(walking());
    let _view = phone.engine.frame_player(Bindings::new().bind("view", View::Map, Key::KeyM));
    let _on_a_pad = phone.engine.player(twin_sticks(), Some(Device::Pad(0)));
    let _on_the_same_keyboard = phone.engine.player(twin_sticks(), Some(Device::Desk));
    phone.show(UPRIGHT);
    assert_eq!(phone.labels(), "(run); leap; map");
    phone.player.switch_to("driving")?;
    phone.show(UPRIGHT);
    assert_eq!(phone.labels(), "honk; map");

    let honk = phone.place_of("honk");
    phone.engine.pause("a test");
    phone.finger(1, FingerPhase::Pressed, honk);
    assert_eq!(phone.labels(), "map");
    phone.engine.resume("a test");
    assert!(!phone.player.take().buttons.pressed(Act::Honk));
    Ok(())
}

#[test]
fn a_players_own_keys_leave_the_controls_as_they_were() -> Result {
    let stored =
        "version = 1\n[play]\nJump = []\nForward = [\"KeyE\"]\nRight = [\"KeyF\", \"-KeyS\"]";
    let mut phone = Phone::new(walking());
    phone.engine.keymaps()[0].apply(stored)?;
    phone.show(UPRIGHT);
    assert_eq!(phone.labels(), "(run); leap");
    phone.push(1, LEFT_THUMB, [0.0, 90.0]);
    phone.push(2, phone.place_of("leap"), [0.0, 0.0]);
    assert_eq!(phone.values([Act::Forward, Act::Jump]), [-1.0, 1.0]);
    Ok(())
}

#[test]
fn a_game_is_played_by_touch_until_a_key_or_a_gamepad_is_used() {
    let engine = playing(Rules::new());
    let stick = |value| Signal::Control(Device::Pad(0), Pad::LeftX.into(), value);
    for (signal, is_by_touch) in [
        (Signal::TouchScreen, true),
        (stick(0.1), true),
        (Signal::Control(Device::Desk, Mouse::X.into(), 9.0), true),
        (Signal::key(Key::KeyW, false), true),
        (stick(-0.9), false),
        (Signal::TouchScreen, true),
        (Signal::key(Key::KeyW, true), false),
    ] {
        engine.signal(signal);
        assert_eq!(engine.is_played_by_touch(), is_by_touch, "{signal:?}");
    }
}

#[derive(State, Action, Clone, Copy)]
#[rustfmt::skip]
enum Many { A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P }

#[test]
fn up_to_eighteen_buttons_and_two_sticks_fit_a_phone_and_none_overlaps_another() {
    use Many::*;
    let mut phone = Phone::new(twin_sticks());
    let player = phone.engine.player(Bindings::new(), None);
    for (count, action) in (5..).zip([A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P]) {
        player.rebind(player.bindings().bind("play", action, Key::Space));
        for size in [UPRIGHT, ON_ITS_SIDE, Vec2::new(1280.0, 800.0)] {
            phone.show(size);
            let shapes: Vec<_> = phone.controls.shapes().collect();
            assert_eq!(shapes.len(), count, "on {size}");
            for (index, shape) in shapes.iter().enumerate() {
                let room = shape.centre.min(size - shape.centre).min_element();
                assert!(shape.radius >= 22.0 && room >= shape.radius, "{shape:?} on {size}");
                for other in &shapes[..index] {
                    assert!(shape.centre.distance(other.centre) > shape.radius + other.radius);
                }
            }
        }
    }
    // A window can have any size.
    for size in [Vec2::ZERO, Vec2::new(30.0, 2000.0), Vec2::NAN] {
        phone.show(size);
        phone.push(1, Vec2::ZERO, [f32::INFINITY, 0.0]);
        assert_eq!(phone.values([Act::Right]), [0.0]);
    }
}
