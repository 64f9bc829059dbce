//! What makes a tile, a layer or a zone solid, or slow to cross. `docs/maps.md` describes it.

use std::collections::BTreeMap;

use tickwright_core::{Error, ErrorKind, Result, State};

use crate::{Properties, is_same_name};

/// A resource by which a game overrules its maps on what is solid. It is read as a map is installed.
///
/// Each name is that of a layer, a group, a class of tiles, an IntGrid value or a tag. Case does not matter.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[state(name = "tiles::Footing")]
pub struct Footing {
    /// What stops bodies and paths.
    pub solid: Vec<String>,
    /// What stops only bodies that come down on it.
    pub one_way: Vec<String>,
    /// What stops nothing.
    pub open: Vec<String>,
    /// How many times as much as open ground each costs to cross, or 0 if paths keep off it.
    pub costs: BTreeMap<String, u8>,
}

/// What is understood with no property and no [`Footing`].
const SOLID_NAMES: &[&str] =
    &["solid", "solids", "wall", "walls", "collides", "collision", "collisions"];
const ONE_WAY_NAMES: &[&str] = &["one_way", "one_way_platform"];
const LADDER_NAMES: &[&str] = &["ladder", "ladders"];
/// The properties that say by being false that something is open.
const SOLID_FLAGS: &[&str] = &["solid", "collides", "collision"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Firmness {
    Open,
    /// Open, but as a layer it leaves alone the tiles that say what they are.
    Ladder,
    OneWay,
    Solid,
}

/// What has been said of one tile, layer or zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    pub firmness: Option<Firmness>,
    pub cost: Option<u8>,
}

/// Something that can be ruled on.
pub struct Subject<'a> {
    pub names: Vec<&'a str>,
    pub properties: &'a Properties,
    /// Whether a name such as `walls` is enough to make it solid.
    pub goes_by_convention: bool,
}

impl Footing {
    /// Whether a name says anything of what is solid or slow, here or as one such as `wall` does by itself.
    pub fn knows(&self, name: &str) -> bool {
        let own = [&self.solid, &self.one_way, &self.open].into_iter().flatten();
        let own = own.chain(self.costs.keys()).map(String::as_str);
        let usual = [SOLID_NAMES, ONE_WAY_NAMES, LADDER_NAMES].into_iter().flatten().copied();
        own.chain(usual).any(|known| is_same_name(known, name))
    }

    /// The game's word counts first, then the subject's properties, and then its names.
    pub(super) fn rule_on(&self, subject: &Subject<'_>) -> Result<Ruling> {
        let by_game = subject.firmness_by_name([
            (&self.open[..], Firmness::Open),
            (&self.one_way[..], Firmness::OneWay),
            (&self.solid[..], Firmness::Solid),
        ]);
        let by_convention = subject.firmness_by_name([
            (LADDER_NAMES, Firmness::Ladder),
            (ONE_WAY_NAMES, Firmness::OneWay),
            (SOLID_NAMES, Firmness::Solid),
        ]);
        let by_convention = by_convention.filter(|_| subject.goes_by_convention);
        let firmness = by_game.or(subject.firmness_by_property()).or(by_convention);

        let cost = match self.costs.iter().find(|(name, _)| subject.is_called(name)) {
            Some((_, cost)) => Some(*cost),
            None => subject.cost()?,
        };
        Ok(Ruling { firmness, cost })
    }
}

impl Subject<'_> {
    /// A property that is true is as good as a name.
    fn is_called(&self, name: &str) -> bool {
        self.names.iter().any(|own| is_same_name(own, name))
            || self.properties.flag(name) == Some(true)
    }

    fn firmness_by_name<S: AsRef<str>>(&self, lists: [(&[S], Firmness); 3]) -> Option<Firmness> {
        let is_listed = |names: &[S]| names.iter().any(|name| self.is_called(name.as_ref()));
        lists.into_iter().find(|(names, _)| is_listed(names)).map(|(_, firmness)| firmness)
    }

    fn firmness_by_property(&self) -> Option<Firmness> {
        if self.properties.flag("one_way") == Some(true) {
            return Some(Firmness::OneWay);
        }
        let is_solid = SOLID_FLAGS.iter().find_map(|name| self.properties.flag(name))?;
        Some(if is_solid { Firmness::Solid } else { Firmness::Open })
    }

    /// A property is text in Tiled until someone picks another type, so text serves.
    fn cost(&self) -> Result<Option<u8>> {
        let Some(written) = self.properties.find("cost") else { return Ok(None) };
        let cost = written.to_string().trim_matches('"').parse().map_err(|_| {
            let message = format_args!("`cost` is a whole number from 0 to 255, not {written}");
            Error::new(ErrorKind::Data, message)
        })?;
        Ok(Some(cost))
    }
}

impl Ruling {
    /// How a tile or a zone with this ruling counts in a layer with that one. One that has an outline
    /// is solid, unless either says otherwise.
    pub fn within(self, layer: Self, has_outline: bool) -> Self {
        let is_either = |firmness| [self.firmness, layer.firmness].contains(&Some(firmness));
        let is_ladder = self.firmness.or(layer.firmness) == Some(Firmness::Ladder);
        let firmness = if is_ladder || is_either(Firmness::Open) {
            None
        } else if is_either(Firmness::OneWay) {
            Some(Firmness::OneWay)
        } else {
            (has_outline || is_either(Firmness::Solid)).then_some(Firmness::Solid)
        };
        Self { firmness, cost: self.cost.or(layer.cost) }
    }

    pub fn is_silent(self) -> bool {
        self == Self::default()
    }
}
