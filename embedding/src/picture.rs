//! Sprites and text. They are set anew from the world each frame, so a rollback needs no code here.

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use duel::rules::{self, Action, BODY, Bout, FIST, Fighter, Position, Stage};
use tickwright_core::Seat;
use tickwright_session::Session;

const NAMES: [&str; 2] = ["Red", "Blue"];
const COLOURS: [Color; 2] = [Color::srgb(0.9, 0.3, 0.25), Color::srgb(0.25, 0.55, 0.95)];
const KEYS: [&str; 2] = ["A D walk, W jumps, S blocks, F punches", "arrows and Enter"];

#[derive(Component, Clone, Copy)]
pub enum Part {
    Body,
    Head,
    Arm,
    Wound,
    Health,
    Win(u8),
}

#[derive(Component)]
pub struct Owner(Seat);

#[derive(Component)]
pub enum Label {
    Clock,
    Banner,
    Footer,
}

pub fn set_up(mut commands: Commands) {
    use Part::*;
    let scaling_mode = ScalingMode::AutoMin { min_width: 960.0, min_height: 540.0 };
    let view = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Msaa::Off, Projection::from(view), at(0.0, 180.0, 0.0)));
    let floor = Sprite::from_color(Color::srgb(0.1, 0.1, 0.12), vec2(960.0, 90.0));
    commands.spawn((floor, at(0.0, -45.0, 0.0)));
    for seat in [Seat(0), Seat(1)] {
        for (part, z) in [Body, Head, Arm, Wound, Health, Win(0), Win(1)].into_iter().zip(1u8..) {
            commands.spawn((Owner(seat), part, Sprite::sized(Vec2::ZERO), at(0.0, 0.0, z.into())));
        }
    }
    for (label, size, y) in
        [(Label::Clock, 40.0, 405.0), (Label::Banner, 36.0, 280.0), (Label::Footer, 18.0, -45.0)]
    {
        commands.spawn((label, Text2d::default(), TextFont::from_font_size(size), at(0.0, y, 9.0)));
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

pub fn draw(
    session: NonSend<Session>,
    mut parts: Query<(&Owner, &Part, &mut Sprite, &mut Transform)>,
) -> Result {
    let (sim, world) = (session.simulation(), session.simulation().world());
    let bout = world.resource::<Bout>()?;
    for (entity, fighter) in &world.query::<&Fighter, ()>()? {
        let Position(feet) = sim.blended(entity).ok_or("a fighter has no position")?;
        for (_, part, mut sprite, mut place) in parts.iter_mut().filter(|p| p.0.0 == fighter.seat) {
            let (rect, colour) = look(*part, fighter, vec2(feet.x, feet.y), bout);
            (sprite.custom_size, sprite.color) = (Some(rect.size()), colour);
            place.translation = rect.center().extend(place.translation.z);
        }
    }
    Ok(())
}

fn look(part: Part, fighter: &Fighter, feet: Vec2, bout: &Bout) -> (Rect, Color) {
    let seat = usize::from(fighter.seat.0);
    let (colour, half, side) = (COLOURS[seat], BODY.x / 2.0, [-1.0, 1.0][seat]);
    let limb = |x0, y0, x1, y1| {
        let place = |x: f32, y: f32| match fighter.action {
            Action::Down => feet + vec2(-y * fighter.facing, x + half),
            _ => feet + vec2(x * fighter.facing, y),
        };
        Rect::from_corners(place(x0, y0), place(x1, y1))
    };
    let bar = |share: f32| Rect::new(side * 60.0, 392.0, side * (60.0 + 380.0 * share), 418.0);
    let (body, glove) = (limb(-half, 0.0, half, 112.0), colour.lighter(0.2));
    match (part, fighter.action) {
        (Part::Body, Action::Stunned { .. }) => (body, Color::WHITE),
        (Part::Body, _) => (body, colour),
        (Part::Head, _) => (limb(-14.0, 116.0, 22.0, BODY.y), Color::srgb(0.95, 0.8, 0.65)),
        (Part::Arm, Action::Blocking) => (limb(24.0, 75.0, 42.0, BODY.y), glove),
        (Part::Arm, Action::Punching { age }) => {
            let out = 1.0 - f32::from(age.abs_diff(rules::PUNCH_LANDS + 1)) / 26.0;
            (limb(0.0, FIST.y - 9.0, FIST.x * out, FIST.y + 9.0), glove)
        }
        (Part::Arm, _) => (limb(0.0, 72.0, 40.0, 90.0), glove),
        (Part::Wound, _) => (bar(1.0), Color::BLACK),
        (Part::Health, _) => (bar(f32::from(fighter.health) / rules::FULL_HEALTH as f32), colour),
        (Part::Win(nth), _) => {
            let middle = vec2(side * (68.0 + 24.0 * f32::from(nth)), 374.0);
            let lamp = if nth < bout.wins[seat] { Color::WHITE } else { Color::BLACK };
            (Rect::from_center_size(middle, Vec2::splat(16.0)), lamp)
        }
    }
}

pub fn write(session: NonSend<Session>, mut labels: Query<(&Label, &mut Text2d)>) -> Result {
    let world = session.simulation().world();
    let (bout, players) = (*world.resource::<Bout>()?, world.seats().count());
    let name = |seat: Seat| NAMES[usize::from(seat.0)];
    let mut banner = match bout.stage {
        Stage::Ready => format!("Round {}", bout.round),
        Stage::Fight => String::new(),
        Stage::Over { winner: None } => "Draw".into(),
        Stage::Over { winner: Some(seat) } => {
            let prize = if bout.wins.contains(&rules::WINS_NEEDED) { "match" } else { "round" };
            format!("{} wins the {prize}", name(seat))
        }
    };
    let mut footer = format!("Red: {}.   Blue: {}.", KEYS[0], KEYS[1]);
    if let Some(stats) = session.stats().client {
        let you = session.local_seats().first().map_or("You", |seat| name(*seat));
        let (ping, rollbacks) = (stats.round_trip * 1000.0, stats.rollbacks);
        footer = format!("{you}: {}.   Ping {ping:.0} ms, {rollbacks} rollbacks.", KEYS[0]);
        match session.farewell() {
            Some(farewell) => banner = farewell.to_string(),
            None if !session.is_playing() => banner = "Connecting".into(),
            None if players < 2 => banner = "Waiting for an opponent".into(),
            None => {}
        }
    }
    for (label, text) in &mut labels {
        text.map_unchanged(|text| &mut text.0).set_if_neq(match label {
            Label::Clock if bout.stage == Stage::Fight => bout.ticks_left.div_ceil(60).to_string(),
            Label::Clock => String::new(),
            Label::Banner => banner.clone(),
            Label::Footer => footer.clone(),
        });
    }
    Ok(())
}
