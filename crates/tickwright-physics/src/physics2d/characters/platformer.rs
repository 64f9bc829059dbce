//! A character that runs and jumps.

use tickwright_core::State;
use tickwright_core::math::{self, Vec2};

use crate::gait::Gait;
use crate::limits::{self, Checked};

/// How far a drop has to go for a one-way platform to have let it in.
const DROP_DEPTH: f32 = 0.05;
/// In seconds. Rounding must not make a wait of a whole number of ticks one tick longer.
const NO_TIME: f32 = 1e-4;

/// Makes an entity with a `Transform` and a [`Collider`](crate::physics2d::Collider) run and jump. It needs no
/// [`Body`](crate::physics2d::Body).
///
/// The game sets [`run`](Self::run), [`jump`](Self::jump) and [`drop_through`](Self::drop_through) to what the
/// player holds. The defaults suit a hero of about one tile, who can jump onto a ledge three tiles up.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "physics2d::Platformer")]
pub struct Platformer {
    /// From -1 for left to 1 for right.
    pub run: f32,
    /// Whether the jump button is held. A press jumps once, and letting go early cuts the jump short.
    pub jump: bool,
    /// Whether it falls through one-way platforms. One tick is enough to leave the one that it is on.
    pub drop_through: bool,
    /// How it is moving, apart from what carries it. Write it for a spring, a blow or a second jump.
    pub velocity: Vec2,

    /// The speed of a full run. The default is 8.
    pub speed: f32,
    /// How fast it speeds up, stops and turns on the ground. The default is 80.
    pub acceleration: f32,
    /// The same in the air. The default is 50.
    pub air_acceleration: f32,
    /// How high a held jump goes. The default is 3.3.
    pub jump_height: f32,
    /// The share of its upward speed that it keeps when the button is let go. The default is 0.45, and with 1
    /// all jumps are alike.
    pub jump_cut: f32,
    /// What pulls it down on the way up. The default is 45.
    pub gravity: f32,
    /// How many times as strong that is on the way down. The default is 1.4.
    pub fall_gravity_scale: f32,
    /// The fastest that gravity makes it fall. The default is 22.
    pub max_fall_speed: f32,
    /// For how many seconds it can still jump after running off a ledge. The default is 0.1.
    pub coyote_time: f32,
    /// For how many seconds a press waits for it to land. The default is 0.1.
    pub jump_buffer: f32,
    /// The steepest ground that it walks up and stands on, in radians. The default is 50°.
    pub max_slope: f32,
    /// The highest step that it walks up, and the deepest that it follows down. The default is 0.3.
    pub step_height: f32,
    /// How far it is moved aside so that a jump misses the corner of a ceiling. The default is 0.25.
    pub corner_slip: f32,
    /// In kilograms, for what it shoves. The default is 1.
    pub mass: f32,

    footing: Footing,
    leap: Leap,
    pub(super) is_crushed: bool,
}

/// What a move has ended against.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics2d::Footing")]
pub struct Footing {
    pub is_grounded: bool,
    pub has_hit_ceiling: bool,
    /// -1 for one on its left, 1 for one on its right, or 0.
    pub wall: i8,
    /// The velocity of the ground that it is on, or that it has left.
    pub carried: Vec2,
}

/// How far it is in leaving the ground.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "physics2d::Leap")]
struct Leap {
    was_held: bool,
    /// In seconds.
    buffer_left: f32,
    coyote_left: f32,
    has_just_begun: bool,
    can_be_cut: bool,
    /// How much further it has to fall before one-way platforms stop it again.
    drop_left: f32,
    is_dropping: bool,
}

impl Default for Platformer {
    fn default() -> Self {
        Self {
            run: 0.0,
            jump: false,
            drop_through: false,
            velocity: Vec2::ZERO,
            speed: 8.0,
            acceleration: 80.0,
            air_acceleration: 50.0,
            jump_height: 3.3,
            jump_cut: 0.45,
            gravity: 45.0,
            fall_gravity_scale: 1.4,
            max_fall_speed: 22.0,
            coyote_time: 0.1,
            jump_buffer: 0.1,
            max_slope: 50_f32.to_radians(),
            step_height: 0.3,
            corner_slip: 0.25,
            mass: 1.0,
            footing: Footing::default(),
            leap: Leap::default(),
            is_crushed: false,
        }
    }
}

impl Platformer {
    /// Sets the speed of a full run.
    #[must_use]
    pub const fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets how high a held jump goes.
    #[must_use]
    pub const fn jump_height(self, jump_height: f32) -> Self {
        Self { jump_height, ..self }
    }

    /// Sets what pulls it down.
    #[must_use]
    pub const fn gravity(self, gravity: f32) -> Self {
        Self { gravity, ..self }
    }

    /// Whether its last move left it on ground that it can stand on.
    pub const fn is_grounded(&self) -> bool {
        self.footing.is_grounded
    }

    /// Whether its last move began a jump, as for a sound.
    pub const fn has_jumped(&self) -> bool {
        self.leap.has_just_begun
    }

    /// Whether a ceiling ended its last move.
    pub const fn has_hit_ceiling(&self) -> bool {
        self.footing.has_hit_ceiling
    }

    /// Whether its last move found no room for it: a platform presses it against something, or it is deep in the level.
    pub const fn is_crushed(&self) -> bool {
        self.is_crushed
    }

    /// The side of the wall that its last move ran into: -1 for left, and 1 for right.
    pub fn wall(&self) -> Option<f32> {
        (self.footing.wall != 0).then_some(self.footing.wall.into())
    }

    /// Takes in the controls and gravity, and gives the mean velocity of the coming tick.
    pub(super) fn set_off(&mut self, seconds: f32) -> Vec2 {
        let is_grounded = self.is_grounded();
        let acceleration = if is_grounded { self.acceleration } else { self.air_acceleration };
        let lacking = self.run.clamp(-1.0, 1.0) * self.speed - self.velocity.x;
        self.velocity.x += lacking.clamp(-acceleration * seconds, acceleration * seconds);

        self.follow_jump_button(seconds);
        // A lift on its way down must not run away under one who drops through it.
        let sinking = math::min(self.footing.carried.y, 0.0);
        if self.drop_through && is_grounded && self.velocity.y <= 0.0 {
            self.velocity.y = math::min(self.velocity.y, sinking);
        }
        let rise = self.fall(seconds);
        self.follow_drop((sinking - rise) * seconds);
        // It keeps a platform's speed through a jump, and so comes down where it took off.
        let drift = if is_grounded { 0.0 } else { self.footing.carried.x };
        Vec2::new(self.velocity.x + drift, rise)
    }

    fn follow_jump_button(&mut self, seconds: f32) {
        let Self { leap, footing, .. } = self;
        let is_pressed = self.jump && !leap.was_held;
        leap.was_held = self.jump;
        let wants_to = is_pressed || leap.buffer_left > 0.0;
        // What the game has thrown upwards is past jumping.
        let is_able = (footing.is_grounded || leap.coyote_left > 0.0) && self.velocity.y <= 0.0;
        leap.buffer_left =
            if is_pressed { self.jump_buffer } else { wait(leap.buffer_left, seconds) };
        leap.coyote_left =
            if footing.is_grounded { self.coyote_time } else { wait(leap.coyote_left, seconds) };

        leap.has_just_begun = wants_to && is_able && !self.drop_through;
        if leap.has_just_begun {
            leap.buffer_left = 0.0;
            leap.coyote_left = 0.0;
            leap.can_be_cut = true;
            let lift = math::max(footing.carried.y, 0.0);
            self.velocity.y = (2.0 * self.gravity * self.jump_height).sqrt() + lift;
        } else if self.velocity.y <= 0.0 {
            leap.can_be_cut = false;
        } else if leap.can_be_cut && !self.jump {
            leap.can_be_cut = false;
            self.velocity.y *= self.jump_cut;
        }
    }

    /// Gives its mean upward speed, with which a jump is as high at any tick rate.
    fn fall(&mut self, seconds: f32) -> f32 {
        let before = self.velocity.y;
        let scale = if before > 0.0 { 1.0 } else { self.fall_gravity_scale };
        let fastest = math::min(before, -self.max_fall_speed);
        self.velocity.y = math::max(before - self.gravity * scale * seconds, fastest);
        before.midpoint(self.velocity.y)
    }

    /// `fall` is how far it goes down in this tick, from the platform that it has left.
    fn follow_drop(&mut self, fall: f32) {
        if self.drop_through && self.is_grounded() {
            self.leap.drop_left = DROP_DEPTH;
            // A drop is no ledge to jump from.
            self.leap.coyote_left = 0.0;
        }
        self.leap.is_dropping = self.drop_through || self.leap.drop_left > 0.0;
        self.leap.drop_left = math::max(self.leap.drop_left - fall.abs(), 0.0);
    }

    /// Takes in how its move has ended.
    pub(crate) fn arrive(&mut self, footing: Footing) {
        self.footing = footing;
        if footing.is_grounded || footing.has_hit_ceiling {
            self.velocity.y = 0.0;
        }
        if footing.is_grounded {
            self.leap.drop_left = 0.0;
        }
        if footing.wall != 0 {
            self.velocity.x = 0.0;
        }
    }

    /// Takes in that it could not move at all.
    pub(crate) fn hold_fast(&mut self) {
        self.velocity = Vec2::ZERO;
        self.footing = Footing::default();
    }

    pub(crate) fn carried(&self) -> Vec2 {
        self.footing.carried
    }

    pub(super) fn gait(&self) -> Gait {
        let Self { max_slope, step_height, .. } = *self;
        Gait { max_slope, step_height, drops_through: self.leap.is_dropping, rides: true }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.run != 0.0
            || self.velocity != Vec2::ZERO
            || self.leap.buffer_left > 0.0
            || self.jump != self.leap.was_held
    }

    pub(super) fn stop(&mut self) {
        self.run = 0.0;
        self.hold_fast();
    }

    pub(super) fn check_movement(&self) -> Checked {
        limits::number("run", self.run)?;
        limits::vector("velocity", self.velocity)?;
        limits::vector("platform's velocity", self.footing.carried)
    }

    pub(super) fn check(&self) -> Checked {
        limits::amount("speed", self.speed)?;
        limits::amount("acceleration", self.acceleration)?;
        limits::amount("air acceleration", self.air_acceleration)?;
        limits::amount("jump height", self.jump_height)?;
        limits::amount("jump cut", self.jump_cut)?;
        limits::amount("gravity", self.gravity)?;
        limits::amount("fall gravity scale", self.fall_gravity_scale)?;
        limits::amount("max fall speed", self.max_fall_speed)?;
        limits::amount("coyote time", self.coyote_time)?;
        limits::amount("jump buffer", self.jump_buffer)?;
        limits::amount("max slope", self.max_slope)?;
        limits::amount("step height", self.step_height)?;
        limits::amount("corner slip", self.corner_slip)?;
        limits::amount("mass", self.mass)
    }
}

/// What is left of a wait after a tick.
fn wait(left: f32, seconds: f32) -> f32 {
    if left > seconds + NO_TIME { left - seconds } else { 0.0 }
}
