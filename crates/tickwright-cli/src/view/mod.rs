//! `view`.

mod flat;
mod map;
mod model;
mod sheet;

use std::path::PathBuf;
use std::sync::Arc;

use tickwright::cli::{Report, Verdict, parse_size};
use tickwright::engine::{Engine, Options, log};
use tickwright::maps::MapFile;
use tickwright::math::UVec2;
use tickwright::render::{Backend, Graphics, Screen, Screenshot, Window};
use tickwright::scene::{Assets, Model, Scene, Sheet};
use tickwright::{Result, Rules};

use self::sheet::SheetFile;

#[derive(clap::Args)]
pub struct View {
    /// A model (.gltf, .glb), a map (.tmx, .tmj, .ldtk) or a sheet of sprites (.aseprite, .json, .png#16x16)
    file: PathBuf,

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
    let subject = Subject::read(&options)?;
    let graphics = Graphics::new().backend(options.backend);
    let mut report = subject.describe()?;
    match options.screenshot.clone() {
        Some(path) => {
            Screenshot::check_path(&path)?;
            let screen = Screen::offscreen(options.size, graphics)?;
            let engine = subject.boot(&screen, &options)?;
            pollster::block_on(engine.start())?;
            screen.screenshot(&engine)?.save(path)?;
            report
                .row("backend", screen.backend().to_string())
                .row("draw_calls", screen.stats().draw_calls);
            pollster::block_on(engine.stop())?;
        }
        None => {
            let window = Window::open(&options.file.to_string_lossy());
            let window = window
                .map_err(|why| format!("there is no display ({why}); `--screenshot` needs none"))?;
            window
                .size(options.size)
                .run(graphics, move |screen| subject.boot(screen, &options))?;
        }
    }
    report.print(json).map(|()| Verdict::Success)
}

enum Subject {
    Model(Arc<Model>),
    Map(Assets, Box<MapFile>),
    Sheet(SheetFile),
}

impl Subject {
    fn read(options: &View) -> Result<Self> {
        let path = &options.file;
        let is_map = crate::map::is_map(path);
        if !is_map && !Sheet::is_path(&path.to_string_lossy()) {
            return crate::model::read(path).map(Self::Model);
        }
        if options.camera.is_some() || options.from.is_some() {
            return Err("`--camera` and `--from` are for models".into());
        }
        if !is_map {
            return SheetFile::read(path).map(Self::Sheet);
        }
        if options.animation.is_some() {
            return Err("`--animation` is for models and sheets".into());
        }
        let (assets, map) = crate::map::read(path)?;
        Ok(Self::Map(assets, Box::new(map)))
    }

    fn describe(&self) -> Result<Report> {
        match self {
            Self::Model(model) => Ok(crate::model::describe(model)),
            Self::Map(_, map) => crate::map::describe(map),
            Self::Sheet(sheet) => Ok(sheet.describe()),
        }
    }

    fn boot(&self, screen: &Screen, options: &View) -> Result<Engine> {
        let engine = screen.boot(Rules::new(), Options::new().log_level(log::level()))?;
        match self {
            Self::Model(model) => model::show(screen, &engine, model, options)?,
            Self::Map(assets, file) => {
                map::show(screen, &engine, file, Scene::new(assets), options)?;
            }
            Self::Sheet(sheet) => sheet.show(screen, &engine, options)?,
        }
        Ok(engine)
    }
}
