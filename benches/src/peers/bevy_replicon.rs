//! bevy_replicon as a server, with no backend.
//!
//! It leaves it to the game to say who sees what. That is done here with a grid, and it is told only of
//! the changes, which its documentation gives as the way for visibility by distance. Its work for a
//! tick is a visit to every client for each component of each entity, so a body is one component.

// The derives name `bevy_ecs`, which has to be Bevy's own and not the newer one.
use bevy::ecs as bevy_ecs;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::backend::channels::{ClientChannel, ServerChannel};
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

use crate::harness::Figure;
use crate::workload::realm::{self, BODIES, CLIENTS, HYSTERESIS, SIDE, SIGHT, TICKS};
use crate::workload::{Checksum, Vector};

const CELL_WIDTH: f64 = SIGHT * HYSTERESIS;
const CELLS_ACROSS: usize = (SIDE as f64 / CELL_WIDTH) as usize + 1;

#[derive(Component, Serialize, Deserialize)]
struct Body {
    position: Vector,
    velocity: Vector,
}

/// On a client's entity.
#[derive(Component)]
struct View {
    eye: Entity,
    /// In order.
    seen: Vec<Entity>,
}

#[derive(Resource)]
struct Sight {
    bit: FilterBit,
    cells: Vec<Vec<(Entity, Vector)>>,
}

fn cell_of(position: &Vector) -> [usize; 2] {
    [position[0], position[1]].map(|place| (f64::from(place) / CELL_WIDTH) as usize)
}

fn distance_squared(from: &Vector, to: &Vector) -> f64 {
    from.iter().zip(to).map(|(from, to)| (f64::from(*from) - f64::from(*to)).powi(2)).sum()
}

impl Sight {
    /// What is seen from a place by a client that last saw `before`, in order.
    fn seen_from(&self, eye: &Vector, before: &[Entity]) -> Vec<Entity> {
        let around = |cell: usize| cell.saturating_sub(1)..(cell + 2).min(CELLS_ACROSS);
        let [columns, rows] = cell_of(eye).map(around);
        let mut seen = Vec::with_capacity(before.len() + 8);
        for row in rows {
            let cells = &self.cells[row * CELLS_ACROSS..][columns.clone()];
            for (entity, position) in cells.iter().flatten() {
                let squared = distance_squared(eye, position);
                let stays =
                    || squared <= CELL_WIDTH.powi(2) && before.binary_search(entity).is_ok();
                if squared <= SIGHT.powi(2) || stays() {
                    seen.push(*entity);
                }
            }
        }
        seen.sort_unstable();
        seen
    }
}

fn step(bodies: Query<&mut Body>) {
    for body in bodies {
        let Body { position, velocity } = body.into_inner();
        realm::step(position, velocity);
    }
}

fn look(
    mut sight: ResMut<Sight>,
    bodies: Query<(Entity, &Body)>,
    clients: Query<(&mut View, &mut ClientVisibility)>,
) {
    sight.cells.iter_mut().for_each(Vec::clear);
    for (entity, body) in bodies {
        let [column, row] = cell_of(&body.position);
        sight.cells[row * CELLS_ACROSS + column].push((entity, body.position));
    }
    for (mut view, mut visibility) in clients {
        let (_, eye) = bodies.get(view.eye).expect("an eye is a body");
        let seen = sight.seen_from(&eye.position, &view.seen);
        for gone in view.seen.iter().filter(|entity| seen.binary_search(entity).is_err()) {
            visibility.set(*gone, sight.bit, false);
        }
        for new in seen.iter().filter(|entity| view.seen.binary_search(entity).is_err()) {
            visibility.set(*new, sight.bit, true);
        }
        view.seen = seen;
    }
}

/// A running server, whose clients have been sent what they see at the start.
fn start() -> App {
    let plugins = RepliconPlugins
        .set(ServerPlugin::new(PostUpdate))
        .set(RepliconSharedPlugin { auth_method: AuthMethod::None });
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, plugins)).replicate::<Body>();
    app.add_systems(Update, look).finish();

    let world = app.world_mut();
    let bit = world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    });
    world.insert_resource(Sight { bit, cells: vec![Vec::new(); CELLS_ACROSS * CELLS_ACROSS] });
    world.resource_mut::<NextState<ServerState>>().set(ServerState::Running);

    let bodies = (0..BODIES).map(realm::body);
    let bodies = bodies.map(|(position, velocity)| (Replicated, Body { position, velocity }));
    let bodies: Vec<_> = world.spawn_batch(bodies).collect();
    for eye in &bodies[..CLIENTS] {
        let view = View { eye: *eye, seen: Vec::new() };
        // Everything is visible until it is hidden.
        let mut visibility = ClientVisibility::default();
        bodies.iter().for_each(|body| visibility.set(*body, bit, false));
        world.spawn((ConnectedClient { max_size: 1200 }, view, visibility));
    }
    app.update();
    acknowledge(&mut app);
    app.add_systems(Update, step.before(look));
    app
}

/// Answers as the clients would, and gives the bytes that they were sent.
fn acknowledge(app: &mut App) -> usize {
    let mut messages = app.world_mut().resource_mut::<ServerMessages>();
    let sent: Vec<_> = messages.drain_sent().collect();
    for (client, channel, message) in &sent {
        if *channel == ServerChannel::Mutations as usize {
            // A byte of flags comes before the message's index.
            messages.insert_received(*client, ClientChannel::MutationAcks, message.slice(1..3));
        }
    }
    sent.iter().map(|(.., message)| message.len()).sum()
}

/// Outcome: `add_body` of all that each client sees in the end.
pub fn server() -> Figure {
    let mut app = start();
    let mut times = Vec::new();
    let mut sent_bytes = 0;
    for _ in 0..TICKS {
        let start = ProcessTime::now();
        app.update();
        times.push(start.elapsed());
        sent_bytes = acknowledge(&mut app);
    }

    let world = app.world_mut();
    let mut checksum = Checksum::default();
    let mut seen_count = 0;
    for view in world.query::<&View>().iter(world) {
        seen_count += view.seen.len();
        for entity in &view.seen {
            let body = world.get::<Body>(*entity).expect("what is seen is a body");
            checksum.add_body(&body.position, &body.velocity);
        }
    }
    let bytes_each = sent_bytes / seen_count;
    assert!((24..36).contains(&bytes_each), "it sent {bytes_each} bytes for each body in view");
    Figure { name: "bevy_replicon", value: realm::median(times), outcome: checksum.finish() }
}
