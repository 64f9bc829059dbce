//! Sharing the keyboard and the mouse between the user interface and the engine's players.

use tickwright_core::math::Vec2;
use tickwright_engine::{Device, Engine, Finger, FingerPhase, Key, Mouse, Signal};
use winit::event::{DeviceEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

#[cfg(target_family = "wasm")]
use super::{page, text_entry::TextEntry};
use crate::Screen;

/// How far a touchpad scrolls for one notch of a wheel.
const NOTCH_PIXELS: f32 = 100.0;

pub struct Input {
    interface: egui_winit::State,
    has_focus: bool,
    is_captured: bool,
    #[cfg(target_family = "wasm")]
    text_entry: Option<TextEntry>,
}

impl Input {
    pub fn new(window: &Window, screen: &Screen) -> Self {
        let context = screen.0.interface.context.clone();
        let largest = screen.0.gpu.device.limits().max_texture_dimension_2d as usize;
        let ratio = Some(window.scale_factor() as f32);
        let mut interface = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            window,
            ratio,
            None,
            Some(largest),
        );
        // It may have come while the device was being opened.
        let has_focus = window.has_focus();
        _ = interface.on_window_event(window, &WindowEvent::Focused(has_focus));
        Self {
            interface,
            has_focus,
            is_captured: false,
            #[cfg(target_family = "wasm")]
            text_entry: TextEntry::new(screen),
        }
    }

    /// A player hears every release, and the presses that are not the interface's.
    pub fn hear(&mut self, window: &Window, engine: &Engine, event: &WindowEvent) {
        // The field that has the phone's keyboard is a part of the game, so the game still has the focus.
        #[cfg(target_family = "wasm")]
        if matches!(event, WindowEvent::Focused(false))
            && self.text_entry.as_ref().is_some_and(TextEntry::is_open)
        {
            return;
        }
        let context = self.interface.egui_ctx();
        let (is_typing, is_pointing) =
            (context.text_edit_focused(), !self.is_captured && context.is_pointer_over_egui());
        let mouse =
            |control: Mouse, value: f32| Signal::Control(Device::Desk, control.into(), value);
        let signal = match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                let is_down = event.state.is_pressed();
                key(event.physical_key)
                    .filter(|_| !(is_down && is_typing))
                    .map(|key| Signal::key(key, is_down))
            }
            WindowEvent::MouseInput { state, button: own, .. }
                if !(state.is_pressed() && is_pointing) =>
            {
                button(*own).map(|own| mouse(own, state.is_pressed().into()))
            }
            WindowEvent::MouseWheel { delta, .. } if !is_pointing => Some(match delta {
                MouseScrollDelta::LineDelta(_, notches) => mouse(Mouse::Wheel, *notches),
                MouseScrollDelta::PixelDelta(pixels) => {
                    mouse(Mouse::Wheel, pixels.y as f32 / NOTCH_PIXELS)
                }
            }),
            WindowEvent::CursorMoved { position, .. } => {
                Some(Signal::Cursor(Some(Vec2::new(position.x as f32, position.y as f32))))
            }
            WindowEvent::CursorLeft { .. } => Some(Signal::Cursor(None)),
            WindowEvent::Focused(has_focus) => {
                self.has_focus = *has_focus;
                (!has_focus).then_some(Signal::FocusLost)
            }
            _ => None,
        };
        signal.into_iter().for_each(|signal| engine.signal(signal));

        let is_press = matches!(event, WindowEvent::MouseInput { state, .. } if state.is_pressed());
        if !(self.is_captured && is_press) {
            _ = self.interface.on_window_event(window, event);
        } else {
            // A browser may have refused, for want of a click.
            capture(window, true);
        }
    }

    /// The mouse's motion is a player's only while the cursor is captured.
    pub fn hear_device(&self, engine: &Engine, event: &DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta: (x, y) }, true) = (event, self.is_captured) {
            engine.signal(Signal::Control(Device::Desk, Mouse::X.into(), *x as f32));
            engine.signal(Signal::Control(Device::Desk, Mouse::Y.into(), *y as f32));
        }
    }

    pub fn before_frame(&mut self, window: &Window, screen: &Screen) {
        #[cfg(target_family = "wasm")]
        {
            self.interface.egui_input_mut().safe_area_insets = page::safe_area();
        }
        screen.0.interface.input.borrow_mut().append(self.interface.take_egui_input(window));
    }

    pub fn after_frame(&mut self, window: &Window, engine: &Engine, screen: &Screen) {
        let mut requests = screen.0.interface.requests.take();
        let is_touch = engine.is_played_by_touch();
        #[cfg(target_family = "wasm")]
        {
            page::copy(&requests.commands);
            match &self.text_entry {
                Some(entry) if is_touch => entry.follow(self.interface.egui_ctx(), &requests),
                Some(entry) => entry.close(),
                None => {}
            }
        }
        let captures = screen.0.interface.wants_cursor.get() && self.has_focus && !is_touch;
        if std::mem::replace(&mut self.is_captured, captures) != captures {
            capture(window, captures);
        }
        if captures {
            requests.cursor_icon = egui::CursorIcon::None;
        }
        self.interface.handle_platform_output(window, requests);
    }
}

pub fn finger(screen: &Screen, touch: &Touch) -> Finger {
    let phase = match touch.phase {
        TouchPhase::Started => FingerPhase::Pressed,
        TouchPhase::Moved => FingerPhase::Moved,
        TouchPhase::Ended => FingerPhase::Lifted,
        TouchPhase::Cancelled => FingerPhase::Cancelled,
    };
    let pixel = Vec2::new(touch.location.x as f32, touch.location.y as f32);
    Finger { id: touch.id, phase, place: pixel / screen.0.interface.context.pixels_per_point() }
}

/// Each platform has one of the two ways.
fn capture(window: &Window, captures: bool) {
    window.set_cursor_visible(!captures);
    _ = match captures {
        true => (window.set_cursor_grab(CursorGrabMode::Locked))
            .or_else(|_| window.set_cursor_grab(CursorGrabMode::Confined)),
        false => window.set_cursor_grab(CursorGrabMode::None),
    };
}

/// Both go by the web's names, but for two.
fn key(key: PhysicalKey) -> Option<Key> {
    match key {
        PhysicalKey::Code(KeyCode::SuperLeft) => Some(Key::MetaLeft),
        PhysicalKey::Code(KeyCode::SuperRight) => Some(Key::MetaRight),
        PhysicalKey::Code(code) => format!("{code:?}").parse().ok(),
        PhysicalKey::Unidentified(_) => None,
    }
}

fn button(button: MouseButton) -> Option<Mouse> {
    Some(match button {
        MouseButton::Left => Mouse::Left,
        MouseButton::Right => Mouse::Right,
        MouseButton::Middle => Mouse::Middle,
        MouseButton::Back => Mouse::Back,
        MouseButton::Forward => Mouse::Forward,
        MouseButton::Other(_) => return None,
    })
}
