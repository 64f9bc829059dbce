//! Which controls a touch screen has for some actions.

use tickwright_core::math::Vec2;

use super::Touch;
use super::sticks::{self, Axis, Side, Stick};
use crate::input::bindings::Binding;
use crate::input::control::{in_words, opposite_in_words};
use crate::input::{Control, Mouse};

/// One action of one player.
#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    /// Its player's position among those that the screen plays.
    pub player: usize,
    pub action: u8,
}

/// An action of a context that is in force, as the game has bound it.
pub struct TouchAction {
    pub target: Target,
    pub name: String,
    pub label: Option<String>,
    pub bindings: Vec<Binding>,
    pub choice: Option<Touch>,
}

impl TouchAction {
    pub fn controls(&self) -> impl Iterator<Item = Control> {
        self.bindings.iter().map(|binding| binding.control)
    }

    /// Whether its value can be below zero.
    pub fn has_two_ways(&self) -> bool {
        self.bindings.iter().any(|binding| binding.is_negative)
    }

    fn is_only_on(&self, control: impl Into<Control>) -> bool {
        let control = control.into();
        self.controls().all(|own| own == control)
    }

    /// How it follows a drag, if it follows the mouse.
    fn look_axis(&self) -> Option<Axis> {
        self.bindings.iter().find_map(|binding| {
            let direction = match binding.control {
                Control::Mouse(Mouse::X) => Vec2::X,
                Control::Mouse(Mouse::Y) => Vec2::NEG_Y,
                _ => return None,
            };
            let direction = direction * binding.signed(1.0);
            Some(Axis { target: self.target, direction, is_one_way: false })
        })
    }
}

pub struct Button {
    pub target: Target,
    /// 1, or -1 for the other way of an axis.
    pub value: f32,
    pub label: String,
    /// Where the game wants it, in shares of the screen.
    pub place: Option<Vec2>,
}

#[derive(Default)]
pub struct Scheme {
    pub sticks: Vec<Stick>,
    /// The first is for the place nearest to the thumb.
    pub buttons: Vec<Button>,
    /// What follows a drag, in place of the mouse's motion.
    pub look: Vec<Axis>,
    /// What is down while the right stick is pushed.
    pub with_right_stick: Vec<Target>,
    /// What is down while a finger is on the world.
    pub on_world: Vec<Target>,
}

impl Scheme {
    pub fn of(actions: &[TouchAction]) -> Self {
        let unchosen: Vec<_> = actions.iter().filter(|action| action.choice.is_none()).collect();
        let mut scheme = Self {
            sticks: sticks::find(&unchosen),
            look: unchosen.iter().filter_map(|action| action.look_axis()).collect(),
            ..Self::default()
        };
        for action in actions {
            if let Some(touch) = action.choice.or_else(|| scheme.choose_for(action)) {
                scheme.add(action, touch, actions);
            }
        }
        // The right thumb drags to aim, and a gamepad's right stick is only another way to do that.
        if !scheme.look.is_empty() && scheme.with_right_stick.is_empty() {
            let is_for_a_pad = |axis: &Axis| {
                let action = actions.iter().find(|action| action.target == axis.target);
                action.is_some_and(|own| own.controls().all(|own| !matches!(own, Control::Key(_))))
            };
            scheme
                .sticks
                .retain(|own| own.side == Side::Left || !own.axes.iter().all(is_for_a_pad));
        }
        scheme
    }

    /// What an action gets when the game has not said, unless a stick or the drag works it already.
    fn choose_for(&self, action: &TouchAction) -> Option<Touch> {
        let mut axes = self.sticks.iter().flat_map(|stick| &stick.axes).chain(&self.look);
        if action.bindings.is_empty() || axes.any(|axis| axis.target == action.target) {
            return None;
        }
        // A click with a free cursor is at something, and so is a tap.
        let is_pointed = action.is_only_on(Mouse::Left) && self.look.is_empty();
        Some(if is_pointed { Touch::World } else { Touch::Button })
    }

    fn add(&mut self, action: &TouchAction, touch: Touch, all: &[TouchAction]) {
        let has_right_stick = self.sticks.iter().any(|stick| stick.side == Side::Right);
        match touch {
            Touch::Hidden => {}
            Touch::World => self.on_world.push(action.target),
            Touch::RightStick if has_right_stick => self.with_right_stick.push(action.target),
            Touch::Button | Touch::RightStick => self.add_buttons(action, None, all),
            Touch::ButtonAt(place) => self.add_buttons(action, Some(place), all),
        }
    }

    fn add_buttons(&mut self, action: &TouchAction, place: Option<Vec2>, all: &[TouchAction]) {
        let target = action.target;
        let name = in_words(&action.name).to_lowercase();
        if action.has_two_ways() {
            let opposite = opposite_in_words(&name);
            self.buttons.push(Button { target, value: 1.0, label: name, place });
            self.buttons.push(Button { target, value: -1.0, label: opposite, place });
            return;
        }
        // A label that several actions share would not tell their buttons apart.
        let is_shared =
            all.iter().any(|other| other.target != target && other.label == action.label);
        let label = action.label.clone().filter(|_| !is_shared).unwrap_or(name);
        self.buttons.push(Button { target, value: 1.0, label, place });
    }
}
