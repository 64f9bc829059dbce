//! Bindings for a camera.
//!
//! The mouse is read through the user interface, which knows when it is over a widget, and which makes a
//! finger's drag that of the left button. Two fingers slide and zoom. Keys and gamepads are read through the player.

use egui::{PointerButton, Vec2};
use tickwright_core::{State, math};
use tickwright_engine::{Action, Actions, Bindings, Control, Key, Mouse, Player, Touch};

use super::{drag, pinch, world_pointer, zoom};

/// After a long frame a held key moves the camera as if for only so many seconds.
const LONGEST_FRAME_SECONDS: f32 = 0.2;

/// What a player can do to an [`Orbit`](crate::Orbit). Give some bindings to
/// [`Engine::frame_player`](tickwright_engine::Engine::frame_player), and that player to
/// [`Orbit::steer_by`](crate::Orbit::steer_by).
#[derive(State, Action, Clone, Copy, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Steer")]
#[non_exhaustive]
pub enum Steer {
    /// While it is held, the mouse turns the camera around its target.
    Turn,
    /// While it is held, the mouse slides the target across the screen.
    Slide,
    /// While it is held, the mouse moves the target over the ground.
    Pan,
    /// Moves the target over the ground, away from the camera.
    Forward,
    /// Moves the target over the ground, to the right.
    Right,
    /// Brings the camera closer.
    Zoom,
}

impl Steer {
    /// The context that its bindings are in.
    pub const CONTEXT: &str = "camera";

    /// For looking around something: a drag turns, and the wheel zooms.
    pub fn orbit() -> Bindings<Self> {
        Self::by_gestures()
            .bind(Self::CONTEXT, Self::Turn, Mouse::Left)
            .bind(Self::CONTEXT, Self::Zoom, Mouse::Wheel)
            .label([Self::Turn], "drag to look")
            .label([Self::Zoom], "zoom")
    }

    /// For looking down on a map: W A S D, the arrows or the middle button move, and the wheel zooms.
    pub fn overhead() -> Bindings<Self> {
        Self::by_gestures()
            .bind_axis(Self::CONTEXT, Self::Forward, Key::KeyW, Key::KeyS)
            .bind_axis(Self::CONTEXT, Self::Forward, Key::ArrowUp, Key::ArrowDown)
            .bind_axis(Self::CONTEXT, Self::Right, Key::KeyD, Key::KeyA)
            .bind_axis(Self::CONTEXT, Self::Right, Key::ArrowRight, Key::ArrowLeft)
            .bind(Self::CONTEXT, Self::Pan, Mouse::Middle)
            .bind(Self::CONTEXT, Self::Zoom, Mouse::Wheel)
            .label([Self::Forward, Self::Right], "look around")
            .label([Self::Zoom], "zoom")
    }

    /// Fingers steer a camera by dragging and pinching, and need no sticks or buttons for it.
    fn by_gestures() -> Bindings<Self> {
        let all = [Self::Turn, Self::Slide, Self::Pan, Self::Forward, Self::Right, Self::Zoom];
        Bindings::new().touch(all, Touch::Hidden)
    }
}

/// What a player has asked of a camera in one frame.
pub struct Gesture {
    pub turn_points: Vec2,
    /// These two move the target right and down the screen, in multiples of the camera's distance.
    pub slide: Vec2,
    pub pan: Vec2,
    /// What to multiply the distance by.
    pub zoom: f64,
}

impl Gesture {
    /// The left button turns, and the others slide.
    pub fn of_the_mouse(ui: &egui::Ui) -> Self {
        let pointer = world_pointer(ui);
        let mut gesture = Self {
            turn_points: Vec2::ZERO,
            slide: Vec2::ZERO,
            pan: Vec2::ZERO,
            zoom: zoom(&pointer),
        };
        if pointer.dragged_by(PointerButton::Primary) {
            gesture.turn_points = pointer.drag_delta();
        } else {
            gesture.slide = -drag(&pointer) / ui.content_rect().height();
        }
        gesture
    }

    pub fn of(player: &Player<Steer>, ui: &egui::Ui) -> Self {
        let reading = Reading {
            bindings: player.bindings(),
            actions: player.take(),
            pointer: world_pointer(ui),
        };
        let seconds = math::min(ui.input(|input| input.unstable_dt), LONGEST_FRAME_SECONDS);
        let held =
            Vec2::new(reading.actions.value(Steer::Right), -reading.actions.value(Steer::Forward));
        // What is dragged follows the pointer, so the target goes the other way.
        let height = ui.content_rect().height();
        Self {
            turn_points: reading.drag(Steer::Turn),
            slide: -reading.drag(Steer::Slide) / height,
            pan: held * seconds - reading.drag(Steer::Pan) / height,
            zoom: reading.zoom(seconds),
        }
    }
}

struct Reading {
    bindings: Bindings<Steer>,
    actions: Actions<Steer>,
    pointer: egui::Response,
}

impl Reading {
    /// How many points the pointer has moved while an action was held.
    fn drag(&self, action: Steer) -> Vec2 {
        if let Some(pinch) = pinch(&self.pointer) {
            let is_dragged = Some(action) == self.two_finger_action();
            return if is_dragged { pinch.translation_delta } else { Vec2::ZERO };
        }
        for control in self.bindings.controls(Steer::CONTEXT, action) {
            match pointer_button(control) {
                Some(button) if self.pointer.dragged_by(button) => {
                    return self.pointer.drag_delta();
                }
                None if self.actions.buttons.is_down(action) => {
                    return self.pointer.ctx.input(|input| input.pointer.delta());
                }
                _ => {}
            }
        }
        Vec2::ZERO
    }

    /// What two fingers drag: the first of these that can be done at all.
    fn two_finger_action(&self) -> Option<Steer> {
        let is_bound = |own: &Steer| self.bindings.controls(Steer::CONTEXT, *own).next().is_some();
        [Steer::Pan, Steer::Slide].into_iter().find(is_bound)
    }

    fn zoom(&self, seconds: f32) -> f64 {
        let controls = || self.bindings.controls(Steer::CONTEXT, Steer::Zoom);
        let is_wheel = |control: Control| control == Mouse::Wheel.into();
        if pinch(&self.pointer).is_some() && controls().next().is_some() {
            return zoom(&self.pointer);
        }
        let is_scrolling = self.pointer.ctx.input(|input| input.smooth_scroll_delta.y != 0.0);
        if is_scrolling && controls().any(is_wheel) {
            // The interface spreads each notch over a few frames.
            return zoom(&self.pointer);
        }
        if controls().all(is_wheel) {
            return 1.0;
        }
        // The value also has any notches from frames in which the camera was not steered.
        let held = self.actions.value(Steer::Zoom).clamp(-1.0, 1.0);
        math::exp(f64::from(-2.0 * held * seconds))
    }
}

fn pointer_button(control: Control) -> Option<PointerButton> {
    match control {
        Control::Mouse(Mouse::Left) => Some(PointerButton::Primary),
        Control::Mouse(Mouse::Right) => Some(PointerButton::Secondary),
        Control::Mouse(Mouse::Middle) => Some(PointerButton::Middle),
        Control::Mouse(Mouse::Back) => Some(PointerButton::Extra1),
        Control::Mouse(Mouse::Forward) => Some(PointerButton::Extra2),
        _ => None,
    }
}
