//! The resources that a map's own properties set.

use tickwright_core::{Error, Population, State, Value};
use tickwright_files::{FileError, undot};
use tickwright_tiles::{Footing, is_same_name};

use super::fitting::Target;
use super::ids::Ids;
use crate::Result;
use crate::element::Place;
use crate::property::{CustomProperty, Datum};

/// Where those of a population's resources are written that are the map's.
pub struct Resources {
    /// How many the level has itself. They come first.
    first: usize,
    names: Vec<String>,
    places: Vec<Place>,
}

impl Resources {
    /// Adds what each property such as `resources.Terms.battle_time` says.
    pub fn add(
        properties: &[CustomProperty],
        ids: &Ids<'_>,
        population: &mut Population,
    ) -> Result<Self> {
        let of_level = population.resources.clone();
        let mut places = Vec::new();
        for property in properties.iter().filter(|property| property.value != Datum::Null) {
            let target = Target::as_written(&property.name);
            let dotted = target.dotted();
            if let Some((_, name)) =
                dotted.split_once('.').filter(|(first, _)| is_same_name(first, "resources"))
            {
                let value = target
                    .fit(&property.value, ids)
                    .map_err(|cause| property.place.blame(cause))?;
                population.resources.push(undot(name, value));
                places.push(property.place.clone());
            }
        }
        let names = Vec::from_iter(population.resources.iter().map(|(name, _)| name.clone()));
        let first = of_level.len();

        // What the level says itself counts for more, so it is said again.
        population
            .resources
            .extend(of_level.into_iter().filter(|(name, _)| names[first..].contains(name)));
        Ok(Self { first, names, places })
    }

    /// `step` is a resource's name, or its index if that name came earlier too.
    pub fn blame(&self, step: &str, error: &Error) -> Option<FileError> {
        let index =
            step.parse().ok().or_else(|| self.names.iter().position(|name| name == step))?;
        Some(self.places.get(index.checked_sub(self.first)?)?.blame(error.message()))
    }
}

/// Whether the [`Footing`] that a population sets has a name in it.
pub fn footing_has(footing: &Population, name: &str) -> bool {
    fn has(part: &Value, name: &str) -> bool {
        match part {
            Value::List(names) => {
                names.iter().any(|own| matches!(own, Value::Text(own) if is_same_name(own, name)))
            }
            Value::Map(costs) => costs.iter().any(|(own, _)| is_same_name(own, name)),
            _ => false,
        }
    }
    footing.resources.iter().any(|(_, value)| {
        matches!(value, Value::Map(parts) if parts.iter().any(|(_, part)| has(part, name)))
    })
}

/// A population that sets nothing but the [`Footing`] that this one does.
pub fn footing_of(population: &Population) -> Population {
    let is_footing = |name: &str| name == Footing::name() || name == "Footing";
    let mut footing = Population::default();
    footing
        .resources
        .extend(population.resources.iter().filter(|(name, _)| is_footing(name)).cloned());
    footing
}
