//! What is built on the ground.

use std::collections::BTreeSet;

use tickwright_core::math::{DQuat, DVec3};
use tickwright_core::{Bundle, Deferred, Entity, Idle, Out, Query, Result, Rules, State};

use super::level::LevelStructure;
use crate::error::{error, require, require_finite, require_within};
use crate::places::turned;
use crate::surroundings::Surroundings;
use crate::{Address, Chart, InSpace, Motion, Site, Verbs};

const LONGEST_NAME: usize = 256;

/// Something that stands on a body, with a level disk that bears ships and characters.
///
/// [Place](Verbs::place) one, or spawn the class `space::Structure` in a level. It is also a
/// [`Behaviour`](tickwright_core::Behaviour), so a class of the game's own can be one.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "space::Placement")]
#[non_exhaustive]
pub struct Structure {
    /// What it is known by: 1 to 256 characters. It is free again once the structure is removed.
    pub id: String,
    /// What the game draws for it: as many.
    pub asset: String,
    /// What it stands on.
    pub body: Address,
    /// In degrees north.
    pub latitude: f64,
    /// In degrees east.
    pub longitude: f64,
    /// That of its disk, above the terrain at its middle.
    pub height: f64,
    /// In degrees from north towards east.
    pub heading: f64,
    /// That of its disk.
    pub radius: f64,
    /// The width of a ramp all round its disk, which falls from the edge by [`Self::RAMP_SLOPE`].
    pub ramp: f64,
}

/// Setters.
impl Structure {
    /// Returns this structure with [`body`](#structfield.body) changed.
    #[must_use]
    pub const fn body(mut self, body: Address) -> Self {
        self.body = body;
        self
    }

    /// Returns this structure with [`latitude`](#structfield.latitude) changed.
    #[must_use]
    pub const fn latitude(mut self, latitude: f64) -> Self {
        self.latitude = latitude;
        self
    }

    /// Returns this structure with [`longitude`](#structfield.longitude) changed.
    #[must_use]
    pub const fn longitude(mut self, longitude: f64) -> Self {
        self.longitude = longitude;
        self
    }

    /// Returns this structure with [`height`](#structfield.height) changed.
    #[must_use]
    pub const fn height(mut self, height: f64) -> Self {
        self.height = height;
        self
    }

    /// Returns this structure with [`heading`](#structfield.heading) changed.
    #[must_use]
    pub const fn heading(mut self, heading: f64) -> Self {
        self.heading = heading;
        self
    }

    /// Returns this structure with [`radius`](#structfield.radius) changed.
    #[must_use]
    pub const fn radius(mut self, radius: f64) -> Self {
        self.radius = radius;
        self
    }

    /// Returns this structure with [`ramp`](#structfield.ramp) changed.
    #[must_use]
    pub const fn ramp(mut self, ramp: f64) -> Self {
        self.ramp = ramp;
        self
    }
}

/// The component, which a game cannot name, and so cannot borrow.
#[derive(State, Clone)]
#[state(name = "space::Structure")]
pub struct Placed(pub Structure);

pub fn register(rules: Rules) -> Rules {
    let rules = rules.component::<Placed>().class::<LevelStructure>();
    rules.system(drop_what_stood_on).idle(|_| Idle::Always)
}

/// A structure can go as any entity does: despawned by the game, or with its parent.
fn drop_what_stood_on(gone: Query<&Placed, Out>, mut deferred: Deferred) {
    let bodies: BTreeSet<_> = gone.iter().map(|(_, Placed(structure))| structure.body).collect();
    for body in bodies {
        deferred.run(move |world| world.verbs().weigh_all(body));
    }
}

/// At latitude and longitude 0 on the Earth. It needs an id and an asset before it can be placed.
impl Default for Structure {
    fn default() -> Self {
        Self::new("", "", Site::under(Address::EARTH, DVec3::X))
    }
}

impl Structure {
    /// How far a ramp falls in each metre of its width. That is 37°, which a character can climb.
    pub const RAMP_SLOPE: f64 = 0.75;

    /// On the terrain at a site, facing north, with a disk of radius 25 m and no ramp.
    pub fn new(id: impl Into<String>, asset: impl Into<String>, site: Site) -> Self {
        let (body, latitude, longitude) = (site.body(), site.latitude(), site.longitude());
        Self {
            id: id.into(),
            asset: asset.into(),
            body,
            latitude,
            longitude,
            height: 0.0,
            heading: 0.0,
            radius: 25.0,
            ramp: 0.0,
        }
    }

    /// Its site.
    pub fn site(&self) -> Result<Site> {
        Site::new(self.body, self.latitude, self.longitude)
    }

    pub(crate) fn motion(&self) -> Result<Motion> {
        let rotation = turned(DQuat::IDENTITY, DVec3::NEG_Y * (self.heading % 360.0).to_radians());
        Ok(Motion { rotation, ..Motion::at(self.site()?, DVec3::Y * self.height) })
    }

    fn check(&self, around: &Surroundings) -> Result {
        for (what, text) in [("id", &self.id), ("asset", &self.asset)] {
            let count = text.chars().count();
            let has_to_be = "from 1 to 256 characters long";
            require(
                (1..=LONGEST_NAME).contains(&count),
                &format!("a structure's {what}"),
                has_to_be,
                count,
            )?;
        }
        self.site()?;
        require_finite("a structure's heading", self.heading)?;
        // So that it is well inside the body's sphere, and clear of its centre.
        let radius = around.galaxy.body(self.body)?.radius();
        require_within("a structure's height", self.height, -radius / 4.0, radius / 4.0)?;
        require_within("a structure's radius", self.radius, 0.0, radius)?;
        require_within("a structure's ramp", self.ramp, 0.0, radius)
    }

    /// That it makes sense, and that its id is free.
    pub(super) fn check_new(&self, around: &Surroundings) -> Result {
        self.check(around)?;
        if around.supports.ids.contains_key(&self.id) {
            return Err(error!(
                Id,
                "there is a structure {:?} already; move it, or remove it first", self.id
            ));
        }
        Ok(())
    }
}

/// Structures. Their systems need not be loaded, and none of this loads them.
impl Verbs<'_> {
    /// Places one. What has landed beneath its disk stays there, and comes up through it at lift-off.
    pub fn place(&mut self, structure: Structure) -> Result<Entity> {
        self.place_with(structure, ())
    }

    /// The same, [with a bundle](Self::spawn_with).
    pub fn place_with(&mut self, structure: Structure, bundle: impl Bundle) -> Result<Entity> {
        structure.check_new(&*Surroundings::of(self.world)?)?;
        self.world.spawn((bundle, Placed(structure)))
    }

    /// Puts one in the place of the structure with its id. What had landed on that falls.
    pub fn move_structure(&mut self, structure: Structure) -> Result {
        structure.check(&*Surroundings::of(self.world)?)?;
        let (entity, body) = self.find_structure(&structure.id)?;
        self.world.insert(entity, Placed(structure))?;
        self.world.mark_teleported(entity);
        self.weigh_all(body)
    }

    /// Removes one. What had landed on it falls at once. If the entity is only despawned, it falls a tick later.
    pub fn remove_structure(&mut self, id: &str) -> Result {
        let (entity, body) = self.find_structure(id)?;
        self.world.despawn(entity)?;
        self.weigh_all(body)
    }

    fn find_structure(&self, id: &str) -> Result<(Entity, Address)> {
        let found = Chart::of(self.world)?.structure(id).map(|(entity, own)| (entity, own.body));
        found.ok_or_else(|| error!(Missing, "there is no structure {id:?}"))
    }
}

/// The ground.
impl<'w> Chart<'w> {
    /// The structure with an id.
    pub fn structure(&self, id: &str) -> Option<(Entity, &'w Structure)> {
        let entity = *self.around.supports.ids.get(id)?;
        Some((entity, &self.world.get::<Placed>(entity)?.0))
    }

    /// Those on a body, or with `None` all of them, in order of id.
    pub fn structures(&self, body: impl Into<Option<Address>>) -> Vec<(Entity, &'w Structure)> {
        let (body, all) =
            (body.into(), self.around.supports.ids.keys().filter_map(|id| self.structure(id)));
        all.filter(|(_, own)| body.is_none_or(|body| own.body == body)).collect()
    }

    /// How far from a body's centre the highest of the terrain and the disks is, in a direction of the
    /// frame that turns with it.
    pub fn contact_radius(&self, body: Address, direction: DVec3) -> Result<f64> {
        require(
            direction.try_normalize().is_some(),
            "a direction",
            "finite and not zero",
            direction,
        )?;
        Ok(self.around.supports.radius(&*self.galaxy().body(body)?, direction.normalize()))
    }

    /// The height above its datum that none of its support is above: its relief, or its highest disk.
    pub fn contact_height(&self, body: Address) -> Result<f64> {
        Ok(self.around.supports.contact_height(&*self.galaxy().body(body)?))
    }
}
