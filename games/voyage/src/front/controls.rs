//! A person's keys and buttons, which become orders.

use tickwright::engine::{Action, Actions, Bindings, Engine, Key, Pad, Player, Touch};
use tickwright::prelude::*;
use tickwright::space::{Helm, InSpace};
use tickwright::{Frame, Shared};

use crate::autopilot::{Autopilot, BEAT};
use crate::crew;
use crate::orders::{Order, Stride};

/// The share of the throttle that a key moves it by each time that it is read.
const THROTTLE_STEP: f64 = 1.0 / 128.0;

#[derive(State, Action, Clone, Copy, Debug)]
enum Act {
    Forward,
    Right,
    RollLeft,
    ThrustUp,
    ThrustRight,
    ThrustForward,
    ThrottleUp,
    ThrottleDown,
    FullThrottle,
    NoThrottle,
    Jump,
    Hatch,
    Build,
}

/// What changes only the view, and so is read in each frame.
#[derive(State, Action, Clone, Copy, Debug)]
pub enum View {
    Map,
    Faster,
    Slower,
}

fn bindings() -> Bindings<Act> {
    const PLAY: &str = "play";
    Bindings::new()
        .bind(PLAY, Act::FullThrottle, Key::KeyZ)
        .bind(PLAY, Act::NoThrottle, Key::KeyX)
        .label([Act::FullThrottle, Act::NoThrottle], "full throttle, none")
        .bind(PLAY, Act::ThrottleUp, Key::ShiftLeft)
        .bind(PLAY, Act::ThrottleUp, Pad::RightTrigger)
        .bind(PLAY, Act::ThrottleDown, Key::KeyC)
        .bind(PLAY, Act::ThrottleDown, Pad::LeftTrigger)
        .label([Act::ThrottleUp, Act::ThrottleDown], "more, less; sprint, crouch")
        .bind_axis(PLAY, Act::Forward, Key::KeyW, Key::KeyS)
        .bind(PLAY, Act::Forward, Pad::LeftY)
        .bind_axis(PLAY, Act::Right, Key::KeyD, Key::KeyA)
        .bind(PLAY, Act::Right, Pad::LeftX)
        .bind_axis(PLAY, Act::RollLeft, Key::KeyQ, Key::KeyE)
        .label([Act::Forward, Act::Right, Act::RollLeft], "turn, roll; walk")
        .bind_axis(PLAY, Act::ThrustUp, Key::KeyI, Key::KeyK)
        .bind_axis(PLAY, Act::ThrustRight, Key::KeyL, Key::KeyJ)
        .bind_axis(PLAY, Act::ThrustForward, Key::KeyH, Key::KeyN)
        .label([Act::ThrustUp, Act::ThrustRight, Act::ThrustForward], "thrusters")
        .bind(PLAY, Act::Hatch, Key::KeyF)
        .bind(PLAY, Act::Hatch, Pad::North)
        .bind(PLAY, Act::Build, Key::KeyB)
        .bind(PLAY, Act::Jump, Key::Space)
        .bind(PLAY, Act::Jump, Pad::South)
        .label([Act::Hatch, Act::Build, Act::Jump], "step out or in, build, jump")
        // A phone has no room for all of them.
        .touch([Act::ThrustUp, Act::ThrustRight, Act::ThrustForward], Touch::Hidden)
}

pub fn view_bindings() -> Bindings<View> {
    Bindings::new()
        .bind("view", View::Map, Key::KeyM)
        .label([View::Map], "map")
        .bind("view", View::Slower, Key::Comma)
        .bind("view", View::Faster, Key::Period)
        .label([View::Slower, View::Faster], "warp")
        // The HUD has buttons for these.
        .touch([View::Map, View::Slower, View::Faster], Touch::Hidden)
}

/// What the frames and a person's feed both have.
#[derive(Clone)]
pub struct Desk {
    player: Player<Act>,
    /// The way that the camera faces, which is the way to walk.
    pub heading: Shared<f64>,
    pub has_autopilot: Shared<bool>,
}

impl Desk {
    pub fn new(engine: &Engine) -> Self {
        let player = engine.player(bindings(), None);
        Self { player, heading: Shared::default(), has_autopilot: Shared::default() }
    }

    pub fn person(&self) -> Person {
        let autopilot = Autopilot(Seat(0));
        Person { desk: self.clone(), autopilot, beat: 0, helm: None, stride: None, throttle: None }
    }

    /// Whoever gives an order takes over from the autopilot.
    pub fn give(&self, frame: &Frame<'_>, order: Order) {
        self.has_autopilot.set(false);
        frame.send(order);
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
}

impl Feed for Person {
    fn feed(&mut self, controls: &mut Controls) -> Result {
        let actions = self.desk.player.take();
        let Some((ship, pilot)) = crew::ship_of(controls.world(), controls.seat()) else {
            return Ok(());
        };
        if self.desk.has_autopilot.get() {
            // Whoever touches the controls has them.
            (self.helm, self.stride) = (None, None);
            if !touches_the_controls(&actions) {
                let beat = controls.world().tick().number() / BEAT;
                let is_due = std::mem::replace(&mut self.beat, beat) != beat;
                return if is_due { self.autopilot.act(controls) } else { Ok(()) };
            }
            self.desk.has_autopilot.set(false);
        }
        let mut orders = Vec::new();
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
        if self.desk.has_autopilot.get() { self.autopilot.idle(world) } else { Idle::Always }
    }
}

fn touches_the_controls(actions: &Actions<Act>) -> bool {
    let is_touched = |act| actions.value(act) != 0.0 || actions.buttons.pressed(act);
    use Act::*;
    [Forward, Right, RollLeft, ThrustUp, ThrustRight, ThrustForward].into_iter().any(is_touched)
        || [ThrottleUp, ThrottleDown, FullThrottle, NoThrottle, Jump, Hatch, Build]
            .into_iter()
            .any(is_touched)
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
            turn: axes([Act::Forward, Act::Right, Act::RollLeft]) * DVec3::new(-0.4, -0.4, 0.6),
        };
        orders.extend((self.helm.replace(helm) != Some(helm)).then_some(Order::Helm(helm)));
        self.stride = None;

        let (lever, tick) = (
            f64::from(actions.value(Act::ThrottleUp) - actions.value(Act::ThrottleDown)),
            world.tick().number(),
        );
        let (from, since) =
            self.throttle.take().unwrap_or((world.chart()?.drive(ship)?.throttle, tick));
        if lever != 0.0 {
            let to = (from + lever * THROTTLE_STEP * tick.saturating_sub(since).clamp(1, 8) as f64)
                .clamp(0.0, 1.0);
            self.throttle = Some((to, tick));
            orders.extend((to != from).then_some(Order::Throttle(to)));
        }
        let pressed = [(Act::FullThrottle, 1.0), (Act::NoThrottle, 0.0)]
            .into_iter()
            .filter(|(act, _)| actions.buttons.pressed(*act));
        orders.extend(pressed.map(|(_, throttle)| Order::Throttle(throttle)));
        Ok(())
    }

    fn walk(&mut self, actions: &Actions<Act>, orders: &mut Vec<Order>) {
        let [forward, right] = [Act::Forward, Act::Right].map(|act| actions.value(act).into());
        let [sprint, crouch, jump] = [Act::ThrottleUp, Act::ThrottleDown, Act::Jump]
            .map(|act| actions.buttons.is_down(act) || actions.buttons.pressed(act));
        let is_going = forward != 0.0 || right != 0.0 || actions.buttons.pressed(Act::Build);
        let still = self.stride.filter(|_| !is_going);
        let heading = still.map_or_else(|| self.desk.heading.get(), |own| own.heading);
        self.helm = None;
        let stride = Stride { forward, right, heading, jump, sprint, crouch };
        orders.extend((self.stride.replace(stride) != Some(stride)).then_some(Order::Walk(stride)));
    }
}
