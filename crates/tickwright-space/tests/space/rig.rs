pub use tickwright_core::math::{self, DQuat, DVec3};
pub use tickwright_core::*;
pub use tickwright_space::*;

pub const SECOND: u64 = 64;
pub const DAY: u64 = 86_400 * SECOND;
pub const EARTH: Address = Address::EARTH;
pub const MOON: Address = Address::MOON;
pub const EARTH_GRAVITY: f64 = 3.986004418e14;

pub fn rules() -> Rules {
    Rules::new().plugin(Space::new())
}

pub fn sim() -> Simulation {
    Simulation::new("space", Space::TICK_RATE, rules()).unwrap()
}

/// A system so small that everything in it happens within seconds: a planet with air, a rough moon, a
/// pebble of a moon, and a second planet.
pub fn toy_rules() -> Rules {
    let orbit = |semi_major_axis, eccentricity, mean_anomaly| Elements {
        semi_major_axis,
        eccentricity,
        mean_anomaly,
        inclination: 4.0,
        ..Elements::default()
    };
    let mut planet = Facts::new("Ball", 4e9, 2e3);
    planet.atmosphere = Some(Atmosphere { density: 0.5, scale_height: 60.0, top: 600.0 });
    (planet.relief, planet.spin, planet.pole) = (200.0, 0.01, DVec3::new(0.2, 0.0, 1.0));
    let mut rough = Facts::new("Rough", 1e8, 600.0);
    (rough.relief, rough.spin) = (300.0, -0.02);
    let planet = planet
        .with(rough, orbit(12e3, 0.1, 0.0))
        .with(Facts::new("Pebble", 1.0, 2.0), orbit(6e3, 0.0, 90.0));
    let star = Facts::new("Lamp", 2e11, 5e3).with(planet, orbit(100e3, 0.05, 0.0));
    let star = star.with(Facts::new("Other", 1e9, 1e3), orbit(200e3, 0.2, 10.0));
    Rules::new().plugin(Space::with_catalog(
        Catalog::default().with("TOY", Position::CENTRE, star).unwrap(),
    ))
}

pub fn toy() -> Simulation {
    Simulation::new("toy", Space::TICK_RATE, toy_rules()).unwrap()
}

/// An address in that system, such as `/b:0.1`.
pub fn in_toy(body: &str) -> Address {
    format!("g:milky-way/s:TOY{body}").parse().unwrap()
}

pub trait Rig {
    fn verbs(&mut self) -> Verbs<'_>;
    fn chart(&self) -> Chart<'_>;

    fn ship(&mut self, motion: Motion) -> Entity {
        self.verbs().spawn_ship(motion, Ship::default()).unwrap()
    }

    fn history(&self) -> Vec<(u64, Happening)> {
        self.chart().log(256).unwrap().iter().map(|entry| (entry.tick, entry.happening)).collect()
    }
}

impl Rig for Simulation {
    fn verbs(&mut self) -> Verbs<'_> {
        self.world_mut().verbs()
    }

    fn chart(&self) -> Chart<'_> {
        self.world().chart().unwrap()
    }
}

/// Runs every tick, with nothing remembered of when anything need wake.
pub fn step_blindly(sim: &mut Simulation, ticks: u64) -> Result {
    (0..ticks).try_for_each(|_| {
        sim.world_mut().forget_derived();
        sim.run_ticks(1).map(drop)
    })
}

pub fn low_orbit() -> Motion {
    Motion::at(EARTH, DVec3::X * 7e6).moving(DVec3::Y * (EARTH_GRAVITY / 7e6).sqrt())
}

pub fn site(body: Address, latitude: f64, longitude: f64) -> Site {
    Site::new(body, latitude, longitude).unwrap()
}

pub fn direction(random: &mut Random) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.standard_normal())).normalize()
}

/// From one power of ten to another.
pub fn scale(random: &mut Random, least: f64, most: f64) -> f64 {
    math::pow(10.0, least + (most - least) * random.float())
}

#[track_caller]
pub fn assert_near(ours: f64, right: f64, within: f64) {
    assert!((ours - right).abs() <= within, "{ours} is not within {within} of {right}");
}

/// That a verb is refused in these words, and changes nothing.
#[track_caller]
pub fn assert_refused<T>(
    sim: &mut Simulation,
    words: &str,
    verb: impl FnOnce(&mut Verbs<'_>) -> Result<T>,
) {
    let before = sim.hash();
    let error = verb(&mut sim.verbs()).err().expect("it is refused").to_string();
    assert!(error.contains(words), "`{error}` does not say `{words}`");
    assert_eq!(sim.hash(), before);
}
