//! `view`.

use std::path::PathBuf;

use tickwright::cli::{Verdict, parse_size};
use tickwright::engine::{Engine, Options, log};
use tickwright::math::{self, Transform, UVec2};
use tickwright::render::{Backend, Graphics, Orbit, Screen, Screenshot, Window, egui};
use tickwright::scene::{Meshes, Model, ModelCopy, NodeId, Perspective, Scene};
use tickwright::{Error, Result, Rules};

use crate::model;

#[derive(clap::Args)]
pub struct View {
    /// The .gltf or .glb
    model: PathBuf,

    /// Draw it into this .png or .jpg file, with no window
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,

    /// The size of the window or the screenshot
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1024x768", value_parser = parse_size)]
    size: UVec2,

    /// Play only the animation of this name [default: all that can play together]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,

    /// Start this many seconds in
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    time: f32,

    /// Look through the model's camera of this number, from 0
    #[arg(long, value_name = "N", conflicts_with = "from")]
    camera: Option<usize>,

    /// Look from so many degrees to the right of its front, and above it [default: 20,17]
    #[arg(long, value_name = "RIGHT,ABOVE", allow_hyphen_values = true, value_parser = angles)]
    from: Option<[f32; 2]>,

    /// Draw through vulkan, metal, dx12 or gl
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = |text: &str| text.parse::<Backend>())]
    backend: Backend,
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    let angle = |text: &str| {
        text.trim().parse::<f32>().ok().filter(|own| own.is_finite()).map(f32::to_radians)
    };
    text.split_once(',')
        .and_then(|(right, above)| Some([angle(right)?, angle(above)?]))
        .ok_or("it has to be like 90,30")
}

pub fn view(options: View, json: bool) -> Result<Verdict> {
    if !options.time.is_finite() {
        return Err("`--time` has to be a finite number of seconds".into());
    }
    let (model, graphics) =
        (model::read(&options.model)?, Graphics::new().backend(options.backend));
    let mut report = model::describe(&model);
    match options.screenshot.clone() {
        Some(path) => {
            Screenshot::check_path(&path)?;
            let screen = Screen::offscreen(options.size, graphics)?;
            let engine = boot(&screen, &model, &options)?;
            pollster::block_on(engine.start())?;
            screen.screenshot(&engine)?.save(path)?;
            report
                .row("backend", screen.backend().to_string())
                .row("draw_calls", screen.stats().draw_calls);
            pollster::block_on(engine.stop())?;
        }
        None => {
            let window = Window::open(&options.model.to_string_lossy());
            let window = window
                .map_err(|why| format!("there is no display ({why}); `--screenshot` needs none"))?;
            window
                .size(options.size)
                .run(graphics, move |screen| boot(screen, &model, &options))?;
        }
    }
    report.print(json).map(|()| Verdict::Success)
}

struct Viewer {
    copy: ModelCopy,
    /// Which animations play.
    playing: Vec<bool>,
    seconds: f32,
    /// Unless it looks through one of the model's cameras.
    orbit: Option<Orbit>,
}

fn boot(screen: &Screen, model: &Model, options: &View) -> Result<Engine> {
    let engine = screen.boot(Rules::new(), Options::new().log_level(log::level()))?;
    let mut scene = Scene::new(engine.assets());
    let copy = scene.instantiate(model, Meshes::Instanced);
    let mut viewer = Viewer {
        playing: chosen(model, &copy, options)?,
        copy,
        seconds: options.time,
        orbit: None,
    };
    viewer.pose(&mut scene);
    let camera = match options.camera {
        Some(nth) => own_camera(&scene, &viewer.copy, nth)?,
        None => {
            let orbit = viewer.orbit.insert(Orbit::around(&scene));
            options
                .from
                .iter()
                .for_each(|[right, above]| (orbit.yaw, orbit.pitch) = (*right, -above));
            scene.add(
                Perspective::default().near(orbit.distance as f32 / 1000.0),
                Transform::IDENTITY,
            )?
        }
    };
    scene.set_active_camera(camera)?;
    engine.show(scene)?;
    let has_window = options.screenshot.is_none();
    screen.on_ui(move |engine, ui| {
        if has_window {
            viewer.steer(ui);
        }
        engine.with_scene(|scene| {
            viewer.pose(scene);
            viewer.orbit.map_or(Ok(()), |orbit| orbit.apply(scene))
        })?
    });
    Ok(engine)
}

/// With none named, each that moves nothing that an earlier one does.
fn chosen(model: &Model, copy: &ModelCopy, options: &View) -> Result<Vec<bool>> {
    if let Some(name) = &options.animation {
        return copy
            .animation(name)
            .map(|_| model.clips.iter().map(|clip| clip.name() == name).collect());
    }
    let mut is_moved = vec![false; model.nodes.len()];
    let playing = model.clips.iter().map(|clip| {
        let plays = clip.nodes().all(|node| !is_moved[node]);
        clip.nodes().for_each(|node| is_moved[node] |= plays);
        plays
    });
    Ok(playing.collect())
}

fn own_camera(scene: &Scene, copy: &ModelCopy, nth: usize) -> Result<NodeId> {
    let cameras = || {
        copy.nodes
            .iter()
            .flatten()
            .filter(|id| scene.node(**id).is_ok_and(|own| own.camera().is_some()))
    };
    let missing =
        || Error::from(format!("there is no camera {nth}: the model has {}", cameras().count()));
    cameras().nth(nth).copied().ok_or_else(missing)
}

impl Viewer {
    fn steer(&mut self, ui: &mut egui::Ui) {
        self.seconds += ui.input(|input| input.unstable_dt);
        self.orbit.iter_mut().for_each(|orbit| orbit.steer(ui));
        egui::Area::new(egui::Id::unique("help")).fixed_pos([8.0, 8.0]).show(ui, |ui| {
            ui.label("Drag to turn, right drag to slide, and the wheel to zoom.");
            for (nth, (animation, plays)) in
                self.copy.animations.iter().zip(&mut self.playing).enumerate()
            {
                ui.checkbox(plays, format!("{nth} {}", animation.clip().name()));
            }
        });
    }

    fn pose(&self, scene: &mut Scene) {
        for (animation, _) in
            self.copy.animations.iter().zip(&self.playing).filter(|(_, plays)| **plays)
        {
            scene.animate(animation, self.seconds % math::max(animation.clip().duration(), 1e-3));
        }
    }
}
