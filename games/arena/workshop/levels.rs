//! The models.

use serde_json::json;
use tickwright::math::Vec3;

use crate::glb::{Colour, Glb};
use crate::shapes::{capsule, cuboid, frame, plateau, turned};

const RED: Colour = [0.8, 0.08, 0.05];
const BLUE: Colour = [0.05, 0.2, 0.85];
const WHITE: Colour = [0.85, 0.85, 0.8];
const DARK: Colour = [0.03, 0.03, 0.04];
const STONE: Colour = [0.35, 0.35, 0.38];

/// From the middle of the pitch to a goal line, and to a side wall.
const REACH: [f32; 2] = [18.0, 11.0];
const GOAL_WIDTH: f32 = 10.0;
const GOAL_DEPTH: f32 = 3.0;
const WALL_HEIGHT: f32 = 3.0;

/// What moves.
pub fn pieces() -> Vec<u8> {
    let is_patch = |[a, b, c]: &[Vec3; 3]| (a + b + c).to_array().iter().product::<f32>() > 0.0;
    let (patches, rest) = capsule(0.7, 1.4).into_iter().partition(is_patch);
    let visor = || (cuboid(Vec3::new(0.0, 0.45, -0.3), Vec3::new(0.5, 0.18, 0.3)), DARK);
    let planks = (cuboid(Vec3::ZERO, Vec3::splat(0.94)), [0.55, 0.33, 0.12]);
    let pieces = [
        ("ball", [(patches, [0.9, 0.45, 0.02]), (rest, WHITE)]),
        ("crate", [planks, (frame(1.0, 0.12), [0.3, 0.16, 0.05])]),
        ("red", [(capsule(0.4, 1.8), RED), visor()]),
        ("blue", [(capsule(0.4, 1.8), BLUE), visor()]),
    ];
    let mut glb = Glb::default();
    for (x, (name, parts)) in (0..).step_by(2).zip(pieces) {
        let mesh = glb.mesh(name, &parts);
        glb.node(json!({ "name": name, "mesh": mesh, "translation": [x, 0, 0] }));
    }
    glb.finish()
}

fn solid(glb: &mut Glb, mesh: usize, shape: &str, place: [f32; 3], size: [f32; 3]) {
    glb.node(json!({ "name": "@Solid", "mesh": mesh, "translation": place, "scale": size, "extras": { "solid": shape } }));
}

fn marker(glb: &mut Glb, name: &str, place: [f32; 3], extras: serde_json::Value) {
    glb.node(json!({ "name": name, "translation": place, "extras": extras }));
}

/// A floor, walls, goals and starting lines.
fn pitch(grass: Colour) -> Glb {
    let (mut glb, [x, z]) = (Glb::default(), REACH);
    let mut block = |name, colour| glb.mesh(name, &[(cuboid(Vec3::Y / 2.0, Vec3::ONE), colour)]);
    let [floor, wall, paint, red, blue] =
        [("floor", grass), ("wall", STONE), ("paint", WHITE), ("red", RED), ("blue", BLUE)]
            .map(|(name, colour)| block(name, colour));
    let length = 2.0 * (x + GOAL_DEPTH + 1.0);
    solid(&mut glb, floor, "hull", [0.0, -1.0, 0.0], [length, 1.0, 2.0 * z + 2.0]);
    for x in [-x, 0.0, x] {
        glb.node(json!({ "name": "line", "mesh": paint, "translation": [x, 0, 0], "scale": [0.2, 0.01, 2.0 * z] }));
    }
    for (sign, team, colour) in [(-1.0, "Red", red), (1.0, "Blue", blue)] {
        solid(&mut glb, wall, "hull", [0.0, 0.0, sign * (z + 0.5)], [length, WALL_HEIGHT, 1.0]);
        solid(
            &mut glb,
            colour,
            "hull",
            [sign * (x + GOAL_DEPTH + 0.5), 0.0, 0.0],
            [1.0, WALL_HEIGHT, 2.0 * z],
        );
        let post = z - GOAL_WIDTH / 2.0;
        for side in [-1.0, 1.0] {
            let place = [sign * (x + GOAL_DEPTH / 2.0), 0.0, side * (z - post / 2.0)];
            solid(&mut glb, wall, "hull", place, [GOAL_DEPTH, WALL_HEIGHT, post]);
        }
        glb.node(json!({
            "name": format!("@Goal.{team}"), "extras": { "team": team },
            "translation": [sign * (x + GOAL_DEPTH / 2.0 + 0.25), WALL_HEIGHT / 2.0, 0],
            "scale": [GOAL_DEPTH - 0.5, WALL_HEIGHT, GOAL_WIDTH],
        }));
        marker(
            &mut glb,
            &format!("@Start.{team}"),
            [sign * (x - 4.0), 0.0, 0.0],
            json!({ "team": team }),
        );
    }
    glb
}

pub fn court() -> Vec<u8> {
    let mut glb = pitch([0.08, 0.3, 0.08]);
    marker(&mut glb, "@Ball", [0.0, 2.0, 0.0], json!({ "id": "ball" }));
    for z in [-5.5, 5.5] {
        marker(&mut glb, "@Stack", [0.0, 0.0, z], json!({ "rows": 4 }));
    }
    glb.finish()
}

pub fn ramps() -> Vec<u8> {
    let mut glb = pitch([0.45, 0.33, 0.15]);
    let hill =
        glb.mesh("hill", &[(turned(&[(4.0, 0.0), (2.5, 0.6), (1.0, 1.0), (0.0, 1.0)], 12), STONE)]);
    let ramp = glb.mesh("ramp", &[(plateau(0.25), STONE)]);
    solid(&mut glb, hill, "mesh", [0.0; 3], [1.0; 3]);
    marker(&mut glb, "@Ball", [0.0, 3.0, 0.0], json!({ "id": "ball" }));
    for z in [-8.0, 8.0] {
        solid(&mut glb, ramp, "hull", [0.0, 0.0, z], [12.0, 1.5, 6.0]);
        marker(&mut glb, "@Stack", [0.0, 1.5, z], json!({ "rows": 3 }));
    }
    glb.finish()
}
