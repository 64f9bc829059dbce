//! Campaigns: entities and resources go on to the next level, and the levels that were left are kept.
//!
//! All of a campaign is state of the level that is being played, so whatever stores or sends a world
//! has the campaign too. Going on reads that world and writes the next, between ticks. The next level's
//! first boundary already has its arrivals, so a replay or a client needs to know nothing of this.
//!
//! | File | Job |
//! |---|---|
//! | this one | The plugin, and the plan that it leaves with the rules |
//! | `travel.rs` | The steps of going on |
//! | `party.rs` | Who travels, and whose places they take |
//! | `left_level.rs` | A level that has been left |
//! | `level_paths.rs` | The paths by which levels name each other |
//! | `handles.rs` | The numbers that entities have in each level |
//! | `transfer.rs` | Copying values from the one world to the other |
//! | `arrival.rs` | Placing the travellers, and telling the game of them |

mod arrival;
mod handles;
mod left_level;
mod level_paths;
mod party;
mod transfer;
mod travel;

pub use arrival::Arrival;

use self::handles::Handle;
use self::left_level::LeftLevel;
use self::party::WithheldId;
use self::travel::Progress;
use crate::registry::{AsComponent, AsResource, AsVector, Kind};
use crate::rules::{AsClass, Leaving};
use crate::store::ColumnId;
use crate::world::Rulebook;
use crate::{Class, Entity, Plugin, Result, Rules, State, World};

/// The plugin that takes chosen entities and resources on to the next level, and keeps each level
/// that is left, so that it is found again as it was.
///
/// The rules leave a level with [`World::go_to`], and [`Simulation::travel_to`](crate::Simulation::travel_to)
/// makes the next. A `Game` does that by itself.
///
/// ```
/// # use tickwright_core::*;
/// #[derive(State, Clone)]
/// struct Hero;
/// #[derive(State, Clone)]
/// struct Gold(u32);
///
/// let campaign = Campaign::new().entities_with::<Hero>().resource::<Gold>();
/// let rules = Rules::new().resource(Gold(0)).plugin(campaign);
/// let level = |name| Simulation::new(name, TickRate::hz(60), rules.clone());
///
/// let mut town = level("town")?;
/// town.spawn((Id::new("ada"), Hero))?;
/// town.world_mut().insert_resource(Gold(12))?;
/// town.world_mut().go_to(Exit::to("crypt"))?;
///
/// let crypt = town.travel_to(level("crypt")?)?;
/// assert!(crypt.world().find("ada").is_some());
/// assert_eq!(crypt.world().resource::<Gold>()?.0, 12);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Campaign {
    /// Each registers a type, and adds to the plan.
    choices: Vec<fn(Rules) -> Rules>,
    hooks: Vec<Hook>,
    is_one_way: bool,
}

type Hook = fn(&mut World, &Arrival) -> Result;

/// What the rules' campaigns have chosen, as their plugin data.
#[derive(Clone, Default)]
struct Plan {
    /// Whatever is in one of these columns travels.
    chosen: Vec<ColumnId>,
    /// Each gives the entities that go with one that travels.
    links: Vec<fn(&World, Entity) -> Vec<Entity>>,
    /// Resources and vectors.
    carried: Vec<ColumnId>,
    level_bound: Vec<ColumnId>,
    hooks: Vec<Hook>,
    is_one_way: bool,
}

impl Campaign {
    /// A campaign in which only the players' seats travel.
    pub fn new() -> Self {
        Self::default()
    }

    /// The entities that have this component travel, with their descendants in every hierarchy.
    pub fn entities_with<T: State>(self) -> Self {
        self.choose(|rules| list::<AsComponent<T>>(rules, |plan| &mut plan.chosen))
    }

    /// The members of this class travel, with their descendants in every hierarchy.
    pub fn class<C: Class>(self) -> Self {
        self.choose(|rules| list::<AsClass<C>>(rules.class::<C>(), |plan| &mut plan.chosen))
    }

    /// Whatever has a pair of this relation with a traveller, either way round, travels too.
    pub fn related_by<R: State>(self) -> Self {
        fn related<R: State>(world: &World, entity: Entity) -> Vec<Entity> {
            let pairs = world.objects::<R>(entity).chain(world.subjects::<R>(entity));
            pairs.map(|(other, _)| other).collect()
        }
        self.choose(|rules| {
            rules.relation::<R>().with_plugin_data(|plan: &mut Plan| plan.links.push(related::<R>))
        })
    }

    /// The entities that this component of a traveller names, such as an inventory's, travel too.
    pub fn named_in<T: State>(self) -> Self {
        fn named<T: State>(world: &World, entity: Entity) -> Vec<Entity> {
            let mut named = Vec::new();
            if let Some(mut component) = world.get::<T>(entity).cloned() {
                component.visit_entities(|other| named.push(*other));
            }
            named
        }
        self.choose(|rules| {
            rules.component::<T>().with_plugin_data(|plan: &mut Plan| plan.links.push(named::<T>))
        })
    }

    /// This resource travels, and replaces the next level's own.
    pub fn resource<T: State>(self) -> Self {
        self.choose(|rules| list::<AsResource<T>>(rules, |plan| &mut plan.carried))
    }

    /// This [`PagedVec`](crate::PagedVec) travels, and replaces the next level's own.
    pub fn paged_vec<T: State>(self) -> Self {
        self.choose(|rules| list::<AsVector<T>>(rules, |plan| &mut plan.carried))
    }

    /// Adds a hook that changes a level once the travellers are in it, before its next tick. Its error
    /// is that of going on.
    pub fn on_arrival(mut self, hook: fn(&mut World, &Arrival) -> Result) -> Self {
        self.hooks.push(hook);
        self
    }

    /// Keeps no level: every exit is [for good](crate::Exit::for_good).
    pub fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    fn choose(mut self, choice: fn(Rules) -> Rules) -> Self {
        self.choices.push(choice);
        self
    }
}

impl Plugin for Campaign {
    fn add_to(self, rules: Rules) -> Rules {
        let rules = rules
            .resource(Leaving::default())
            .resource(Progress::default())
            .paged_vec::<LeftLevel>()
            .paged_vec::<Handle>()
            .level_bound::<WithheldId>()
            .with_plugin_data(|plan: &mut Plan| {
                plan.hooks.extend(self.hooks);
                plan.is_one_way |= self.is_one_way;
            });
        self.choices.into_iter().fold(rules, |rules, choice| choice(rules))
    }
}

/// Campaigns.
impl Rules {
    /// Says that a component means something only in its level, as a path through it does. A
    /// [`Campaign`]'s travellers arrive without it.
    pub fn level_bound<T: State>(self) -> Self {
        list::<AsComponent<T>>(self, |plan| &mut plan.level_bound)
    }

    /// For a plugin: puts right its part of a [`Campaign`]'s travellers, before the game's
    /// [`on_arrival`](Campaign::on_arrival) hooks run.
    pub fn settle_travellers(self, hook: fn(&mut World, &Arrival) -> Result) -> Self {
        self.with_plugin_data(|plan: &mut Plan| plan.hooks.insert(0, hook))
    }
}

/// Registers a kind, and adds its column to one of the plan's lists.
fn list<K: Kind>(rules: Rules, list: fn(&mut Plan) -> &mut Vec<ColumnId>) -> Rules {
    let rules = rules.with(Rulebook::register::<K>);
    let column = rules.0.find::<K>();
    rules.with_plugin_data(|plan: &mut Plan| list(plan).extend(column))
}
