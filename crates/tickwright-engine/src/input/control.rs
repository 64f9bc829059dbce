//! Devices, their controls, and what those say.

use std::fmt;
use std::str::FromStr;

/// A key, by its place on the keyboard, as the web names it: `KeyW`, `Space`, `ShiftLeft`.
pub use keyboard_types::Code as Key;
use tickwright_core::math::Vec2;
use tickwright_core::{Error, Result};

/// What a player holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Device {
    /// The keyboard and the mouse, and a touch screen.
    Desk,
    /// A gamepad. They are numbered from 0, and one that is plugged in again keeps its number.
    Pad(usize),
}

/// A button, a key or an axis. As text it is a [`Key`]'s name, or one such as `MouseLeft` or `PadSouth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Control {
    /// Of the keyboard.
    Key(Key),
    /// Of the mouse.
    Mouse(Mouse),
    /// Of a gamepad.
    Pad(Pad),
}

macro_rules! controls {
    ($(#[$doc:meta])* $kind:ident: $($name:ident),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names say it")]
        pub enum $kind {
            $($name),*
        }

        impl $kind {
            const ALL: &[Control] = &[$(Control::$kind(Self::$name)),*];
        }

        impl From<$kind> for Control {
            fn from(control: $kind) -> Self {
                Self::$kind(control)
            }
        }
    };
}

controls! {
    /// The mouse's buttons, and its motion: `X` and `Y` in pixels to the right and down, and `Wheel` in
    /// notches away from the hand.
    Mouse: Left, Right, Middle, Back, Forward, X, Y, Wheel
}

controls! {
    /// A gamepad's buttons, by their places, and its sticks, which go from -1 to 1, right and up.
    Pad: South, East, West, North, Up, Down, Left, Right, Select, Start, LeftBumper, RightBumper,
    LeftTrigger, RightTrigger, LeftThumb, RightThumb, LeftX, LeftY, RightX, RightY
}

impl From<Key> for Control {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl Control {
    /// Whether it is pressed and released, as against a stick, the wheel or the mouse's motion.
    pub fn is_button(self) -> bool {
        let is_stick =
            matches!(self, Self::Pad(Pad::LeftX | Pad::LeftY | Pad::RightX | Pad::RightY));
        !is_stick && !self.is_motion()
    }

    /// What a player would call it, such as `W`, `Left shift` or `Right click`.
    pub fn in_words(self) -> String {
        match self {
            Self::Key(key) => key_in_words(key),
            Self::Mouse(Mouse::Left) => "Click".into(),
            Self::Mouse(Mouse::Right) => "Right click".into(),
            Self::Mouse(Mouse::Middle) => "Middle click".into(),
            Self::Mouse(Mouse::X | Mouse::Y) => "Mouse".into(),
            Self::Mouse(Mouse::Wheel) => "Wheel".into(),
            Self::Pad(Pad::LeftX | Pad::LeftY) => "Left stick".into(),
            Self::Pad(Pad::RightX | Pad::RightY) => "Right stick".into(),
            Self::Mouse(_) | Self::Pad(_) => in_words(&self.to_string()),
        }
    }

    /// Whether its values are distances, which add up, and not positions.
    pub(super) fn is_motion(self) -> bool {
        matches!(self, Self::Mouse(Mouse::X | Mouse::Y | Mouse::Wheel))
    }
}

fn key_in_words(key: Key) -> String {
    let sign = match key {
        Key::Backquote => "`",
        Key::Backslash => "\\",
        Key::BracketLeft => "[",
        Key::BracketRight => "]",
        Key::Comma => ",",
        Key::Equal => "=",
        Key::Minus => "-",
        Key::Period => ".",
        Key::Quote => "'",
        Key::Semicolon => ";",
        Key::Slash => "/",
        _ => "",
    };
    if !sign.is_empty() {
        return sign.into();
    }
    let name = key.to_string();
    if let Some(rest) = ["Key", "Digit", "Arrow"].iter().find_map(|kind| name.strip_prefix(kind)) {
        return rest.into();
    }
    // The web says `ShiftLeft`, and a player says "left shift".
    for side in ["Left", "Right"] {
        if let Some(modifier) = name.strip_suffix(side) {
            return in_words(&format!("{side}{modifier}"));
        }
    }
    in_words(&name)
}

/// A name such as `ThrustUp` as `Thrust up`.
pub(super) fn in_words(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
            words.extend(letter.to_lowercase());
        } else {
            words.push(letter);
        }
    }
    words
}

/// The negative way of an action goes by the opposite of its direction, if its name ends in one.
pub(super) fn opposite_in_words(name: &str) -> String {
    const OPPOSITES: [[&str; 2]; 3] = [["forward", "back"], ["right", "left"], ["up", "down"]];
    let (start, direction) = name.split_at(name.rfind(' ').map_or(0, |space| space + 1));
    match OPPOSITES.iter().find(|pair| pair.contains(&direction)) {
        Some([one, other]) => format!("{start}{}", if direction == *one { other } else { one }),
        None => format!("{name}, reversed"),
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Mouse(control) => write!(f, "Mouse{control:?}"),
            Self::Pad(control) => write!(f, "Pad{control:?}"),
        }
    }
}

impl FromStr for Control {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let others = || Mouse::ALL.iter().chain(Pad::ALL).copied();
        let found = name.parse().ok().map(Self::Key);
        found.or_else(|| others().find(|control| control.to_string() == name)).ok_or_else(|| {
            // What people write for a key: `W`, `1`, `Up`, `Shift`, `space`.
            let (first, rest) = name.split_at(name.ceil_char_boundary(1));
            let word = first.to_uppercase() + rest;
            let guesses = ["", "Key", "Digit", "Arrow"].map(|prefix| format!("{prefix}{word}"));
            let keys = guesses.into_iter().chain([format!("{word}Left")]);
            match keys.filter_map(|guess| guess.parse::<Key>().ok()).next() {
                Some(key) => crate::error::error!(
                    UnknownName,
                    "unknown control `{name}`; did you mean `{key}`?"
                ),
                None => Error::unknown_name("control", name, others().map(|own| own.to_string())),
            }
        })
    }
}

/// What a window or a device tells the [engine](crate::Engine::signal).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Signal {
    /// A control has this value: for a button 1 or 0, and for the mouse's motion how far it has moved.
    Control(Device, Control, f32),
    /// The cursor is at this pixel, or outside the surface.
    Cursor(Option<Vec2>),
    /// A device has gone, and all of its controls are released.
    Unplugged(Device),
    /// The window no longer has the keyboard, and everything is released.
    FocusLost,
    /// The screen has been touched, or is the device's main pointer. The game is
    /// [played by touch](crate::Engine::is_played_by_touch) until a key, a button or a stick is used.
    TouchScreen,
}

impl Signal {
    /// A key has gone down or up.
    pub fn key(key: Key, is_down: bool) -> Self {
        Self::Control(Device::Desk, key.into(), f32::from(u8::from(is_down)))
    }
}
