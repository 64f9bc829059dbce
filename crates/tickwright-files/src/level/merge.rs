//! Making one level of its files. An included file comes before the one that includes it.

use std::collections::BTreeSet;
use std::mem::take;

use tickwright_core::{Population, Seed, TickRate, Value};

use super::paths;
use super::read::{Contents, Data, DataEntry, Reference};
use super::sources::{Kind, Sources};
use crate::FileError;

/// All that a level's files say.
#[derive(Clone, Debug, Default)]
pub struct Merged {
    pub tick_rate: Option<TickRate>,
    pub seed: Option<Seed>,
    /// These paths are from the level's folder.
    pub scene: Option<String>,
    pub assets: Vec<String>,
    pub population: Population,
    pub origins: Origins,
    pub tables: Vec<Layer>,
    pub constants: Vec<Layer>,
    /// For each level file, all that it includes, however indirectly.
    included: Vec<BTreeSet<usize>>,
}

/// Where each item of a population's lists is written, in the same order.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    pub resources: Vec<Origin>,
    pub grids: Vec<Origin>,
    /// For each grid, the key in its legend of each item of its palette. Rows of values have none.
    pub legends: Vec<Vec<String>>,
    pub prefabs: Vec<Origin>,
    pub spawns: Vec<Origin>,
}

/// A level file, and a key in one of its lists or tables.
#[derive(Clone, Debug)]
pub struct Origin {
    pub file: usize,
    pub key: String,
}

/// Some data for a table or a constant. Its origin's key is the type's name.
#[derive(Clone, Debug)]
pub struct Layer {
    pub origin: Origin,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Inline(Value),
    /// The index of a data file.
    File(usize),
}

impl Merged {
    /// Takes what can be large out of the sources, which have to be all there.
    pub fn of(sources: &mut Sources) -> Result<Self, FileError> {
        let mut order = Order::new(sources);
        order.visit(0)?;
        let Order { finished, included, .. } = order;
        let mut merged = Self { included, ..Self::default() };
        for file in finished {
            merged.add_settings(sources, file);
            merged.add_data(sources, file);
            merged.check_names(sources, file)?;
            merged.add_population(&mut sources.levels[file].contents, file);
        }
        Ok(merged)
    }

    /// Whether what one level file says may take the place of what an earlier one does. Of two files
    /// that know nothing of each other, neither was meant to.
    pub fn overrides(&self, later: usize, earlier: usize) -> bool {
        self.included[later].contains(&earlier)
    }

    pub fn add_settings(&mut self, sources: &Sources, file: usize) {
        let source = &sources.levels[file];
        let contents = &source.contents;
        self.tick_rate = contents.tick_rate.or(self.tick_rate);
        self.seed = contents.seed.clone().or(self.seed.take());
        if let Some(scene) = &contents.scene {
            self.scene = Some(from_level_folder(sources, file, scene));
        }
        let assets = contents.assets.iter();
        self.assets.extend(assets.map(|asset| from_level_folder(sources, file, asset)));
    }

    fn add_data(&mut self, sources: &Sources, file: usize) {
        let contents = &sources.levels[file].contents;
        for (layers, entries) in
            [(&mut self.tables, &contents.tables), (&mut self.constants, &contents.constants)]
        {
            // A file that is named twice for one type counts once, as one that is included twice does.
            let mut named: BTreeSet<_> = layers.iter().filter_map(Layer::type_and_file).collect();
            for DataEntry { name, data } in entries {
                let source = match data {
                    Data::Inline(value) => Source::Inline(value.clone()),
                    Data::File(path) => Source::File(sources.index_of(Kind::Data, file, path)),
                };
                let layer = Layer { origin: Origin { file, key: name.clone() }, source };
                if layer.type_and_file().is_none_or(|both| named.insert(both)) {
                    layers.push(layer);
                }
            }
        }
    }

    /// Refuses a grid or a prefab that an earlier file has too, unless it is this one's to replace.
    fn check_names(&self, sources: &Sources, file: usize) -> Result<(), FileError> {
        let source = &sources.levels[file];
        let contents = &source.contents;
        let grids = contents.grids.iter().map(|grid| &grid.data.name).collect();
        let prefabs = contents.prefabs.iter().map(|(name, _)| name).collect();
        let lists: [(_, _, BTreeSet<_>, _); 2] = [
            ("grid", "grids", grids, &self.origins.grids),
            ("prefab", "prefabs", prefabs, &self.origins.prefabs),
        ];
        for (noun, list, names, earlier) in lists {
            let clashes = |earlier: &&Origin| {
                names.contains(&earlier.key) && !self.overrides(file, earlier.file)
            };
            if let Some(Origin { file: first, key }) = earlier.iter().find(clashes) {
                let first = sources.levels[*first].path.display();
                let cause = format!("the {noun} `{key}` is given twice, first in {first}");
                return Err(source.blame_keys(&[list.into(), key.clone()], &cause.into()));
            }
        }
        Ok(())
    }

    fn add_population(&mut self, contents: &mut Contents, file: usize) {
        let Self { population, origins, .. } = self;
        for (name, value) in take(&mut contents.resources) {
            origins.resources.push(Origin { file, key: name.clone() });
            population.resources.push((name, value));
        }
        // A later grid of the same type is written over an earlier one.
        for grid in take(&mut contents.grids) {
            origins.grids.push(Origin { file, key: grid.data.name.clone() });
            origins.legends.push(grid.legend);
            population.grids.push(grid.data);
        }
        for (index, spawn) in take(&mut contents.spawns).into_iter().enumerate() {
            origins.spawns.push(Origin { file, key: index.to_string() });
            population.spawns.push(spawn);
        }

        let replaced: BTreeSet<_> = contents.prefabs.iter().map(|(name, _)| name).collect();
        population.prefabs.retain(|(name, _)| !replaced.contains(name));
        origins.prefabs.retain(|origin| !replaced.contains(&origin.key));
        for (name, prefab) in take(&mut contents.prefabs) {
            origins.prefabs.push(Origin { file, key: name.clone() });
            population.prefabs.push((name, prefab));
        }
    }
}

impl Layer {
    fn type_and_file(&self) -> Option<(String, usize)> {
        match self.source {
            Source::File(file) => Some((self.origin.key.clone(), file)),
            Source::Inline(_) => None,
        }
    }
}

/// The level's own paths stay as they are written, since they become state.
pub fn from_level_folder(sources: &Sources, file: usize, reference: &Reference) -> String {
    if file == 0 || !paths::is_relative(&reference.path) {
        return reference.path.clone();
    }
    paths::join(&sources.levels[file].relative, &reference.path)
}

/// Puts the level files in order, each once, and after all that it includes.
struct Order<'a> {
    sources: &'a Sources,
    /// The chain of includes that is being followed. The limit on files bounds it.
    open: Vec<usize>,
    finished: Vec<usize>,
    included: Vec<BTreeSet<usize>>,
}

impl<'a> Order<'a> {
    fn new(sources: &'a Sources) -> Self {
        let included = vec![BTreeSet::new(); sources.levels.len()];
        Self { sources, open: Vec::new(), finished: Vec::new(), included }
    }

    fn visit(&mut self, file: usize) -> Result<(), FileError> {
        let source = &self.sources.levels[file];
        self.open.push(file);
        for reference in &source.contents.includes {
            let next = self.sources.index_of(Kind::Level, file, reference);
            if let Some(start) = self.open.iter().position(|open| *open == next) {
                return Err(source.blame(reference.span.clone(), self.cycle_from(start)));
            }
            if self.included[file].contains(&next) {
                continue;
            }
            if !self.finished.contains(&next) {
                self.visit(next)?;
            }
            let indirect = self.included[next].clone();
            self.included[file].extend(indirect);
            self.included[file].insert(next);
        }
        self.open.pop();
        self.finished.push(file);
        Ok(())
    }

    fn cycle_from(&self, start: usize) -> String {
        let files = self.open[start..].iter().chain([&self.open[start]]);
        let names: Vec<_> =
            files.map(|file| self.sources.levels[*file].relative.as_str()).collect();
        format!("{} includes itself: {}", names[0], names.join(" → "))
    }
}
