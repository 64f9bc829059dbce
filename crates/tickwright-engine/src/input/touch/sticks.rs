//! Finding the sticks in some bindings: a gamepad's own, and the keys that stand in for one.

use tickwright_core::math::{self, Vec2};

use super::scheme::{Target, TouchAction};
use crate::input::{Control, Key, Pad};

/// The thumb that works a stick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Left,
    Right,
}

pub struct Stick {
    pub side: Side,
    pub label: String,
    pub axes: Vec<Axis>,
}

/// An action that follows a stick or a drag.
pub struct Axis {
    pub target: Target,
    /// The way in which its value grows, with +Y up.
    pub direction: Vec2,
    /// Whether it has nothing that counts against it, as when each of four keys is an action.
    pub is_one_way: bool,
}

impl Axis {
    pub fn value(&self, tilt: Vec2) -> f32 {
        let along = tilt.dot(self.direction);
        if self.is_one_way { math::max(along, 0.0) } else { along }
    }
}

/// Controls that one hand works as a stick.
#[derive(Clone, Copy, PartialEq)]
enum Cluster {
    PadStick(Side),
    Wasd,
    Arrows,
    Ijkl,
    DirectionPad,
}

/// Those that come first have the first choice of a thumb.
const CLUSTERS: [Cluster; 6] = [
    Cluster::PadStick(Side::Left),
    Cluster::PadStick(Side::Right),
    Cluster::Wasd,
    Cluster::Arrows,
    Cluster::Ijkl,
    Cluster::DirectionPad,
];

fn direction_of(control: Control) -> Option<(Cluster, Vec2)> {
    Some(match control {
        Control::Pad(Pad::LeftX) => (Cluster::PadStick(Side::Left), Vec2::X),
        Control::Pad(Pad::LeftY) => (Cluster::PadStick(Side::Left), Vec2::Y),
        Control::Pad(Pad::RightX) => (Cluster::PadStick(Side::Right), Vec2::X),
        Control::Pad(Pad::RightY) => (Cluster::PadStick(Side::Right), Vec2::Y),
        Control::Key(Key::KeyW) => (Cluster::Wasd, Vec2::Y),
        Control::Key(Key::KeyA) => (Cluster::Wasd, Vec2::NEG_X),
        Control::Key(Key::KeyS) => (Cluster::Wasd, Vec2::NEG_Y),
        Control::Key(Key::KeyD) => (Cluster::Wasd, Vec2::X),
        Control::Key(Key::ArrowUp) => (Cluster::Arrows, Vec2::Y),
        Control::Key(Key::ArrowLeft) => (Cluster::Arrows, Vec2::NEG_X),
        Control::Key(Key::ArrowDown) => (Cluster::Arrows, Vec2::NEG_Y),
        Control::Key(Key::ArrowRight) => (Cluster::Arrows, Vec2::X),
        Control::Key(Key::KeyI) => (Cluster::Ijkl, Vec2::Y),
        Control::Key(Key::KeyJ) => (Cluster::Ijkl, Vec2::NEG_X),
        Control::Key(Key::KeyK) => (Cluster::Ijkl, Vec2::NEG_Y),
        Control::Key(Key::KeyL) => (Cluster::Ijkl, Vec2::X),
        Control::Pad(Pad::Up) => (Cluster::DirectionPad, Vec2::Y),
        Control::Pad(Pad::Left) => (Cluster::DirectionPad, Vec2::NEG_X),
        Control::Pad(Pad::Down) => (Cluster::DirectionPad, Vec2::NEG_Y),
        Control::Pad(Pad::Right) => (Cluster::DirectionPad, Vec2::X),
        _ => return None,
    })
}

/// At most one for each thumb, the left first. No action is on both.
pub fn find(actions: &[&TouchAction]) -> Vec<Stick> {
    let mut sticks = Vec::new();
    for cluster in CLUSTERS {
        let axes = axes_on(cluster, actions);
        let has_two_ways = axes.iter().any(|axis| !axis.is_one_way);
        if has_two_ways || covers(&axes, &[Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]) {
            add(&mut sticks, cluster, axes);
        }
    }
    // A and D may be a platform game's left and right. Beside another stick they are just two keys.
    for cluster in CLUSTERS {
        let axes = axes_on(cluster, actions);
        if sticks.is_empty() && covers(&axes, &[Vec2::X, Vec2::NEG_X]) {
            add(&mut sticks, cluster, axes);
        }
    }
    for stick in &mut sticks {
        stick.label = label_of(stick, actions);
    }
    sticks.sort_by_key(|stick| stick.side);
    sticks
}

fn covers(axes: &[Axis], directions: &[Vec2]) -> bool {
    directions.iter().all(|wanted| axes.iter().any(|axis| axis.direction == *wanted))
}

fn axes_on(cluster: Cluster, actions: &[&TouchAction]) -> Vec<Axis> {
    actions.iter().filter_map(|action| axis_on(cluster, action)).collect()
}

fn axis_on(cluster: Cluster, action: &TouchAction) -> Option<Axis> {
    let direction = action.bindings.iter().find_map(|binding| {
        let (own, direction) = direction_of(binding.control)?;
        (own == cluster).then(|| direction * binding.signed(1.0))
    })?;
    let is_one_way = !matches!(cluster, Cluster::PadStick(_)) && !action.has_two_ways();
    // A jump that is on both W and the space bar is a button.
    let is_only_a_direction = action.controls().all(|control| direction_of(control).is_some());
    if is_one_way && !is_only_a_direction {
        return None;
    }
    Some(Axis { target: action.target, direction, is_one_way })
}

/// Keys that work an action of a stick are a part of that stick. Others need a thumb that is free.
fn add(sticks: &mut Vec<Stick>, cluster: Cluster, mut axes: Vec<Axis>) {
    let has = |stick: &Stick, axis: &Axis| stick.axes.iter().any(|own| own.target == axis.target);
    let shared = sticks.iter().position(|stick| axes.iter().any(|axis| has(stick, axis)));
    axes.retain(|axis| !sticks.iter().any(|stick| has(stick, axis)));
    if let Some(shared) = shared {
        sticks[shared].axes.append(&mut axes);
        return;
    }
    let is_free = |side: &Side| sticks.iter().all(|stick| stick.side != *side);
    let side = match cluster {
        Cluster::PadStick(side) => Some(side),
        _ => [Side::Left, Side::Right].into_iter().find(is_free),
    };
    sticks.extend(side.map(|side| Stick { side, label: String::new(), axes }));
}

/// The label that all of its actions have, if there is one.
fn label_of(stick: &Stick, actions: &[&TouchAction]) -> String {
    let is_on_it =
        |action: &&&TouchAction| stick.axes.iter().any(|own| own.target == action.target);
    let mut labels = actions.iter().filter(is_on_it).map(|action| action.label.as_deref());
    let first = labels.next().flatten();
    first.filter(|_| labels.all(|label| label == first)).unwrap_or_default().to_owned()
}
