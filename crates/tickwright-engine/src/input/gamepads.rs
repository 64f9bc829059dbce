//! Gamepads, through `gilrs`, which maps their controls and takes out their dead zones.

use std::cell::LazyCell;

use gilrs::{Axis, Button, EventType, Gilrs};

use super::{Device, Pad, Signal};

/// They are not looked for until there is a player.
pub struct Gamepads(LazyCell<Option<Gilrs>>);

impl Default for Gamepads {
    fn default() -> Self {
        Self(LazyCell::new(|| {
            Gilrs::new()
                .inspect_err(|cause| tracing::warn!("gamepads cannot be read: {cause}"))
                .ok()
        }))
    }
}

impl Gamepads {
    pub fn next(&mut self) -> Option<Signal> {
        let gilrs = LazyCell::force_mut(&mut self.0).as_mut()?;
        std::iter::from_fn(|| gilrs.next_event()).find_map(|event| {
            let device = Device::Pad(event.id.into());
            let (control, value) = match event.event {
                EventType::ButtonChanged(button, value, _) => (of_button(button)?, value),
                EventType::AxisChanged(axis, value, _) => (of_axis(axis)?, value),
                EventType::Disconnected => return Some(Signal::Unplugged(device)),
                _ => return None,
            };
            Some(Signal::Control(device, control.into(), value))
        })
    }
}

fn of_button(button: Button) -> Option<Pad> {
    Some(match button {
        Button::South => Pad::South,
        Button::East => Pad::East,
        Button::West => Pad::West,
        Button::North => Pad::North,
        Button::DPadUp => Pad::Up,
        Button::DPadDown => Pad::Down,
        Button::DPadLeft => Pad::Left,
        Button::DPadRight => Pad::Right,
        Button::Select => Pad::Select,
        Button::Start => Pad::Start,
        Button::LeftTrigger => Pad::LeftBumper,
        Button::RightTrigger => Pad::RightBumper,
        Button::LeftTrigger2 => Pad::LeftTrigger,
        Button::RightTrigger2 => Pad::RightTrigger,
        Button::LeftThumb => Pad::LeftThumb,
        Button::RightThumb => Pad::RightThumb,
        _ => return None,
    })
}

fn of_axis(axis: Axis) -> Option<Pad> {
    Some(match axis {
        Axis::LeftStickX => Pad::LeftX,
        Axis::LeftStickY => Pad::LeftY,
        Axis::RightStickX => Pad::RightX,
        Axis::RightStickY => Pad::RightY,
        _ => return None,
    })
}
