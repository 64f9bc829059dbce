//! Which fingers go to the controls, to widgets and to the world.

use std::cell::Cell;
use std::rc::Rc;

use tickwright_engine::FingerPhase::{self, Cancelled, Lifted, Moved, Pressed};
use tickwright_engine::{Action, Bindings, Finger, Key, Player, Signal};

use crate::studio::*;

#[derive(State, Action, Clone, Copy)]
enum Act {
    Run,
    Jump,
}

#[derive(Clone, Copy)]
struct Seen {
    orbit: Orbit,
    world_taps: u32,
    right_click: Option<egui::Pos2>,
    widget_taps: u32,
}

struct Phone {
    studio: Studio,
    player: Player<Act>,
    seen: Rc<Cell<Seen>>,
}

impl Phone {
    /// Its game has a camera, and a widget where the left thumb could land.
    fn new(steering: Bindings<Steer>) -> Result<Self> {
        let studio = Studio::new([360, 640], Graphics::new(), Rules::new())?;
        let bindings = Bindings::new().bind_axis("play", Act::Run, Key::KeyD, Key::KeyA).bind(
            "play",
            Act::Jump,
            Key::Space,
        );
        let player = studio.engine.frame_player(bindings);
        let camera = studio.engine.frame_player(steering);
        let orbit = Orbit::new(DVec3::ZERO, 10.0);
        let seen =
            Rc::new(Cell::new(Seen { orbit, world_taps: 0, right_click: None, widget_taps: 0 }));
        let shared = seen.clone();
        studio.screen.on_ui(move |_, ui| {
            let mut seen = shared.get();
            seen.orbit.steer_by(&camera, ui);
            let pointer = world_pointer(ui);
            seen.world_taps += u32::from(pointer.clicked_by(egui::PointerButton::Primary));
            if pointer.secondary_clicked() {
                seen.right_click = pointer.interact_pointer_pos();
            }
            ui.add_space(400.0);
            seen.widget_taps += u32::from(ui.button("Bag").clicked());
            shared.set(seen);
            Ok(())
        });
        studio.engine.signal(Signal::TouchScreen);
        (0..2).try_for_each(|_| studio.engine.frame(0.01))?;
        Ok(Self { studio, player, seen })
    }

    fn finger(&self, id: u64, phase: FingerPhase, place: [f32; 2]) {
        let Studio { screen, engine, .. } = &self.studio;
        screen.touch(engine, Finger { id, phase, place: place.into() });
        engine.frame(0.01).unwrap();
    }

    fn tap(&self, place: [f32; 2]) {
        self.finger(9, Pressed, place);
        self.finger(9, Lifted, place);
    }

    fn place_of(&self, label: &str) -> [f32; 2] {
        let texts = self.studio.screen.texts();
        texts.iter().find(|(text, _)| text == label).unwrap().1.center().into()
    }

    fn taps(&self) -> [u32; 2] {
        [self.seen.get().world_taps, self.seen.get().widget_taps]
    }
}

#[test]
fn each_finger_goes_to_one_of_a_control_a_widget_and_the_world() -> Result {
    let phone = Phone::new(Steer::orbit())?;
    phone.tap([100.0, 550.0]);
    phone.finger(1, Pressed, [100.0, 550.0]);
    phone.finger(1, Moved, [170.0, 550.0]);
    phone.tap(phone.place_of("jump"));
    let actions = phone.player.take();
    assert_eq!((actions.buttons.pressed(Act::Jump), actions.value(Act::Run)), (true, 1.0));
    assert_eq!((phone.taps(), phone.seen.get().orbit.yaw), ([0, 0], 0.0));

    // The thumb is still on the stick.
    phone.tap(phone.place_of("Bag"));
    assert_eq!(phone.taps(), [0, 1]);
    phone.tap([200.0, 100.0]);
    assert_eq!((phone.taps(), phone.player.take().cursor), ([1, 1], Some(Vec2::new(200.0, 100.0))));

    phone.finger(2, Pressed, [200.0, 100.0]);
    phone.finger(2, Cancelled, [200.0, 100.0]);
    assert_eq!((phone.taps(), phone.seen.get().orbit.yaw), ([1, 1], 0.0));
    phone.finger(2, Pressed, [200.0, 100.0]);
    phone.finger(2, Moved, [300.0, 100.0]);
    assert!(phone.seen.get().orbit.yaw < -0.5);
    assert_eq!(phone.player.take().value(Act::Run), 1.0);
    Ok(())
}

#[test]
fn a_touch_that_is_held_on_the_world_is_a_right_click() -> Result {
    let phone = Phone::new(Steer::orbit())?;
    phone.finger(1, Pressed, [200.0, 100.0]);
    (0..10).try_for_each(|_| phone.studio.engine.frame(0.1))?;
    phone.finger(1, Lifted, [200.0, 100.0]);
    assert_eq!((phone.seen.get().right_click, phone.taps()), (Some([200.0, 100.0].into()), [0, 0]));
    Ok(())
}

#[test]
fn two_fingers_zoom_and_pan_and_neither_turn_nor_tap() -> Result {
    for (steering, pans) in [(Steer::orbit(), false), (Steer::overhead(), true)] {
        let phone = Phone::new(steering)?;
        phone.finger(1, Pressed, [150.0, 200.0]);
        phone.finger(2, Pressed, [200.0, 200.0]);
        phone.finger(1, Moved, [140.0, 200.0]);
        phone.finger(2, Moved, [240.0, 200.0]);
        phone.finger(1, Lifted, [140.0, 200.0]);
        phone.finger(2, Lifted, [240.0, 200.0]);
        let Orbit { distance, yaw, target, .. } = phone.seen.get().orbit;
        assert!((distance - 5.0).abs() < 0.01, "{distance}");
        assert_eq!((yaw, target.x < 0.0, phone.taps()), (0.0, pans, [0, 0]));
    }
    Ok(())
}
