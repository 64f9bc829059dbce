//! The quest, the party and the inventory.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{self, Align2, Color32, ProgressBar, RichText, Ui, vec2};
use tickwright::scene::{Colour, Sprite};

use super::{colour_of, sprites};
use crate::heroes::{Health, Hero, Name};
use crate::loot::Inventory;
use crate::quest::{Floor, Quest, Task};
use crate::words;

/// In points.
const ICON: f32 = 28.0;
const QUEST_WIDTH: f32 = 250.0;
/// On a screen that is narrower than this, the party's bars in the world have to do.
const ROOM_FOR_THE_PARTY: f32 = 640.0;
const FLAME: Color32 = Color32::from_rgb(226, 132, 44);
const BLOOD: Color32 = Color32::from_rgb(200, 52, 60);

/// `own` is the hero that the camera follows.
pub fn show(frame: &mut Frame<'_>, own: Entity) -> Result {
    let world = frame.simulation.world();
    let is_wide = frame.size().x >= ROOM_FOR_THE_PARTY;
    // Thumbs are along the bottom of a touch screen, and the list of controls takes most of a narrow one's.
    let is_bottom_taken = frame.is_played_by_touch || !is_wide;
    let mut icon = |sprite: Sprite| frame.screen.sprite_image(frame.scene, &sprite);
    // A touch screen has its menu's button at the top right.
    let top = if is_wide { Align2::CENTER_TOP } else { Align2::LEFT_TOP };
    panel(frame.ui, "quest", top, |ui| {
        show_quest(ui, world)?;
        if is_bottom_taken { show_inventory(ui, world, own, &mut icon) } else { Ok(()) }
    })?;
    if !is_bottom_taken {
        panel(frame.ui, "inventory", Align2::CENTER_BOTTOM, |ui| {
            show_inventory(ui, world, own, icon)
        })?;
    }
    if is_wide {
        panel(frame.ui, "party", Align2::LEFT_TOP, |ui| show_party(ui, world))?;
    }
    Ok(())
}

/// A shaded box at an edge of the screen. Clicks go through it.
fn panel(screen: &Ui, name: &str, edge: Align2, fill: impl FnOnce(&mut Ui) -> Result) -> Result {
    let shade =
        egui::Frame::NONE.fill(Color32::from_black_alpha(170)).corner_radius(6).inner_margin(8);
    let area =
        egui::Area::new(egui::Id::unique(name)).interactable(false).order(egui::Order::Background);
    let area =
        area.constrain_to(screen.available_rect_before_wrap().shrink(8.0)).anchor(edge, [0.0; 2]);
    let filled = area.show(screen.ctx(), |ui| {
        ui.visuals_mut().override_text_color = Some(Color32::WHITE);
        ui.spacing_mut().item_spacing = vec2(4.0, 3.0);
        ui.spacing_mut().interact_size.y = 0.0;
        shade.show(ui, fill).inner
    });
    filled.inner
}

fn bar(share: f32, width: f32, colour: Color32) -> ProgressBar {
    ProgressBar::new(share).desired_width(width).desired_height(7.0).corner_radius(1).fill(colour)
}

fn show_quest(ui: &mut Ui, world: &World) -> Result {
    let quest = world.resource::<Quest>()?;
    let Floor { title, .. } = world.constant()?;
    let foes = quest.foes;
    ui.set_width(QUEST_WIDTH);
    ui.vertical_centered(|ui| {
        let heading = if foes == 0 { title.clone() } else { format!("{title} · {foes} foes") };
        ui.label(RichText::new(heading).size(12.0).color(Color32::LIGHT_GRAY));
        ui.label(RichText::new(words::instruction(world)).size(14.0));
        match quest.task {
            Task::Slay(_) => _ = ui.add(bar(1.0 - quest.progress, QUEST_WIDTH, BLOOD)),
            _ if quest.target().is_some() && quest.progress > 0.0 => {
                ui.add(bar(quest.progress, QUEST_WIDTH, FLAME));
            }
            _ => {}
        }
    });
    Ok(())
}

fn show_party(ui: &mut Ui, world: &World) -> Result {
    ui.set_width(130.0);
    for (_, (hero, health)) in &world.query::<(&Hero, &Health), ()>()? {
        let name = world.join_data(hero.seat).map_or_else(String::new, |Name(name)| name);
        let [red, green, blue, _] = colour_of(hero.seat).to_array();
        let colour = Color32::from_rgb(red, green, blue);
        let points = if health.points == 0 { "down".into() } else { health.points.to_string() };
        ui.add(
            egui::Label::new(RichText::new(format!("{points} · {name}")).size(12.0).color(colour))
                .truncate(),
        );
        ui.add(bar(health.points as f32 / health.most as f32, 130.0, colour));
    }
    Ok(())
}

fn show_inventory(
    ui: &mut Ui,
    world: &World,
    hero: Entity,
    mut image_of: impl FnMut(Sprite) -> egui::Image<'static>,
) -> Result {
    let (inventory, health) = (world.require::<Inventory>(hero)?, world.require::<Health>(hero)?);
    let mut icon = |ui: &mut Ui, name: &str, alpha| {
        let mut sprite = sprites::icon(name).coloured(Colour::WHITE.with_alpha(alpha));
        sprite.speed = 0.0;
        ui.add(image_of(sprite).fit_to_exact_size(vec2(ICON, ICON)));
    };
    ui.horizontal(|ui| {
        for weapon in &inventory.weapons {
            let is_held = *weapon == inventory.held();
            icon(ui, weapon.name(), if is_held { 255 } else { 70 });
        }
        ui.separator();
        let counts = [
            ("heart", health.points),
            ("potion", inventory.potions),
            ("bomb", inventory.bombs),
            ("coin", inventory.gold),
        ];
        for (name, count) in counts {
            icon(ui, name, 255);
            ui.label(RichText::new(count.to_string()).size(15.0));
        }
    });
    Ok(())
}
