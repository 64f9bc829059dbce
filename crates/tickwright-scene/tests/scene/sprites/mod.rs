//! Sprites, their sheets and tile layers, as far as the list of quads.

mod aseprite;
mod atlases;
mod following;
mod sorting;
mod tiles;

use tickwright_core::math::{DVec2, UVec2};
use tickwright_scene::preparation::{Preparation, Quad, View};
use tickwright_tiles::Tiles;

use crate::fixture::*;

type Pixel = [u8; 4];
const CLEAR: Pixel = [0; 4];

/// Each pixel has its column in red, and its row in green.
fn numbered_png(width: u32, height: u32) -> Vec<u8> {
    png_of(width, height, |x, y| [x as u8, y as u8, 0, 255])
}

fn png_of(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Pixel) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn sheet(assets: &Assets, path: &str) -> Result<Arc<Sheet>> {
    block_on(assets.load_sheet(path)).map(|asset| asset.sheet().unwrap().clone())
}

/// Ten ticks a second, which is one for each frame that has no time of its own.
fn simulation() -> Simulation {
    Setup::new(TickRate::hz(10), rules()).history(64).threads(1).build("flat").unwrap()
}

fn rules() -> Rules {
    let stride = |_: Entity, (transform, stride): (&mut Transform, &Stride)| {
        transform.translation += stride.0;
    };
    Rules::new().component::<Sprite>().plugin(Tiles::plugin).each(stride)
}

/// A scene that is seen from the front.
struct Stage {
    scene: Scene,
    preparation: Preparation,
}

impl Stage {
    /// It shows 20 units each way, around the origin.
    fn new(assets: &Assets) -> Self {
        let mut stage = Self { scene: Scene::new(assets), preparation: Preparation::default() };
        stage.look_at(DVec2::ZERO, 20.0);
        stage
    }

    fn look_at(&mut self, middle: DVec2, side: f32) {
        let place = Transform::at(middle.extend(100.0));
        let camera = self.scene.add(Orthographic::default().height(side), place).unwrap();
        self.scene.set_active_camera(camera).unwrap();
    }

    fn view(&self) -> View {
        View::of(Some(&self.scene), UVec2::ONE)
    }

    fn frame(&mut self, sim: &Simulation) -> &[Quad] {
        self.scene.follow(sim);
        self.preparation.gather(Some(&self.scene), &self.view());
        self.preparation.quads().list()
    }

    /// The topmost texel of the last frame that is at a place and is not clear.
    fn texel(&self, x: f64, y: f64) -> Pixel {
        let place = (DVec2::new(x, y) - self.view().eye.truncate()).as_vec2();
        let quads = self.preparation.quads();
        let texel = |quad: &Quad| {
            let [corner, right, below, _] = quad.corners.map(|own| Vec3::from(own).truncate());
            let within =
                math::Mat2::from_cols(right - corner, below - corner).inverse() * (place - corner);
            if !(within.min_element() >= 0.0 && within.max_element() < 1.0) {
                return None;
            }
            let within = (within * Vec2::from(quad.size.map(f32::from))).as_uvec2();
            let number = quad.first_texel + within.y * quad.stride + within.x;
            let stored = quads.images().iter().rfind(|own| own.first_texel <= number)?;
            Some(stored.image.rgba.as_chunks::<4>().0[(number - stored.first_texel) as usize])
        };
        quads.list().iter().rev().filter_map(texel).find(|own| own[3] > 0).unwrap_or(CLEAR)
    }
}

/// The rows of a sprite that is so many pixels wide and high, from the top.
fn picture(assets: &Assets, sprite: Sprite, [width, height]: [u32; 2]) -> Vec<Vec<Pixel>> {
    let mut stage = Stage::new(assets);
    stage.scene.set_pixels_per_unit(1.0).unwrap();
    stage.scene.draw_sprite(sprite, Transform::IDENTITY, None);
    stage.frame(&simulation());
    let row =
        |y| (0..width).map(|x| stage.texel(f64::from(x) + 0.5, -0.5 - f64::from(y))).collect();
    (0..height).map(row).collect()
}

/// One whose top left corner is at the origin.
fn hung(path: &'static str) -> Sprite {
    Sprite::new(path).anchored(Vec2::Y)
}

fn down_at(x: f64, y: f64) -> Ray {
    Ray::new(DVec3::new(x, y, 100.0), DVec3::NEG_Z)
}
