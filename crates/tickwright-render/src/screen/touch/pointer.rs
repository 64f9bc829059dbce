//! The fingers that no stick or button has, as the user interface's pointer and its gestures.
//!
//! egui-winit could make these events, but not for some of the fingers only. And a browser gives each
//! finger a device of its own, so that egui would never see two of them pinch.

use std::collections::BTreeMap;

use egui::{Event, Modifiers, PointerButton, Pos2, TouchDeviceId, TouchPhase};
use tickwright_core::math::Vec2;
use tickwright_engine::{Finger, FingerPhase};

use super::to_egui;

/// A pointer that has been here has moved too far to click.
const FAR_AWAY: Pos2 = Pos2::new(-1e4, -1e4);

/// What a finger has landed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Widget,
    World,
}

#[derive(Default)]
pub struct Pointer {
    /// By their ids.
    fingers: BTreeMap<u64, Surface>,
    /// The one that holds the primary button down, and where it was last.
    leader: Option<Finger>,
}

impl Pointer {
    pub fn surface_under(&self, finger: u64) -> Option<Surface> {
        self.fingers.get(&finger).copied()
    }

    /// A second finger on the world ends the first one's drag, and the two pinch.
    pub fn press(&mut self, finger: Finger, surface: Surface, events: &mut Vec<Event>) {
        self.fingers.insert(finger.id, surface);
        self.release_without_a_click(events);
        if self.fingers.len() == 1 || surface == Surface::Widget {
            self.leader = Some(finger);
            events.push(Event::PointerMoved(to_egui(finger.place)));
            events.push(button(finger, true));
        }
    }

    /// It takes no notice of a finger that has not [pressed](Self::press) here.
    pub fn follow(&mut self, finger: Finger, events: &mut Vec<Event>) {
        if !self.fingers.contains_key(&finger.id) {
            return;
        }
        events.push(touch(finger));
        let is_leader = self.leader.is_some_and(|leader| leader.id == finger.id);
        match finger.phase {
            FingerPhase::Moved if is_leader => {
                self.leader = Some(finger);
                events.push(Event::PointerMoved(to_egui(finger.place)));
            }
            FingerPhase::Lifted if is_leader => {
                self.leader = None;
                events.push(button(finger, false));
            }
            FingerPhase::Cancelled if is_leader => self.release_without_a_click(events),
            _ => {}
        }
        if matches!(finger.phase, FingerPhase::Lifted | FingerPhase::Cancelled) {
            self.fingers.remove(&finger.id);
            if self.fingers.is_empty() {
                events.push(Event::PointerGone);
            }
        }
    }

    fn release_without_a_click(&mut self, events: &mut Vec<Event>) {
        if let Some(leader) = self.leader.take() {
            events.push(Event::PointerMoved(FAR_AWAY));
            events.push(button(leader, false));
        }
    }
}

/// egui scrolls by dragging only once it has heard of a touch, which would be too late for the first.
pub fn announcement() -> Event {
    touch(Finger { id: u64::MAX, phase: FingerPhase::Cancelled, place: Vec2::ZERO })
}

fn button(finger: Finger, pressed: bool) -> Event {
    let pos = to_egui(finger.place);
    Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    }
}

fn touch(Finger { id, phase, place }: Finger) -> Event {
    let phase = match phase {
        FingerPhase::Pressed => TouchPhase::Start,
        FingerPhase::Moved => TouchPhase::Move,
        FingerPhase::Lifted => TouchPhase::End,
        FingerPhase::Cancelled => TouchPhase::Cancel,
    };
    let device_id = TouchDeviceId(0);
    Event::Touch { device_id, id: id.into(), phase, pos: to_egui(place), force: None }
}
