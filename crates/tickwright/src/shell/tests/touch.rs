//! The menus, worked with fingers alone.

use super::{Desk, bank};
use crate::engine::{Finger, FingerPhase, Key, Signal};
use crate::math::{UVec2, Vec2};

impl Desk {
    fn phone(size: UVec2) -> Self {
        let phone = Self::of_size(bank(), size);
        phone.engine.signal(Signal::TouchScreen);
        phone
    }

    fn finger(&self, phase: FingerPhase, place: Vec2) {
        self.screen.touch(&self.engine, Finger { id: 1, phase, place });
        self.frames(1);
    }

    /// It lands as far from the text's middle as a target of 44 points allows, and slips a little.
    #[track_caller]
    fn tap(&self, start: &str) {
        let middle = self.find(start).center();
        let place = Vec2::new(middle.x, middle.y + 18.0);
        self.finger(FingerPhase::Pressed, place);
        self.finger(FingerPhase::Moved, place - Vec2::Y * 8.0);
        self.finger(FingerPhase::Lifted, place - Vec2::Y * 8.0);
    }
}

#[test]
fn a_phone_has_sticks_and_a_menu_button_in_place_of_the_keys_until_a_key_is_pressed() {
    let phone = Desk::phone(UVec2::new(360, 640));
    phone.find("Play");
    assert_eq!([phone.place_of("Controls"), phone.place_of("duck down")], [None; 2]);
    phone.tap("Play");
    phone.find("duck down");
    assert_eq!(phone.place_of("Esc"), None);

    phone.tap("Menu");
    phone.find("Quick save");
    assert!(phone.engine.is_paused());
    assert_eq!(phone.place_of("duck down"), None);
    phone.tap("Resume");
    phone.find("duck down");

    phone.engine.signal(Signal::key(Key::KeyW, true));
    phone.find("Esc");
    assert_eq!(phone.place_of("Menu"), None);
    let texts = phone.screen.texts();
    assert!(texts.iter().all(|(_, place)| place.left() < 180.0), "a button is left: {texts:?}");
}

#[test]
fn a_menu_that_is_too_tall_for_a_phone_on_its_side_is_scrolled_by_a_drag_that_chooses_nothing() {
    let phone = Desk::phone(UVec2::new(640, 360));
    let play = phone.find("Play").center();
    assert_eq!(phone.place_of("Quit"), None);
    let start = Vec2::new(play.x, play.y);
    phone.finger(FingerPhase::Pressed, start);
    for step in 1..=20_u8 {
        phone.finger(FingerPhase::Moved, start - Vec2::Y * 10.0 * f32::from(step));
    }
    phone.finger(FingerPhase::Lifted, start - Vec2::Y * 200.0);
    phone.find("Quit");
    assert_eq!(phone.place_of("Menu"), None);
}
