//! Fitting pads and huts to the ground, and to what stands on it.

use std::f64::consts::TAU;

use tickwright::math::DQuat;
use tickwright::prelude::*;
use tickwright::space::{Chart, Motion, Site, Situation, Structure};

use crate::crew;

/// A disk is this far above the highest support beneath it, in metres. A character can step up that.
const CLEARANCE: f64 = 0.3;
/// The widest ramp, in metres, with which a pad stops short of the middle between it and the next.
const WIDEST_RAMP: u8 = 35;
const HUT: &str = "hut";
const HUT_RADIUS: f64 = 4.5;
/// How far from its builder a hut's middle is.
const BUILDING_REACH: f64 = 9.0;
/// How far a ship's legs spread.
const SHIP_RADIUS: f64 = 5.0;
/// The ground is sampled at this many points round a circle.
const SAMPLES: u8 = 32;

/// A pad, with a ramp that comes down to the terrain on every side.
pub fn pad(chart: &Chart<'_>, id: String, site: Site) -> Result<Structure> {
    let pad = levelled(chart, Structure::new(id, "pad", site))?;
    let body = chart.galaxy().body(pad.body)?;
    let top = body.terrain_height(site.up()) + pad.height;
    let meets_the_terrain = |width: &f64| {
        let foot = top - width * Structure::RAMP_SLOPE;
        let radians = (pad.radius + width) / (body.radius() + top);
        circle(site, radians).all(|point| body.terrain_height(point) >= foot)
    };
    let width = (1..WIDEST_RAMP).map(f64::from).find(meets_the_terrain);
    Ok(pad.ramp(width.unwrap_or(WIDEST_RAMP.into())))
}

/// A hut with its door towards a character: straight ahead, or else as little to one side as leaves
/// it clear of ships, characters and other huts.
pub fn hut(chart: &Chart<'_>, id: String, builder: Entity) -> Result<Structure> {
    let motion = chart.motion(builder)?;
    let heading = chart.character(builder)?.gait.heading;
    let turns = (0..=12).map(|step| 15.0 * f64::from(step)).flat_map(|turn| [turn, -turn]);
    for turn in turns {
        let offset = DQuat::from_rotation_y(-turn.to_radians()) * DVec3::NEG_Z * BUILDING_REACH;
        let site = crew::beside(chart, motion, offset)?;
        let hut = Structure::new(&id, HUT, site).radius(HUT_RADIUS).heading(heading + turn);
        let hut = levelled(chart, hut)?;
        if has_room(chart, &hut)? {
            return Ok(hut);
        }
    }
    Err("there is no room for a hut here".into())
}

fn has_room(chart: &Chart<'_>, hut: &Structure) -> Result<bool> {
    let site = hut.site()?;
    let huts = chart.structures(hut.body).into_iter().filter(|(_, other)| other.asset == HUT);
    let huts = huts.map(|(entity, other)| (entity, other.radius));
    let near = chart.entities().filter(|entity| chart.body_of(*entity) == Some(hut.body));
    let others = near.filter_map(|entity| match chart.situation(entity)? {
        Situation::Landed => Some((entity, SHIP_RADIUS)),
        Situation::OnFoot => Some((entity, 0.0)),
        _ => None,
    });
    for (entity, radius) in huts.chain(others) {
        let Motion { position, .. } = chart.motion_in(entity, site)?;
        // One on the far side of the body is straight below, and not in the way.
        let is_near = position.y.abs() < 1e3;
        if is_near && position.with_y(0.0).length() <= hut.radius + radius {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Raises a structure until neither the terrain nor another's disk shows through its own.
fn levelled(chart: &Chart<'_>, structure: Structure) -> Result<Structure> {
    let site = structure.site()?;
    let body = chart.galaxy().body(structure.body)?;
    let ground = body.radius() + body.terrain_height(site.up());
    let mut highest = ground;
    for quarters in 0..=4 {
        for point in circle(site, structure.radius * f64::from(quarters) / 4.0 / ground) {
            highest = math::max(highest, chart.contact_radius(structure.body, point)?);
        }
    }
    Ok(structure.height(highest - ground + CLEARANCE))
}

/// Directions from a body's centre that are a small angle from a site's, all round it.
fn circle(site: Site, radians: f64) -> impl Iterator<Item = DVec3> {
    let up = site.up();
    let (across, along) = up.any_orthonormal_pair();
    (0..SAMPLES).map(move |nth| {
        let angle = TAU * f64::from(nth) / f64::from(SAMPLES);
        (up + (across * math::cos(angle) + along * math::sin(angle)) * radians).normalize()
    })
}
