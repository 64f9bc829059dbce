//! Selecting ships, and giving them orders.

use std::sync::mpsc::{Sender, channel};

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{Color32, Key, PointerButton, Pos2, Rect, StrokeKind};
use tickwright::render::world_pointer;

use super::camera::{Camera, under};
use super::effects::Effects;
use super::in_space;
use crate::hangar::Flying;
use crate::orders::{Order, Selection};
use crate::ships::{Position, Side};

/// How near a click has to be to a ship, as a share of how far the camera is.
const TOLERANCE: f32 = 0.018;
/// The most ships in one order, so that it fits a command.
const SQUADRON: usize = 1000;

#[derive(Default)]
pub struct Command {
    orders: Option<Sender<Order>>,
    /// In order.
    selected: Vec<Entity>,
    /// Whether those were all that the side had.
    has_all: bool,
    /// Where a drag began.
    corner: Option<Pos2>,
}

impl Command {
    /// Starts afresh, and gives the feed that sends its orders.
    pub fn begin(&mut self) -> impl Feed + use<> {
        let (orders, given) = channel();
        *self = Self { orders: Some(orders), ..Self::default() };
        move |controls: &mut Controls<'_>| {
            given.try_iter().try_for_each(|order: Order| controls.send(order))
        }
    }

    pub fn selected(&self) -> &[Entity] {
        &self.selected
    }

    pub fn give(&self, order: Order) {
        self.orders.iter().for_each(|orders| _ = orders.send(order.clone()));
    }

    pub fn take_orders(
        &mut self,
        frame: &Frame<'_>,
        side: Side,
        camera: &Camera,
        effects: &mut Effects,
    ) -> Result {
        let (world, ui) = (frame.simulation.world(), &*frame.ui);
        let (pointer, reach) = (world_pointer(ui), camera.sight().1 * TOLERANCE);
        let pressed = |key| !ui.text_edit_focused() && ui.input(|input| input.key_pressed(key));
        let is_shifted = ui.input(|input| input.modifiers.shift);
        self.selected.retain(|ship| world.get(*ship) == Some(&side));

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
        if pressed(Key::Space) {
            self.select(ships(world, |own, _| own == side)?, false);
            self.has_all = true;
        }
        if pressed(Key::H) {
            self.order(Order::Hold);
        }
        if pressed(Key::L) {
            self.order(Order::Launch);
        }

        let Some(place) = at.and_then(|at| under(frame, at)) else { return Ok(()) };
        if pointer.clicked_by(PointerButton::Primary) {
            self.select(
                nearest(world, place, reach, |own| own == side)?.into_iter().collect(),
                is_shifted,
            );
        }
        let is_aimed =
            pointer.secondary_clicked() || pointer.drag_stopped_by(PointerButton::Secondary);
        if is_aimed && !self.selected.is_empty() {
            let enemy = nearest(world, place, reach, |own| own != side)?.filter(|_| !is_shifted);
            self.order(|ships| match enemy {
                Some(enemy) => Order::Attack(ships, enemy),
                None if is_shifted => Order::Move(ships, place),
                None => Order::Advance(ships, place),
            });
            effects.acknowledge(place, enemy.is_some())?;
        }
        Ok(())
    }

    fn select(&mut self, mut ships: Vec<Entity>, adds: bool) {
        if adds {
            ships.append(&mut self.selected);
            ships.sort_unstable();
            ships.dedup();
        }
        (self.selected, self.has_all) = (ships, false);
    }

    fn order(&self, order: impl Fn(Selection) -> Order) {
        match self.has_all {
            true => self.give(order(Selection::All)),
            false => self
                .selected
                .chunks(SQUADRON)
                .for_each(|ships| self.give(order(Selection::Ships(ships.into())))),
        }
    }
}

fn ships(world: &World, is_wanted: impl Fn(Side, Vec2) -> bool) -> Result<Vec<Entity>> {
    let ships = world.query::<(&Side, &Position), Flying>()?;
    Ok(ships
        .iter()
        .filter(|(_, (side, at))| is_wanted(**side, at.0))
        .map(|(ship, _)| ship)
        .collect())
}

fn nearest(
    world: &World,
    place: Vec2,
    reach: f32,
    is_wanted: impl Fn(Side) -> bool,
) -> Result<Option<Entity>> {
    let near = ships(world, |side, at| is_wanted(side) && at.distance(place) < reach)?;
    let distance =
        |ship: &Entity| world.get::<Position>(*ship).map_or(reach, |at| at.0.distance(place));
    Ok(near.into_iter().min_by(|a, b| math::total_cmp(distance(a), distance(b))))
}
