//! A person's keys and buttons, which become orders.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright::engine::{Action, Actions, Bindings, Engine, Key, Pad, Player};
use tickwright::prelude::*;
use tickwright::space::{Helm, InSpace};

use crate::autopilot::{Autopilot, BEAT};
use crate::crew;
use crate::orders::{Order, Stride};

/// The share of the throttle that a key moves it by each time that it is read.
const THROTTLE_STEP: f64 = 1.0 / 128.0;

#[derive(State, Action, Clone, Copy, Debug)]
enum Act {
    Forward,
    Right,
    Roll,
    ThrustUp,
    ThrustRight,
    ThrustForward,
    More,
    Less,
    Full,
    Shut,
    Jump,
    Hatch,
    Build,
    Map,
    Faster,
    Slower,
}

fn bindings() -> Bindings<Act> {
    use {Act::*, Key::*};
    let axes = [
        (Forward, KeyW, KeyS),
        (Right, KeyD, KeyA),
        (Roll, KeyQ, KeyE),
        (ThrustUp, KeyI, KeyK),
        (ThrustRight, KeyL, KeyJ),
        (ThrustForward, KeyH, KeyN),
    ];
    let keys = [
        (More, ShiftLeft),
        (Less, KeyC),
        (Full, KeyZ),
        (Shut, KeyX),
        (Jump, Space),
        (Hatch, KeyF),
        (Build, KeyB),
        (Map, KeyM),
        (Faster, Period),
        (Slower, Comma),
    ];
    let pads = [
        (Forward, Pad::LeftY),
        (Right, Pad::LeftX),
        (More, Pad::RightTrigger),
        (Less, Pad::LeftTrigger),
        (Jump, Pad::South),
        (Hatch, Pad::North),
    ];
    let all = axes.into_iter().fold(Bindings::new(), |all, (act, more, less)| {
        all.bind("play", act, more).bind_negative("play", act, less)
    });
    let all = keys.into_iter().fold(all, |all, (act, key)| all.bind("play", act, key));
    pads.into_iter().fold(all, |all, (act, pad)| all.bind("play", act, pad))
}

/// What passes between the frames and a person's feed. Clones are the same.
#[derive(Clone)]
pub struct Desk {
    player: Player<Act>,
    /// The same keys, as the frames read them.
    viewer: Player<Act>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    orders: Vec<Order>,
    heading: f64,
    has_autopilot: bool,
    turns_the_map: bool,
    warp_steps: i32,
    /// The persons that there are.
    persons: Arc<()>,
}

impl Desk {
    pub fn new(engine: &Engine) -> Self {
        Self {
            player: engine.player(bindings(), None),
            viewer: engine.player(bindings(), None),
            shared: Arc::default(),
        }
    }

    pub fn person(&self) -> Person {
        *self.shared() = Shared::default();
        Person {
            desk: self.clone(),
            autopilot: Autopilot(Seat(0)),
            beat: 0,
            helm: None,
            stride: None,
            throttle: None,
            _presence: self.shared().persons.clone(),
        }
    }

    /// Whether a person is playing, and not just a bot.
    pub fn is_manned(&self) -> bool {
        Arc::strong_count(&self.shared().persons) > 1
    }

    /// Reads the keys that are for the view, once in a frame.
    pub fn has_turned_the_map(&self) -> bool {
        let (buttons, shared) = (self.viewer.take().buttons, &mut *self.shared());
        shared.warp_steps +=
            i32::from(buttons.pressed(Act::Faster)) - i32::from(buttons.pressed(Act::Slower));
        buttons.pressed(Act::Map) ^ std::mem::take(&mut shared.turns_the_map)
    }

    pub fn turn_the_map(&self) {
        self.shared().turns_the_map = true;
    }

    pub fn take_warp_steps(&self) -> i32 {
        std::mem::take(&mut self.shared().warp_steps)
    }

    pub fn look_along(&self, heading: f64) {
        self.shared().heading = heading;
    }

    pub fn give(&self, order: Order) {
        self.shared().orders.push(order);
    }

    pub fn has_autopilot(&self) -> bool {
        self.shared().has_autopilot
    }

    pub fn set_autopilot(&self, is_on: bool) {
        self.shared().has_autopilot = is_on;
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives an order when a key changes, and so is idle for as long as none does.
pub struct Person {
    desk: Desk,
    autopilot: Autopilot,
    /// The last in which it has acted. While a host warps, few ticks are seen here.
    beat: u64,
    /// What was last ordered, unless a load or the autopilot may have left something else.
    helm: Option<Helm>,
    stride: Option<Stride>,
    /// Where a key that is held has got the throttle to, and in which tick. The world's may be behind that.
    throttle: Option<(f64, u64)>,
    _presence: Arc<()>,
}

impl Feed for Person {
    fn feed(&mut self, controls: &mut Controls) -> Result {
        let (actions, mut orders) =
            (self.desk.player.take(), std::mem::take(&mut self.desk.shared().orders));
        let Some((ship, pilot)) = crew::ship_of(controls.world(), controls.seat()) else {
            return Ok(());
        };
        if self.desk.has_autopilot() {
            // Whoever touches the controls has them.
            (self.helm, self.stride) = (None, None);
            if orders.is_empty() && !touches_the_controls(&actions) {
                let beat = controls.world().tick().number() / BEAT;
                let is_due = std::mem::replace(&mut self.beat, beat) != beat;
                return if is_due { self.autopilot.act(controls) } else { Ok(()) };
            }
            self.desk.set_autopilot(false);
        }
        match pilot.walker {
            Some(_) => self.walk(&actions, &mut orders),
            None => self.fly(&actions, controls.world(), ship, &mut orders)?,
        }
        let hatch = if pilot.walker.is_some() { Order::Board } else { Order::StepOut };
        let pressed = [(Act::Hatch, hatch), (Act::Build, Order::Build)]
            .into_iter()
            .filter(|(act, _)| actions.buttons.pressed(*act));
        orders.extend(pressed.map(|(_, order)| order));
        orders.into_iter().try_for_each(|order| controls.send(order))
    }

    fn idle(&self, world: &World) -> Idle {
        if self.desk.has_autopilot() { self.autopilot.idle(world) } else { Idle::Always }
    }
}

fn touches_the_controls(actions: &Actions<Act>) -> bool {
    let is_touched = |act| actions.value(act) != 0.0 || actions.buttons.pressed(act);
    use Act::*;
    [Forward, Right, Roll, ThrustUp, ThrustRight, ThrustForward].into_iter().any(is_touched)
        || [More, Less, Full, Shut, Jump, Hatch, Build].into_iter().any(is_touched)
}

impl Person {
    fn fly(
        &mut self,
        actions: &Actions<Act>,
        world: &World,
        ship: Entity,
        orders: &mut Vec<Order>,
    ) -> Result {
        let axes = |acts: [Act; 3]| DVec3::from(acts.map(|act| actions.value(act).into()));
        let thrust = axes([Act::ThrustRight, Act::ThrustUp, Act::ThrustForward])
            * DVec3::new(1.0, 1.0, -1.0);
        let helm = Helm {
            thrust,
            turn: axes([Act::Forward, Act::Right, Act::Roll]) * DVec3::new(-0.4, -0.4, 0.6),
        };
        orders.extend((self.helm.replace(helm) != Some(helm)).then_some(Order::Helm(helm)));
        self.stride = None;

        let (lever, tick) =
            (f64::from(actions.value(Act::More) - actions.value(Act::Less)), world.tick().number());
        let (from, since) =
            self.throttle.take().unwrap_or((world.chart()?.drive(ship)?.throttle, tick));
        if lever != 0.0 {
            let to = (from + lever * THROTTLE_STEP * tick.saturating_sub(since).clamp(1, 8) as f64)
                .clamp(0.0, 1.0);
            self.throttle = Some((to, tick));
            orders.extend((to != from).then_some(Order::Throttle(to)));
        }
        let pressed = [(Act::Full, 1.0), (Act::Shut, 0.0)]
            .into_iter()
            .filter(|(act, _)| actions.buttons.pressed(*act));
        orders.extend(pressed.map(|(_, throttle)| Order::Throttle(throttle)));
        Ok(())
    }

    fn walk(&mut self, actions: &Actions<Act>, orders: &mut Vec<Order>) {
        let [forward, right] = [Act::Forward, Act::Right].map(|act| actions.value(act).into());
        let [sprint, crouch, jump] = [Act::More, Act::Less, Act::Jump]
            .map(|act| actions.buttons.is_down(act) || actions.buttons.pressed(act));
        let is_going = forward != 0.0 || right != 0.0 || actions.buttons.pressed(Act::Build);
        let still = self.stride.filter(|_| !is_going);
        let heading = still.map_or_else(|| self.desk.shared().heading, |own| own.heading);
        self.helm = None;
        let stride = Stride { forward, right, heading, jump, sprint, crouch };
        orders.extend((self.stride.replace(stride) != Some(stride)).then_some(Order::Walk(stride)));
    }
}
