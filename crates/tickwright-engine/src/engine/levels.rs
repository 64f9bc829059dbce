//! Loading levels, and going from one to another.

use tickwright_core::{Result, Simulation, World};
use tickwright_files::{Level, Save};
use tickwright_scene::{Asset, Scene};

use super::{Engine, borrow};
use crate::Scenery;
use crate::level;

/// A scene, with the assets that are kept for it.
pub struct Stage {
    pub scene: Scene,
    assets: Vec<Asset>,
}

/// A level that is ready to be [activated](Engine::activate). Dropping it unloads it.
pub struct LoadedLevel {
    simulation: Simulation,
    stage: Stage,
}

impl LoadedLevel {
    /// Its simulation, which is named after it.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Its scene.
    pub fn scene(&mut self) -> &mut Scene {
        &mut self.stage.scene
    }
}

fn scenery_of(simulation: &Simulation) -> Option<&Scenery> {
    simulation.world().resource().ok()
}

/// Levels.
impl Engine {
    /// Preloads a level's assets, makes its scene, and builds its simulation. The current level runs on.
    pub async fn load_level(&self, path: &str) -> Result<LoadedLevel> {
        let level = level::open(self.assets(), path).await?;
        let scenery = Scenery::of(&level, path);
        let mut stage = match self.build_stage(&scenery).await {
            Ok(stage) => stage,
            Err(error) => return Err(level::with_place(self.assets(), &level, path, error).await),
        };
        let (level, images) = level::complete(self.assets(), level, path, &scenery).await?;
        stage.assets.extend(images);
        stage.assets.extend(level::load_models(self.assets(), &level).await?);
        stage.assets.extend(level::load_data_models(self.assets(), &self.rules()).await?);
        let (simulation, sheets) = self.build_simulation(level, path).await?;
        stage.assets.extend(sheets);
        Ok(LoadedLevel { simulation, stage })
    }

    /// Builds a level that has been read from this path, checks its exits, and loads its sprites' sheets.
    pub(super) async fn build_simulation(
        &self,
        mut level: Level,
        path: &str,
    ) -> Result<(Simulation, Vec<Asset>)> {
        level.suggest_tick_rate(self.0.options.tick_rate);
        let path = level::full_path(&level, path);
        let note_path = move |world: &mut World| {
            world.set_level_path(&path);
            Ok(())
        };
        let adjust = |setup| (self.0.options.adjust)(setup).fill(note_path);
        let simulation = level.build_with(self.rules(), adjust)?;
        level::check_exits(self.assets(), &level, simulation.world()).await?;
        #[cfg(feature = "sprites")]
        let sheets = level::load_sheets(self.assets(), &level, simulation.world()).await?;
        #[cfg(not(feature = "sprites"))]
        let sheets = Vec::new();
        Ok((simulation, sheets))
    }

    /// The same for a save: the level that it began as, in the state that it was saved in. Any
    /// [data](Save::level_file) that the level names is read again from the assets.
    pub async fn load_save(&self, save: &Save) -> Result<LoadedLevel> {
        let adjust = &self.0.options.adjust;
        let simulation = match save.level_file() {
            Some(path) => {
                let level = level::read_level_data(self.assets(), path).await?;
                level.restore_with(save, self.rules(), adjust)?
            }
            None => save.restore_with(self.rules(), adjust)?,
        };
        let scenery = scenery_of(&simulation).cloned().unwrap_or_default();
        Ok(LoadedLevel { stage: self.build_stage(&scenery).await?, simulation })
    }

    /// Binds a level's simulation, and shows its scene. It gives the level before, if that had both.
    pub fn activate(
        &self,
        LoadedLevel { simulation, stage }: LoadedLevel,
    ) -> Result<Option<LoadedLevel>> {
        let mut shown = borrow(&self.0.stage, "scene")?;
        let scenery = scenery_of(&simulation).cloned().unwrap_or_default();
        let old = self.bind(simulation)?.zip(shown.replace(stage));
        self.settle_on(scenery);
        Ok(old.map(|(simulation, stage)| LoadedLevel { simulation, stage }))
    }

    /// Loads a level, activates it, and unloads the one before. If it fails, that one is still running.
    pub async fn transition(&self, path: &str) -> Result {
        self.activate(self.load_level(path).await?).map(drop)
    }

    /// Shows a scene that the game has made itself, in place of that of the level that is bound.
    pub fn show(&self, scene: Scene) -> Result {
        self.check_not_stopped()?;
        let scenery = self.read_simulation(|simulation| scenery_of(simulation).cloned())?.flatten();
        self.settle_on(scenery.unwrap_or_default());
        borrow(&self.0.stage, "scene")
            .map(|mut own| *own = Some(Stage { scene, assets: Vec::new() }))
    }

    /// Starts loading another scene if the simulation has become one of another level, as a client's
    /// and a replay's do.
    pub(super) fn follow_scenery(&self) -> Result {
        let wanted = self.read_simulation(|simulation| self.other_scenery(simulation).cloned())?;
        let Some(wanted) = wanted.flatten() else { return Ok(()) };
        let turn = self.settle_on(wanted.clone());
        self.spawn(async move |engine| {
            let stage = engine.build_stage(&wanted).await;
            if turn != engine.0.scenery_turn.get() {
                return stage.map(drop);
            }
            engine.0.awaits_scenery.set(false);
            *borrow(&engine.0.stage, "scene")? = Some(stage?);
            Ok(())
        });
        self.0.awaits_scenery.set(true);
        Ok(())
    }

    /// Whether the bound simulation's scene, or a mesh in that, has yet to load or fail.
    pub fn is_loading(&self) -> bool {
        let is_other = |simulation: &mut Simulation| self.other_scenery(simulation).is_some();
        self.0.awaits_scenery.get()
            || self.with_simulation(is_other).unwrap_or(false)
            || self.with_scene(|scene| scene.is_loading()).unwrap_or(false)
    }

    /// A simulation's scenery, unless that is what the scene is for already.
    fn other_scenery<'a>(&self, simulation: &'a Simulation) -> Option<&'a Scenery> {
        scenery_of(simulation).filter(|wanted| **wanted != *self.0.scenery.borrow())
    }

    /// Says what the scene is for. A load from an earlier turn is no longer wanted.
    fn settle_on(&self, scenery: Scenery) -> u64 {
        self.0.scenery.replace(scenery);
        self.0.awaits_scenery.set(false);
        self.0.scenery_turn.update(|turn| turn + 1);
        self.0.scenery_turn.get()
    }

    async fn build_stage(&self, scenery: &Scenery) -> Result<Stage> {
        let assets = self.assets().preload(scenery.paths(), self.bus()).await?;
        let mut scene = Scene::new(self.assets());
        if let Some(model) =
            assets.first().and_then(Asset::model).filter(|_| scenery.scene.is_some())
        {
            let copy = scene.import(model, &[])?;
            // A marker's mesh is its entity's to show.
            let markers =
                copy.nodes.iter().zip(&model.nodes).filter(|(_, node)| level::is_marker(node));
            for id in markers.filter_map(|(id, _)| *id) {
                scene.node_mut(id)?.mesh = None;
            }
        }
        (self.0.options.furnish)(&mut scene, scenery)?;
        Ok(Stage { scene, assets })
    }
}
