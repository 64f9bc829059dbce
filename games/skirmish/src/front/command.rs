//! Selecting ships, and giving them orders.

use tickwright::Frame;
use tickwright::engine::{Action, Bindings, Key};
use tickwright::prelude::*;
use tickwright::render::egui::{Color32, PointerButton, Pos2, Rect, StrokeKind};
use tickwright::render::world_pointer;

use super::camera::{Camera, under};
use super::effects::Effects;
use super::fleet::Crowds;
use super::in_space;
use crate::hangar::Flying;
use crate::orders::{Order, Selection};
use crate::radar::Radar;
use crate::ships::{CARRIER, Design, Position, Side};

/// How far a click may miss a ship by, as a share of how far the camera is.
const TOLERANCE: f32 = 0.012;
/// The most ships in one order, so that it fits a command.
const SQUADRON: usize = 1000;

#[derive(State, Action, Clone, Copy)]
pub enum Act {
    SelectAll,
    Hold,
    Launch,
}

pub fn bindings() -> Bindings<Act> {
    Bindings::new()
        .bind("orders", Act::SelectAll, Key::Space)
        .bind("orders", Act::Hold, Key::KeyH)
        .bind("orders", Act::Launch, Key::KeyL)
        .label([Act::SelectAll], "select all")
        .label([Act::Hold, Act::Launch], "hold, launch fighters")
}

#[derive(Default)]
pub struct Command {
    /// In order.
    selected: Vec<Entity>,
    /// Whether all that the side has are selected, with those that it launches later.
    has_all: bool,
    /// Where a drag began.
    corner: Option<Pos2>,
}

impl Command {
    pub fn selected(&self) -> &[Entity] {
        &self.selected
    }

    pub fn take_orders(
        &mut self,
        frame: &Frame<'_>,
        side: Side,
        keys: Buttons,
        camera: &Camera,
        crowds: &Crowds,
        effects: &mut Effects,
    ) -> Result {
        let (world, ui) = (frame.simulation.world(), &*frame.ui);
        let pointer = world_pointer(ui);
        let is_shifted = ui.input(|input| input.modifiers.shift);
        self.has_all |= keys.pressed(Act::SelectAll);
        // The rings are drawn from `selected`, so it has to be the very ships that an order would reach.
        if self.has_all {
            self.selected = ships(world, |own, _| own == side)?;
        } else {
            self.selected.retain(|ship| world.get(*ship) == Some(&side));
        }

        let at = pointer.interact_pointer_pos();
        if pointer.drag_started_by(PointerButton::Primary) {
            self.corner = ui.input(|input| input.pointer.press_origin());
        }
        if let Some(area) = self.corner.zip(at).map(|(corner, at)| Rect::from_two_pos(corner, at)) {
            ui.painter().rect(
                area,
                0.0,
                Color32::from_white_alpha(6),
                (1.0, Color32::WHITE),
                StrokeKind::Inside,
            );
            if pointer.drag_stopped() {
                let is_inside =
                    |place| frame.on_screen(in_space(place)).is_some_and(|own| area.contains(own));
                self.select(
                    ships(world, |own, place| own == side && is_inside(place))?,
                    is_shifted,
                );
            }
        }
        self.corner.take_if(|_| !pointer.dragged());
        if keys.pressed(Act::Hold) {
            self.squadrons().for_each(|ships| frame.send(Order::Hold(ships)));
        }
        if keys.pressed(Act::Launch) {
            self.squadrons().for_each(|ships| frame.send(Order::Launch(ships)));
        }

        let Some(at) = at else { return Ok(()) };
        let Some(place) = under(frame, at) else { return Ok(()) };
        let ship_here = |is_wanted: &dyn Fn(Side) -> bool| {
            let is_wanted_ship = |ship: &Entity| world.get(*ship).copied().is_some_and(is_wanted);
            match crowds.ship_at(frame, at).filter(is_wanted_ship) {
                Some(ship) => Ok(Some(ship)),
                None => narrowly_missed(world, camera, place, is_wanted),
            }
        };
        if pointer.clicked_by(PointerButton::Primary) {
            self.select(Vec::from_iter(ship_here(&|own| own == side)?), is_shifted);
        }
        let is_aimed =
            pointer.secondary_clicked() || pointer.drag_stopped_by(PointerButton::Secondary);
        if is_aimed && !self.selected.is_empty() {
            let enemy = ship_here(&|own| own != side)?.filter(|_| !is_shifted);
            match enemy {
                Some(enemy) => {
                    self.squadrons().for_each(|ships| frame.send(Order::Attack(ships, enemy)));
                }
                None if is_shifted => self.send_to(frame, place, Order::Move),
                None => self.send_to(frame, place, Order::Advance),
            }
            effects.acknowledge(place, enemy.is_some())?;
        }
        Ok(())
    }

    fn select(&mut self, mut ships: Vec<Entity>, adds: bool) {
        if adds {
            ships.append(&mut self.selected);
            ships.sort();
            ships.dedup();
        }
        (self.selected, self.has_all) = (ships, false);
    }

    /// The selection, in parts that each fit a command.
    fn squadrons(&self) -> impl Iterator<Item = Selection> {
        let listed = if self.has_all { &[][..] } else { &self.selected };
        let listed = listed.chunks(SQUADRON).map(|ships| Selection::Ships(ships.into()));
        self.has_all.then_some(Selection::All).into_iter().chain(listed)
    }

    /// An order takes the middle of its ships to its goal. So that the squadrons do not pile up, each
    /// has a goal of its own, by its place in the whole.
    fn send_to(&self, frame: &Frame<'_>, goal: Vec2, order: fn(Selection, Vec2) -> Order) {
        let world = frame.simulation.world();
        let whole = middle(world, &self.selected);
        for squadron in self.squadrons() {
            let offset = match &squadron {
                Selection::Ships(ships) => middle(world, ships) - whole,
                _ => Vec2::ZERO,
            };
            frame.send(order(squadron, goal + offset));
        }
    }
}

fn middle(world: &World, ships: &[Entity]) -> Vec2 {
    let places = ships.iter().filter_map(|ship| world.get::<Position>(*ship));
    let sum: math::DVec2 = places.map(|place| place.0.as_dvec2()).sum();
    (sum / ships.len() as f64).as_vec2()
}

fn ships(world: &World, is_wanted: impl Fn(Side, Vec2) -> bool) -> Result<Vec<Entity>> {
    let ships = world.query::<(&Side, &Position), Flying>()?;
    Ok(ships
        .iter()
        .filter(|(_, (side, at))| is_wanted(**side, at.0))
        .map(|(ship, _)| ship)
        .collect())
}

/// The ship that a click has missed by least, at the size that it is drawn.
fn narrowly_missed(
    world: &World,
    camera: &Camera,
    place: Vec2,
    is_wanted: impl Fn(Side) -> bool,
) -> Result<Option<Entity>> {
    let magnification = camera.magnification();
    let mut least_miss = camera.sight().1 * TOLERANCE;
    let reach = least_miss + world.table::<Design>()?[CARRIER].radius * magnification;
    let mut nearest = None;
    world.with_derived(|radar: &Radar| {
        for blip in radar.ships_in(is_wanted, place, reach) {
            let miss = blip.place.distance(place) - blip.radius * magnification;
            if miss < least_miss {
                least_miss = miss;
                nearest = Some(blip.entity);
            }
        }
        nearest
    })
}
