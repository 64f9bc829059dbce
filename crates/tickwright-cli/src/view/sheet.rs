//! Showing a sheet of sprites: each animation playing, and then each frame.

use std::path::Path;
use std::sync::Arc;

use tickwright::cli::Report;
use tickwright::engine::Engine;
use tickwright::math::{DVec2, Transform, Vec2};
use tickwright::render::{Screen, egui};
use tickwright::scene::{Asset, Assets, Colour, Scene, Sheet, Sprite};
use tickwright::{Result, Rules, Simulation, TickRate, Value};

use super::View;
use super::flat::{self, Lookout};

/// How much larger than a frame its place is, which leaves room for a caption.
const SPACING: DVec2 = DVec2::new(1.2, 1.45);
/// In points. Narrower places have no captions.
const LEAST_CAPTION_WIDTH: f32 = 24.0;

pub struct SheetFile {
    assets: Assets,
    /// It keeps the sheet loaded.
    asset: Asset,
    sheet: Arc<Sheet>,
}

struct Exhibit {
    sprite: Sprite,
    caption: String,
}

impl SheetFile {
    /// The file's own folder is its asset root.
    pub fn read(path: &Path) -> Result<Self> {
        // With a `#` it names no file, and cannot be a link.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let assets = Assets::folder(path.parent().unwrap_or(&path));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let asset = pollster::block_on(assets.load_sheet(&name))?;
        let sheet = asset.sheet().expect("it was loaded as one").clone();
        Ok(Self { assets, asset, sheet })
    }

    pub fn describe(&self) -> Report {
        let (mut report, size) = (Report::default(), self.sheet.frame_size());
        report.row("kind", "sheet").row("frames", self.sheet.frame_count());
        report.row("frame_width", size.x).row("frame_height", size.y);
        report.json(
            "animations",
            Value::List(self.sheet.animation_names().map(Value::from).collect()),
        );
        for name in self.sheet.animation_names() {
            report.text("animation", name.escape_debug());
        }
        report
    }

    pub fn show(&self, screen: &Screen, engine: &Engine, options: &View) -> Result {
        let exhibits = self.exhibits(options.animation.as_deref())?;
        let frame = self.sheet.frame_size().as_dvec2();
        let (step, window) = (frame * SPACING, options.size.as_dvec2());
        let columns = (exhibits.len() as f64 * window.x / window.y * step.y / step.x).sqrt().ceil();
        let columns = (columns as usize).min(exhibits.len());
        let place =
            move |nth: usize| DVec2::new((nth % columns) as f64, -((nth / columns) as f64)) * step;

        let rules = Rules::new().component::<Transform>().component::<Sprite>();
        let mut simulation = Simulation::new("sheet", TickRate::hz(60), rules)?;
        let ground = Sprite::plain(Colour::rgb(84, 90, 104)).sized(frame.as_vec2());
        for (nth, Exhibit { sprite, .. }) in exhibits.iter().enumerate() {
            let transform = Transform::at(place(nth).extend(0.0));
            simulation.spawn((transform, ground.clone()))?;
            simulation.spawn((transform, sprite.clone()))?;
        }
        flat::wind_on(&mut simulation, options.time)?;
        let mut scene = Scene::new(&self.assets);
        scene.set_pixels_per_unit(1.0)?;
        engine.show(flat::loaded(scene, &simulation))?;

        let lowest = DVec2::new(0.0, place(exhibits.len() - 1).y) - step * DVec2::new(0.5, 0.8);
        let mut lookout = Lookout::new(screen, [lowest, place(columns - 1) + step / 2.0]);
        let has_window = options.screenshot.is_none();
        screen.on_ui(move |engine, ui| {
            if has_window {
                lookout.steer(ui);
                simulation.advance(ui.input(|input| input.unstable_dt).into())?;
            }
            engine.with_scene(|scene| {
                scene.follow(&simulation);
                lookout.apply(scene)?;
                for (nth, exhibit) in exhibits.iter().enumerate() {
                    let foot = place(nth) - DVec2::Y * frame.y / 2.0;
                    caption(ui, scene, &exhibit.caption, foot, step.x);
                }
                Ok(())
            })?
        });
        Ok(())
    }

    fn exhibits(&self, only: Option<&str>) -> Result<Vec<Exhibit>> {
        let sprite = Sprite::new(self.asset.path().to_owned()).anchored(Vec2::splat(0.5));
        let animation = |name: &str| Exhibit {
            sprite: sprite.clone().playing(name.to_owned()),
            caption: name.into(),
        };
        if let Some(name) = only {
            self.sheet.animation(name)?;
            return Ok(vec![animation(name)]);
        }
        let frame =
            |number| Exhibit { sprite: sprite.clone().frame(number), caption: number.to_string() };
        let animations = self.sheet.animation_names().map(animation);
        Ok(animations.chain((0..self.sheet.frame_count()).map(frame)).collect())
    }
}

/// Writes under a point, if that is on the screen and there is room.
fn caption(ui: &egui::Ui, scene: &Scene, text: &str, foot: DVec2, width: f64) {
    let screen = ui.viewport_rect();
    let project =
        |place: DVec2| scene.project(place.extend(0.0), <[f32; 2]>::from(screen.size()).into());
    let Some((at, next)) = project(foot).zip(project(foot + DVec2::X * width)) else { return };
    if next.x - at.x >= LEAST_CAPTION_WIDTH && screen.contains(at.to_array().into()) {
        let font = egui::FontId::proportional(12.0);
        ui.painter().text(
            at.to_array().into(),
            egui::Align2::CENTER_TOP,
            text,
            font,
            egui::Color32::WHITE,
        );
    }
}
