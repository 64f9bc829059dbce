//! Where a scheme's controls are on a screen. All lengths are in points, with +Y down.

use tickwright_core::math::{self, Vec2};

use super::scheme::Scheme;
use super::sticks::Side;

/// How far a thumb moves to push a stick all the way.
pub const STICK_RADIUS: f32 = 48.0;
/// Between the controls and the edges of the screen.
const MARGIN: f32 = 14.0;
/// Between two buttons. A finger that lands there presses the nearer one.
const GAP: f32 = 8.0;
/// The largest is taken with which all fit. The smallest is what a finger can still hit.
const BUTTON_RADII: [f32; 4] = [36.0, 30.0, 26.0, 22.0];
/// The most that a thumb reaches of the screen, from its corner.
const REACH: Vec2 = Vec2::new(320.0, 280.0);
/// The share of the screen's height, from its top, that buttons leave to the game's HUD while they can.
const HUD_SHARE: f32 = 0.35;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    fn size(self) -> Vec2 {
        self.max - self.min
    }

    fn contains(self, place: Vec2) -> bool {
        place.cmpge(self.min).all() && place.cmple(self.max).all()
    }

    /// Where the middle of a circle can be, for all of it to be inside the margin.
    fn inset(self, radius: f32) -> Self {
        Self { min: self.min + (MARGIN + radius), max: self.max - (MARGIN + radius) }
    }
}

#[derive(Clone, Copy)]
pub struct Circle {
    pub centre: Vec2,
    pub radius: f32,
}

impl Circle {
    /// The distance from its edge, which is negative inside it.
    fn distance(self, place: Vec2) -> f32 {
        self.centre.distance(place) - self.radius
    }

    fn is_clear_of(self, other: Self) -> bool {
        // Neighbours in a row are exactly a gap apart, but for rounding.
        self.distance(other.centre) - other.radius > 0.9 * GAP
    }
}

pub struct StickPlace {
    /// Where it is drawn while no thumb is on it.
    pub rest: Vec2,
    /// Where a thumb can land to take it.
    zone: Area,
}

/// It has a place for each stick and each button of its scheme, in their order.
#[derive(Default)]
pub struct Layout {
    pub sticks: Vec<StickPlace>,
    pub buttons: Vec<Circle>,
}

impl Layout {
    pub fn of(scheme: &Scheme, area: Area) -> Self {
        let sticks = scheme.sticks.iter().map(|stick| place_stick(stick.side, area)).collect();
        let mut layout = Self { sticks, buttons: Vec::new() };
        let below_the_hud = area.min.y + HUD_SHARE * area.size().y;
        let mut attempts = BUTTON_RADII.map(|radius| (radius, below_the_hud)).to_vec();
        attempts.push((BUTTON_RADII[BUTTON_RADII.len() - 1], area.min.y));
        for (radius, top) in attempts {
            layout.place_buttons(scheme, area, radius, top);
            if layout.buttons.len() == scheme.buttons.len() {
                break;
            }
        }
        layout
    }

    /// It stops at the first for which there is no room. Only a game with dozens of actions has one.
    fn place_buttons(&mut self, scheme: &Scheme, area: Area, radius: f32, top: f32) {
        let room = area.inset(radius);
        let wanted = |share: Vec2| (area.min + share * area.size()).max(room.min).min(room.max);
        let sticks =
            self.sticks.iter().map(|own| Circle { centre: own.rest, radius: STICK_RADIUS });
        let mut taken: Vec<_> = sticks.collect();
        let spots = spots(area, radius, top);

        // Those that the game has placed go first, so that the rest make way for them.
        let mut order: Vec<_> = scheme.buttons.iter().enumerate().collect();
        order.sort_by_key(|(_, button)| button.place.is_none());
        let mut places = vec![None; order.len()];
        for (index, button) in order {
            let candidates = match button.place {
                Some(share) => &beside(wanted(share), radius)[..],
                None => &[],
            };
            let centres = candidates.iter().filter(|centre| room.contains(**centre)).chain(&spots);
            let mut circles = centres.map(|centre| Circle { centre: *centre, radius });
            places[index] = circles.find(|own| taken.iter().all(|other| own.is_clear_of(*other)));
            taken.extend(places[index]);
        }
        self.buttons = places.into_iter().map_while(|place| place).collect();
    }

    pub fn button_at(&self, place: Vec2) -> Option<usize> {
        let distances = self.buttons.iter().map(|button| button.distance(place)).enumerate();
        let nearest = distances.min_by(|(_, a), (_, b)| math::total_cmp(*a, *b));
        nearest.filter(|(_, distance)| *distance <= GAP).map(|(index, _)| index)
    }

    pub fn stick_at(&self, place: Vec2) -> Option<usize> {
        self.sticks.iter().position(|stick| stick.zone.contains(place))
    }
}

fn place_stick(side: Side, area: Area) -> StickPlace {
    let reach = (area.size() * Vec2::new(0.5, 0.65)).min(REACH);
    let room = area.inset(STICK_RADIUS + GAP);
    let top = area.max.y - reach.y;
    // A thumb can land beyond the safe area too, so the zone has no edge there.
    let (rest_x, left, right) = match side {
        Side::Left => (room.min.x, f32::NEG_INFINITY, area.min.x + reach.x),
        Side::Right => (room.max.x, area.max.x - reach.x, f32::INFINITY),
    };
    StickPlace {
        rest: Vec2::new(rest_x, room.max.y),
        zone: Area { min: Vec2::new(left, top), max: Vec2::new(right, f32::INFINITY) },
    }
}

/// A place, and then those at its sides, for the two buttons of an axis.
fn beside(centre: Vec2, radius: f32) -> [Vec2; 3] {
    let step = Vec2::X * (2.0 * radius + GAP);
    [centre, centre - step, centre + step]
}

/// A honeycomb of places for buttons over the right half of the screen, from the thumb's corner outwards.
fn spots(area: Area, radius: f32, top: f32) -> Vec<Vec2> {
    /// Enough for the 128 buttons that one player's actions can come to, on any screen.
    const MOST_EACH_WAY: u8 = 12;
    let corner = area.inset(radius).max;
    let left = area.min.x + 0.5 * area.size().x;
    let pitch = 2.0 * radius + GAP;
    let mut spots = Vec::new();
    for column in 0..MOST_EACH_WAY {
        for row in 0..MOST_EACH_WAY {
            let across = f32::from(column) * 0.75_f32.sqrt();
            let up = f32::from(row) + 0.5 * f32::from(column % 2);
            let spot = corner - pitch * Vec2::new(across, up);
            if spot.x >= left && spot.y - radius >= top {
                spots.push(spot);
            }
        }
    }
    spots.sort_by(|a, b| math::total_cmp(a.distance(corner).round(), b.distance(corner).round()));
    spots
}
