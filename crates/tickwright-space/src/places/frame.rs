//! The tree of reference frames, and their ids.

use std::fmt;
use std::str::FromStr;

use tickwright_core::math::{self, DMat3, DQuat, DVec3};
use tickwright_core::{Adapter, Error, Result, State};

use super::{Address, Position};
use crate::error::{error, require_finite, require_within};

/// What a [`Motion`](crate::Motion) is measured against. It is stored as its id, from which it is
/// rebuilt exactly.
///
/// | Frame | Id | Axes |
/// |---|---|---|
/// | the universe | `universe` | the ecliptic's, with Z to its north |
/// | a point between the stars | `universe/at:12,-5,0`, in megametres | the same |
/// | a system, or a body | its [`Address`] | the same |
/// | a body as it turns | `…/b:2/fixed` | Z to its north pole, X to longitude 0 |
/// | a site on its terrain | `…/b:2/site:28.608389,-80.604333` | X east, Y up, -Z north |
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[state(name = "space::ReferenceFrame")]
pub struct ReferenceFrame(#[state(with = AsId)] pub(crate) Kind);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Void(Anchor),
    Body(Address),
    Fixed(Address),
    Site(Site),
}

/// A point in whole megametres, which keeps the floats of what is between the stars small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Anchor([i64; 3]);

impl Anchor {
    const MICROMETRES: i128 = 1_000_000_000_000;

    pub fn near(position: Position) -> Self {
        let clamped = |own: i128| own.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Self(position.0.map(|own| clamped(own / Self::MICROMETRES)))
    }

    pub fn position(self) -> Position {
        Position(self.0.map(|own| i128::from(own) * Self::MICROMETRES))
    }
}

/// A latitude and a longitude on a body, in millionths of a degree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    body: Address,
    latitude: i32,
    longitude: i32,
}

impl Site {
    /// At so many degrees north and east, rounded to six decimals. The longitude wraps around.
    pub fn new(body: Address, latitude: f64, longitude: f64) -> Result<Self> {
        require_within("a latitude", latitude, -90.0, 90.0)?;
        require_finite("a longitude", longitude)?;
        Ok(Self::rounded(body, latitude, longitude))
    }

    /// The one in a direction of the frame that turns with the body.
    pub fn under(body: Address, direction: DVec3) -> Self {
        let latitude = math::atan2(direction.z, math::hypot(direction.x, direction.y));
        Self::rounded(
            body,
            latitude.to_degrees(),
            math::atan2(direction.y, direction.x).to_degrees(),
        )
    }

    fn rounded(body: Address, latitude: f64, longitude: f64) -> Self {
        const HALF_TURN: i32 = 180_000_000;
        let millionths = |degrees: f64| (degrees * 1e6).round() as i32;
        let longitude = (millionths(longitude % 360.0) + HALF_TURN).rem_euclid(2 * HALF_TURN);
        Self { body, latitude: millionths(latitude), longitude: longitude - HALF_TURN }
    }

    /// The body.
    pub fn body(self) -> Address {
        self.body
    }

    /// In degrees north.
    pub fn latitude(self) -> f64 {
        f64::from(self.latitude) / 1e6
    }

    /// In degrees east, from -180 up to 180.
    pub fn longitude(self) -> f64 {
        f64::from(self.longitude) / 1e6
    }

    /// Straight up, in the frame that turns with the body.
    pub fn up(self) -> DVec3 {
        let (north, east) = (self.latitude().to_radians(), self.longitude().to_radians());
        let across = math::cos(north);
        DVec3::new(across * math::cos(east), across * math::sin(east), math::sin(north))
    }

    /// What takes its own axes to those of that frame.
    pub(crate) fn rotation(self) -> DQuat {
        let (up, longitude) = (self.up(), self.longitude().to_radians());
        let east = DVec3::new(-math::sin(longitude), math::cos(longitude), 0.0);
        DQuat::from_mat3(&DMat3::from_cols(east, up, east.cross(up)))
    }
}

impl ReferenceFrame {
    /// The root of the tree, at the centre of the galaxy.
    pub const UNIVERSE: Self = Self(Kind::Void(Anchor([0; 3])));

    /// The frame that goes with a body and does not turn. A star's is its system's.
    pub const fn of(body: Address) -> Self {
        Self(Kind::Body(body))
    }

    /// The frame that turns with a body.
    pub const fn fixed_to(body: Address) -> Self {
        Self(Kind::Fixed(body))
    }

    /// The next one up the tree.
    pub fn parent(self) -> Option<Self> {
        match self.0 {
            Kind::Void(_) => (self != Self::UNIVERSE).then_some(Self::UNIVERSE),
            Kind::Body(body) => Some(body.parent().map_or(Self::UNIVERSE, Self::of)),
            Kind::Fixed(body) => Some(Self::of(body)),
            Kind::Site(site) => Some(Self::fixed_to(site.body)),
        }
    }

    /// Its body: the nearest up the tree, whose gravity governs it. Between the stars there is none.
    pub fn body(self) -> Option<Address> {
        match self.0 {
            Kind::Void(_) => None,
            Kind::Body(body) | Kind::Fixed(body) | Kind::Site(Site { body, .. }) => Some(body),
        }
    }

    /// Its site, if it is a site's.
    pub fn site(self) -> Option<Site> {
        if let Kind::Site(site) = self.0 { Some(site) } else { None }
    }

    fn read(id: &str) -> Option<Result<Self>> {
        if let Some(at) = id.strip_prefix("universe/at:") {
            let parts: Vec<_> =
                at.splitn(3, ',').map(|own| own.parse().ok()).collect::<Option<_>>()?;
            return Some(Ok(Self(Kind::Void(Anchor(parts.try_into().ok()?)))));
        }
        if let Some((body, site)) = id.split_once("/site:") {
            let (north, east) = site.split_once(',')?;
            let site = Site::new(body.parse().ok()?, north.parse().ok()?, east.parse().ok()?);
            return Some(site.map(Self::from));
        }
        Some(Ok(match id.strip_suffix("/fixed") {
            Some(body) => Self::fixed_to(body.parse().ok()?),
            None if id == "universe" => Self::UNIVERSE,
            None => Self::of(id.parse().ok()?),
        }))
    }
}

impl From<Address> for ReferenceFrame {
    fn from(body: Address) -> Self {
        Self::of(body)
    }
}

impl From<Site> for ReferenceFrame {
    fn from(site: Site) -> Self {
        Self(Kind::Site(site))
    }
}

impl fmt::Display for ReferenceFrame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Void(Anchor([0, 0, 0])) => out.write_str("universe"),
            Kind::Void(Anchor([x, y, z])) => write!(out, "universe/at:{x},{y},{z}"),
            Kind::Body(body) => write!(out, "{body}"),
            Kind::Fixed(body) => write!(out, "{body}/fixed"),
            Kind::Site(site) => {
                write!(out, "{}/site:{:.6},{:.6}", site.body, site.latitude(), site.longitude())
            }
        }
    }
}

impl fmt::Debug for ReferenceFrame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl FromStr for ReferenceFrame {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        Self::read(id).unwrap_or_else(|| {
            Err(error!(
                Argument,
                "`{}` is not a reference frame's id: one is `universe`, or an address like `{}`, \
                 perhaps followed by `/fixed` or `/site:LATITUDE,LONGITUDE`",
                id.escape_debug(),
                Address::MOON
            ))
        })
    }
}

struct AsId;

impl Adapter for AsId {
    type Foreign = Kind;
    type Stored = String;

    fn store(kind: &Kind) -> String {
        ReferenceFrame(*kind).to_string()
    }
    fn restore(id: String) -> Result<Kind> {
        Ok(id.parse::<ReferenceFrame>()?.0)
    }
    fn same(a: &Kind, b: &Kind) -> bool {
        a == b
    }
}
