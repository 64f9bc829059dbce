//! Following fingers, and telling the players what those do.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use tickwright_core::math::{self, Vec2};

use super::layout::{Area, Layout, STICK_RADIUS};
use super::scheme::{Scheme, Target};
use super::sticks::Side;
use super::{Finger, FingerPhase};
use crate::Engine;
use crate::input::switchboard::Listener;

/// The share of a stick's reach in which a thumb is taken to be at rest.
const DEAD_ZONE: f32 = 0.15;
/// A thumb has far less room than a mouse, so each point of a drag counts as so many of its pixels.
const MOUSE_PIXELS_A_POINT: f32 = 2.5;

/// The sticks and buttons of a touch screen, which play an engine's [players](Engine::player).
///
/// A `Screen` has them already. For a window of your own, [place](Self::place) them in each frame, draw
/// their [shapes](Self::shapes), and have them [hear](Self::hear) of each finger.
#[derive(Default)]
pub struct TouchControls {
    /// There is none while they are hidden.
    area: Option<Area>,
    players: Vec<Played>,
    scheme: Scheme,
    layout: Layout,
    /// By the fingers' ids.
    grips: BTreeMap<u64, Grip>,
    is_looking: bool,
}

/// A control, as it is to be drawn. Its lengths are in points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TouchShape<'a> {
    /// What it does, in a word or two. A stick may have none.
    pub label: &'a str,
    /// The middle of its circle.
    pub centre: Vec2,
    /// The radius of that.
    pub radius: f32,
    /// Where its knob is, if it is a stick.
    pub knob: Option<Vec2>,
    /// Whether a finger is on it.
    pub is_held: bool,
}

struct Played {
    player: Weak<dyn Listener>,
    /// What its count was when the scheme was made.
    releases: u64,
}

/// What a finger holds, from when it lands until it is lifted.
#[derive(Clone, Copy)]
struct Grip {
    hold: Hold,
    /// Whether it is kept from the world. That does not change while it is down.
    is_taken: bool,
    origin: Vec2,
    place: Vec2,
}

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Stick(usize),
    Button(usize),
    Look,
    /// It is the game's, but may hold some actions down too.
    World,
    /// Its control was released under it, or another finger has that. It does nothing more.
    Spent,
}

impl Grip {
    /// As a stick: up to 1 long, with +Y up.
    fn tilt(self) -> Vec2 {
        let push = with_y_up(self.place - self.origin) / STICK_RADIUS;
        let length = push.length();
        if length <= DEAD_ZONE {
            return Vec2::ZERO;
        }
        let strength = (length - DEAD_ZONE) / (1.0 - DEAD_ZONE);
        push / length * math::min(strength, 1.0)
    }
}

fn with_y_up(offset: Vec2) -> Vec2 {
    Vec2::new(offset.x, -offset.y)
}

impl TouchControls {
    /// Some that are hidden.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows them between two corners of the screen, in points, for the players that an engine has now.
    /// With other corners than before, whatever is held is released.
    pub fn place(&mut self, engine: &Engine, top_left: Vec2, bottom_right: Vec2) {
        let area = Some(Area { min: top_left, max: bottom_right });
        if self.area != area || !self.is_up_to_date(engine) {
            self.area = area;
            self.remake(engine);
        }
    }

    /// Takes them away, and releases whatever is held.
    pub fn hide(&mut self) {
        if self.area.take().is_some() {
            self.release_all();
            self.players.clear();
            self.scheme = Scheme::default();
            self.layout = Layout::default();
        }
    }

    /// Says whether the cursor is captured. While it is, a drag is the mouse's motion.
    pub fn set_looking(&mut self, is_looking: bool) {
        self.is_looking = is_looking;
    }

    /// Takes what a finger has done, and says whether the finger is theirs. If not, it is on the world.
    pub fn hear(&mut self, engine: &Engine, finger: Finger) -> bool {
        if self.area.is_some() && !self.is_up_to_date(engine) {
            self.remake(engine);
        }
        let Finger { id, phase, place } = finger;
        let grip = match phase {
            FingerPhase::Pressed if place.is_finite() => Some(self.press(id, place)),
            FingerPhase::Moved if place.is_finite() => self.drag(id, place),
            _ => self.grips.remove(&id),
        };
        self.tell_players();
        grip.is_some_and(|grip| grip.is_taken)
    }

    /// Whether there is a button at a place. They are drawn over a game's widgets, and so come first.
    pub fn has_button_at(&self, place: Vec2) -> bool {
        self.layout.button_at(place).is_some()
    }

    /// The sticks, and then the buttons.
    pub fn shapes(&self) -> impl Iterator<Item = TouchShape<'_>> {
        let sticks = self.scheme.sticks.iter().zip(&self.layout.sticks).enumerate();
        let sticks = sticks.map(|(index, (stick, place))| {
            let grip = self.grip_on(Hold::Stick(index));
            let centre = grip.map_or(place.rest, |grip| grip.origin);
            let push = grip.map_or(Vec2::ZERO, |grip| grip.place - grip.origin);
            TouchShape {
                label: &stick.label,
                centre,
                radius: STICK_RADIUS,
                knob: Some(centre + push.clamp_length_max(STICK_RADIUS)),
                is_held: grip.is_some(),
            }
        });
        let buttons = self.scheme.buttons.iter().zip(&self.layout.buttons).enumerate();
        sticks.chain(buttons.map(|(index, (button, place))| TouchShape {
            label: &button.label,
            centre: place.centre,
            radius: place.radius,
            knob: None,
            is_held: self.grip_on(Hold::Button(index)).is_some(),
        }))
    }

    /// A player releases all on a pause, a loss of focus, a change of context and a change of bindings.
    fn is_up_to_date(&self, engine: &Engine) -> bool {
        let switchboard = engine.switchboard();
        let mut now = switchboard.touch_players();
        let is_same = |played: &Played| {
            now.next().is_some_and(|player| {
                let is_that_player = played.player.ptr_eq(&Arc::downgrade(&player));
                is_that_player && played.releases == player.releases()
            })
        };
        self.players.iter().all(is_same) && now.next().is_none()
    }

    fn remake(&mut self, engine: &Engine) {
        self.release_all();
        self.players.clear();
        let mut names = Vec::new();
        let mut actions = Vec::new();
        for (index, player) in engine.switchboard().touch_players().enumerate() {
            // Several with the same actions are people who share a keyboard. The screen is the first's.
            if !names.contains(&player.name()) {
                names.push(player.name());
                actions.append(&mut player.touch_actions(index));
            }
            let releases = player.releases();
            self.players.push(Played { player: Arc::downgrade(&player), releases });
        }
        self.scheme = Scheme::of(&actions);
        self.layout = Layout::of(&self.scheme, self.area.unwrap_or_default());
    }

    /// Each counts again once a finger lands on it again.
    fn release_all(&mut self) {
        for grip in self.grips.values_mut() {
            grip.hold = Hold::Spent;
        }
        self.tell_players();
    }

    fn press(&mut self, id: u64, place: Vec2) -> Grip {
        // A window may fail to say that a finger was lifted, and give its id to another.
        self.grips.remove(&id);
        let hold = self.hold_at(place);
        let grip = Grip { hold, is_taken: hold != Hold::World, origin: place, place };
        self.grips.insert(id, grip);
        grip
    }

    fn hold_at(&self, place: Vec2) -> Hold {
        if let Some(button) = self.layout.button_at(place) {
            return Hold::Button(button);
        }
        match self.layout.stick_at(place).map(Hold::Stick) {
            Some(stick) if self.grip_on(stick).is_some() => Hold::Spent,
            Some(stick) => stick,
            None if self.is_looking && !self.scheme.look.is_empty() => Hold::Look,
            None => Hold::World,
        }
    }

    fn drag(&mut self, id: u64, place: Vec2) -> Option<Grip> {
        let grip = self.grips.get_mut(&id)?;
        let motion = with_y_up(place - grip.place) * MOUSE_PIXELS_A_POINT;
        grip.place = place;
        // The thumb that aims is the one that fires, so it goes on aiming from a button.
        if self.is_looking && matches!(grip.hold, Hold::Look | Hold::Button(_)) {
            for axis in &self.scheme.look {
                if let Some(player) = self.players[axis.target.player].player.upgrade() {
                    player.drag(axis.target.action, axis.value(motion));
                }
            }
        }
        Some(*grip)
    }

    fn grip_on(&self, hold: Hold) -> Option<Grip> {
        self.grips.values().find(|grip| grip.hold == hold).copied()
    }

    /// Gives each player the values of all that is held.
    fn tell_players(&self) {
        for (index, played) in self.players.iter().enumerate() {
            let Some(player) = played.player.upgrade() else { continue };
            let mut values = BTreeMap::new();
            for grip in self.grips.values() {
                self.visit_values(*grip, |target, value| {
                    if target.player == index {
                        *values.entry(target.action).or_default() += value;
                    }
                });
            }
            player.touch(values);
        }
    }

    fn visit_values(&self, grip: Grip, mut visit: impl FnMut(Target, f32)) {
        let Scheme { sticks, buttons, with_right_stick, on_world, .. } = &self.scheme;
        match grip.hold {
            Hold::Stick(index) => {
                let tilt = grip.tilt();
                for axis in &sticks[index].axes {
                    visit(axis.target, axis.value(tilt));
                }
                if sticks[index].side == Side::Right && tilt != Vec2::ZERO {
                    with_right_stick.iter().for_each(|target| visit(*target, 1.0));
                }
            }
            Hold::Button(index) => visit(buttons[index].target, buttons[index].value),
            Hold::World => on_world.iter().for_each(|target| visit(*target, 1.0)),
            Hold::Look | Hold::Spent => {}
        }
    }
}
