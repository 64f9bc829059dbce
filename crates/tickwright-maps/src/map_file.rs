//! A map that has been read, from either editor.

use std::fmt;
use std::sync::Arc;

use tickwright_core::{Error, ErrorKind, Seed, TickRate};
use tickwright_files::Level;
use tickwright_scene::{Asset, Assets};
use tickwright_tiles::{Footing, MapData};

use crate::element::Place;
use crate::files::Files;
use crate::object::Object;
use crate::property::{CustomProperty, Datum};
use crate::{Result, ldtk, tiled};

/// A map from Tiled, or one level of an LDtk project, with all that it names. Cloning is cheap.
///
/// A game does not need this, since a map is a level. It is for tools:
///
/// ```no_run
/// # use tickwright_core::*;
/// # use tickwright_maps::*;
/// # use tickwright_scene::Assets;
/// let map = pollster::block_on(MapFile::load(&Assets::folder("assets"), "world.ldtk#Cellar"))?;
/// let sim = map.to_level().build(Rules::new().plugin(Maps::new().without_classes()))?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct MapFile {
    pub(crate) contents: Arc<Contents>,
    settings: Settings,
    /// They stay loaded for as long as it is.
    pub(crate) images: Vec<Asset>,
}

/// What a reader makes of a file.
pub(crate) struct Contents {
    pub editor: &'static str,
    /// From the asset root, with the level's name after `#` if it is LDtk's.
    pub path: String,
    /// What the level is called, if no property says.
    pub name: String,
    /// The paths of all the levels in its file.
    pub levels: Vec<String>,
    pub map: MapData,
    pub objects: Vec<Object>,
    pub properties: Vec<CustomProperty>,
    pub place: Place,
}

#[derive(Clone, Default)]
struct Settings {
    name: Option<String>,
    seed: Option<Seed>,
    tick_rate: Option<TickRate>,
}

impl MapFile {
    /// Reads the map at a path among the assets, with its tile sets, templates and images. In an LDtk project
    /// it is the first level, unless the path names one: `world.ldtk#Level_1`.
    pub async fn load(assets: &Assets, path: &str) -> tickwright_core::Result<Self> {
        let (file, level) = Self::split_path(path);
        let file = Assets::resolve("", file)
            .map_err(|cause| Error::new(cause.kind(), format_args!("{path}: {cause}")))?;
        if has_ending(&file, "ldtkl") {
            let message = format_args!(
                "{path}: this is a part of a project; name it as `project.ldtk#level`"
            );
            return Err(Error::new(ErrorKind::Argument, message));
        }
        let mut files = Files::default();
        let own = files.load_own(assets, &file).await?;
        let mut contents = if has_ending(&file, "ldtk") {
            ldtk::load(assets, &mut files, &own, level).await?
        } else {
            tiled::load(assets, &mut files, &own).await?
        };
        contents.order_layers();
        let settings = Settings::of(&contents.properties)?;
        Ok(Self { contents: Arc::new(contents), settings, images: files.into_images() })
    }

    /// Checks that there is a map at this path, without reading all of it.
    pub async fn check_exists(assets: &Assets, path: &str) -> tickwright_core::Result {
        let (file, level) = Self::split_path(path);
        let own = Files::default().load_own(assets, file).await?;
        Ok(level.map_or(Ok(()), |level| ldtk::check_has_level(&own, level))?)
    }

    /// Parts `world.ldtk#Level_1`. After any other name, `#` is a letter like the rest.
    fn split_path(path: &str) -> (&str, Option<&str>) {
        match path.rsplit_once('#') {
            Some((file, level)) if has_ending(file, "ldtk") => (file, Some(level)),
            _ => (path, None),
        }
    }

    /// `"Tiled"` or `"LDtk"`.
    pub fn editor(&self) -> &'static str {
        self.contents.editor
    }

    /// Its `name` property, or else the name of its file or its LDtk level.
    pub fn name(&self) -> &str {
        self.settings.name.as_ref().unwrap_or(&self.contents.name)
    }

    /// The paths of all the levels in its file, which is one unless it is LDtk's.
    pub fn levels(&self) -> &[String] {
        &self.contents.levels
    }

    /// Its tile sets, layers and cells.
    pub fn data(&self) -> &MapData {
        &self.contents.map
    }

    /// The class of each of its objects, which is empty for one that has none.
    pub fn object_classes(&self) -> impl Iterator<Item = &str> {
        self.contents.objects.iter().map(|object| object.class.as_str())
    }

    /// Its images, which stay loaded while one of these is kept.
    pub fn images(&self) -> &[Asset] {
        &self.images
    }

    /// A level that has nothing but this map.
    pub fn to_level(&self) -> Level {
        let path = &self.contents.path;
        let (file, _) = Self::split_path(path);
        let mut level =
            Level::of_scene(self.name(), &path[file.rfind('/').map_or(0, |slash| slash + 1)..]);
        self.add_to(&mut level);
        level
    }

    /// Makes it a level's scene. What the level says itself counts for more than the map's properties.
    pub fn add_to(&self, level: &mut Level) {
        if let Some(rate) = self.settings.tick_rate {
            level.suggest_tick_rate(rate);
        }
        if let Some(seed) = &self.settings.seed {
            level.suggest_seed(seed.clone());
        }
        level.add_scene_content(self.clone());
    }
}

impl fmt::Debug for MapFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MapFile").field(&self.contents.path).finish()
    }
}

fn has_ending(path: &str, ending: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
}

impl Contents {
    /// Numbers the layers from the one that sprites are in unless they say otherwise. That is the one with
    /// a `sprites` property, or else the front one whose objects have classes, or else pictures. With
    /// none of those, it is a new one in front.
    fn order_layers(&mut self) {
        let front_with = |test: fn(&&Object) -> bool| {
            self.objects.iter().filter(test).map(|object| usize::from(object.layer.0)).max()
        };
        let layers = self.map.layers_mut();
        let zero = (layers.iter().rposition(|layer| layer.properties.is("sprites")))
            .or_else(|| {
                front_with(|object| {
                    !object.class.is_empty() && !Footing::default().knows(&object.class)
                })
            })
            .or_else(|| front_with(|object| object.tile.is_some()))
            .unwrap_or(layers.len());
        for (index, layer) in layers.iter_mut().enumerate() {
            layer.order = index as i16 - zero as i16;
        }
    }
}

impl Settings {
    fn of(properties: &[CustomProperty]) -> Result<Self> {
        let mut settings = Self::default();
        for CustomProperty { name, value, place, .. } in properties {
            let is = |setting| tickwright_tiles::is_same_name(name, setting);
            let text = match value {
                Datum::Text(text) if !text.is_empty() => text.clone(),
                Datum::Integer(whole) => whole.to_string(),
                Datum::Float(number) => number.to_string(),
                _ => continue,
            };
            if is("name") {
                settings.name = Some(text);
            } else if is("seed") {
                settings.seed = Some(Seed::parse(&text));
            } else if is("tick_rate") {
                let rate = text
                    .parse()
                    .ok()
                    .filter(|rate: &f64| rate.is_normal() && *rate > 0.0)
                    .map(TickRate::hz);
                let cause = "`tick_rate` is a number of ticks a second, above zero";
                settings.tick_rate = Some(rate.ok_or_else(|| place.blame(cause))?);
            }
        }
        Ok(settings)
    }
}
