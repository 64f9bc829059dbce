//! A predicted entity is drawn where it stands on a platform, which is drawn a little late.

use tickwright_net::{Client, Conditions, Hosting, Joining, Server, Sharing, SimulatedNetwork};

use crate::*;

const TICK: f64 = 1.0 / 60.0;
const SPEED: f64 = 4.0;

#[derive(State, Clone)]
struct Pilot(Seat);
/// A platform that the game moves by writing its `Transform`.
#[derive(State, Clone)]
struct Winched;

fn winch(_: Entity, (_, place): (&Winched, &mut Transform)) {
    place.translation.x += SPEED * TICK;
}

fn fall(_: Entity, character: &mut Character) {
    character.wanted = Vec3::NEG_Y * 2.0;
}

struct Ride {
    network: SimulatedNetwork,
    server: Server,
    client: Client,
    sim: Simulation,
}

impl Ride {
    /// With a round trip of 150 ms.
    fn start(host: Simulation, send_every: u32) -> Result<Self> {
        let network = SimulatedNetwork::new("ride");
        network.set_conditions(Conditions::new().delay(0.075));
        let (client, sim) = Joining::new(host.rules()).connect(network.client())?;
        let server = Hosting::new().send_every(send_every).start(host, network.server())?;
        let mut ride = Self { network, server, client, sim };
        (0..400).try_for_each(|_| ride.frame())?;
        Ok(ride)
    }

    /// Frames do not keep step with ticks.
    fn frame(&mut self) -> Result {
        let seconds = 0.7 * TICK;
        self.network.advance(seconds);
        self.client.advance(&mut self.sim, seconds)?;
        self.server.advance(seconds).map(drop)
    }

    fn drawn(&self, entity: Entity) -> DVec3 {
        let own = self.sim.blended::<Transform>(entity).unwrap().translation;
        let parent = self.sim.world().objects::<ChildOf>(entity).next();
        own + parent.map_or(DVec3::ZERO, |(parent, _)| self.drawn(parent))
    }

    /// Sees that the platform has carried the rider, and gives the worst error from where it then stands.
    fn error_once_carried(&mut self, rider: Entity, platform: Entity) -> Result<f64> {
        let truth = self.server.simulation();
        assert!(place(truth, rider).x > 10.0);
        let offset = place(truth, rider) - place(truth, platform);
        self.worst_error(rider, platform, offset)
    }

    /// The furthest that a rider is drawn from where it is on the platform, over a second.
    fn worst_error(&mut self, rider: Entity, platform: Entity, offset: DVec3) -> Result<f64> {
        let mut worst = 0.0;
        for _ in 0..90 {
            self.frame()?;
            worst = math::max(worst, offset.distance(self.drawn(rider) - self.drawn(platform)));
        }
        Ok(worst)
    }
}

fn host() -> Result<Simulation> {
    let rules = rules().each(winch).each(fall).owned_by(|pilot: &Pilot| pilot.0).predict_owned();
    setup(rules).build("test")
}

fn deck() -> (Transform, Body, Collider) {
    (at(0.0, -0.5, 0.0), Body::kinematic(), Collider::cuboid(Vec3::new(20.0, 1.0, 20.0)))
}

#[test]
fn a_character_or_a_crate_is_drawn_where_it_stands_however_the_platform_is_moved() -> Result {
    for (is_winched, is_crate, send_every) in
        [(false, false, 1), (true, false, 1), (true, false, 3), (false, true, 1), (true, true, 1)]
    {
        let mut host = host()?;
        let platform = host.spawn(deck())?;
        if is_winched {
            host.world_mut().insert(platform, Winched)?;
        } else {
            let velocity = Velocity { linear: Vec3::X * SPEED as f32, ..Velocity::ZERO };
            host.world_mut().insert(platform, velocity)?;
        }
        let rider = if is_crate {
            host.spawn((cube(0.0, 0.5, 0.0), Pilot(Seat(0))))?
        } else {
            host.spawn((characters::walker(0.0, 0.02), Pilot(Seat(0))))?
        };
        let error = Ride::start(host, send_every)?.error_once_carried(rider, platform)?;
        assert!(error < 0.01, "{error} m: winched {is_winched}, crate {is_crate}, {send_every}");
    }
    Ok(())
}

#[test]
fn one_whose_colliders_are_on_its_children_is_drawn_where_it_stands() -> Result {
    for is_crate in [false, true] {
        let mut host = host()?;
        let platform = host.spawn((deck(), Winched))?;
        let rider = host.spawn((at(0.0, 0.02, 0.0), Pilot(Seat(0))))?;
        if is_crate {
            host.world_mut().insert(rider, Body::dynamic())?;
        } else {
            host.world_mut().insert(rider, Character::default())?;
        }
        host.spawn((at(0.0, 1.2, 0.0), Collider::ball(0.2), Pair::new(ChildOf, rider)))?;
        host.spawn((at(0.0, 0.5, 0.0), Collider::default(), Pair::new(ChildOf, rider)))?;
        let error = Ride::start(host, 1)?.error_once_carried(rider, platform)?;
        assert!(error < 0.01, "{error} m: crate {is_crate}");
    }
    Ok(())
}

#[test]
fn a_child_is_drawn_where_it_stands() -> Result {
    let mut host = host()?;
    let platform = host.spawn((deck(), Winched))?;
    let rider = host.spawn((at(1.0, 0.5, 0.0), Pilot(Seat(0)), Pair::new(ChildOf, platform)))?;
    let error = Ride::start(host, 1)?.worst_error(rider, platform, DVec3::new(1.0, 0.5, 0.0))?;
    assert!(error < 0.01, "{error} m");
    Ok(())
}

#[test]
fn a_character_that_drops_onto_a_platform_is_drawn_with_no_jump() -> Result {
    let mut host = host()?;
    let platform = host.spawn((deck(), Winched))?;
    let rider = host.spawn((characters::walker(26.0, 13.0), Pilot(Seat(0))))?;
    let mut ride = Ride::start(host, 1)?;
    for _ in 0..250 {
        let before = ride.drawn(rider);
        ride.frame()?;
        assert!(ride.drawn(rider).distance(before) < 0.15);
    }
    let truth = ride.server.simulation();
    let offset = place(truth, rider) - place(truth, platform);
    assert!(offset.y > 0.0 && ride.worst_error(rider, platform, offset)? < 0.01);
    Ok(())
}
