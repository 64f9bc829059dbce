//! What a game's rules say of who sees what, and of what is predicted.
//!
//! A game calls the methods of [`Sharing`] as it builds its rules. Each adds to a [`Policy`] that
//! travels with those rules, so a server and its clients read the same one. Nothing here sends
//! anything: `replication/` and the client act on the policy.
//!
//! | File | Job |
//! |---|---|
//! | this one | The traits that a game sees |
//! | `policy.rs` | What those methods record, and the questions that it answers |
//! | `ownership.rs` | Asking a world what each player owns |
//! | `region.rs` | What is near enough to a client's players to be predicted |
//! | `lag_compensation.rs` | The recent past, kept in the world, for testing a shot against what its player saw |
//! | `secrets.rs` | Random numbers that no client can foresee |

mod lag_compensation;
mod ownership;
mod policy;
mod region;
mod secrets;

pub(crate) use lag_compensation::Lag;
pub use lag_compensation::{Lags, Moment, Trail};
pub use ownership::Ownership;
pub(crate) use policy::Policy;
pub(crate) use region::Region;
pub use secrets::Secrets;
use tickwright_core::math::DVec3;
use tickwright_core::{Blend, Entity, Event, Result, Rules, Seat, State, World};

/// Methods of [`Rules`] that say how a game is shared in state sync. With none of them every client
/// is sent everything, and predicts nothing. Alone they change nothing, but for the last two, and
/// that the first two register their component.
/// Rules that hide anything also keep the world's [`Random`](tickwright_core::Random) from clients.
///
/// ```
/// # use tickwright_core::{*, math::Vec3};
/// # use tickwright_net::Sharing;
/// # #[derive(State, Clone)] struct Pilot(Seat);
/// # #[derive(State, Clone)] struct Position(Vec3);
/// # #[derive(State, Clone)] struct Cargo(u32);
/// # let rules = Rules::new().component::<Cargo>();
/// let rules = rules
///     .owned_by(|pilot: &Pilot| pilot.0)
///     .placed_by(|position: &Position| position.0.as_dvec3())
///     .visible_within(500.0)
///     .owner_only::<Cargo>()
///     .predict_owned();
/// ```
pub trait Sharing: sealed::Sealed {
    /// Says whose an entity is, by a component. An owner always sees it, and sees from where it is.
    /// [`Ownership`] answers by it, alone too.
    fn owned_by<T: State>(self, owner: fn(&T) -> Seat) -> Rules;

    /// Says where in the world an entity is, by a component, for those that have no `Transform`.
    fn placed_by<T: State>(self, place: fn(&T) -> DVec3) -> Rules;

    /// Hides each entity that has a place, and is further than this from all that a player owns. One
    /// that is in view stays so for a tenth further, so that it does not flicker at the edge.
    ///
    /// A child goes by its [place in the world](World::world_transform). It is also seen with its
    /// parent, unless it is further from that than this distance.
    fn visible_within(self, distance: f64) -> Rules;

    /// Says how far each owned entity sees, up to that distance. At 0 it sees nothing.
    fn sight(self, distance: fn(&World, Entity) -> f64) -> Rules;

    /// Hides each entity that a seat does not own and that this turns down, wherever it is, and
    /// its descendants with it. It is also asked as an entity is despawned, in the middle of a tick.
    /// Without [`visible_within`](Self::visible_within) it is asked about the whole world, for each client.
    fn visible_if(self, is_visible: fn(&World, Seat, Entity) -> bool) -> Rules;

    /// Keeps a component, a relation, a resource, a grid, a paged vector, an event or join data from
    /// every client. A resource there has the value that it starts with.
    fn server_only<T: State>(self) -> Rules;

    /// Sends a component or a relation only to its entity's owner, and an event only to the owner of
    /// its sender or its target.
    fn owner_only<T: State>(self) -> Rules;

    /// Sends an event only to the seats that this passes. No event goes to a player who cannot see
    /// its sender, its target, or an entity in it, or could not as that was despawned.
    fn audience<E: State>(self, hears: fn(&World, Seat, &Event<E>) -> bool) -> Rules;

    /// Says what goes first when a client's bandwidth is short: an entity of importance 4 is sent
    /// four times as often as one of 1, which is the default. What a player owns is of 16,
    /// and what they predict never waits.
    fn importance(self, importance: fn(&World, Seat, Entity) -> f64) -> Rules;

    /// Lets each float in a type be so far from the server's on a client, wherever the type is in the
    /// state. `#[state(precision = …)]` does the same for one field, and counts before this.
    ///
    /// Such a float is sent only when it strays that far from where the client expects it to be, so what
    /// moves smoothly costs next to nothing. It is exact once it has come to rest, and in an entity that
    /// the client predicts. The server's own state is never rounded, and nor are events.
    ///
    /// ```
    /// # use tickwright_core::{*, math::Vec3};
    /// # use tickwright_net::Sharing;
    /// #[derive(State, Clone)]
    /// struct Wind(Vec3);
    ///
    /// #[derive(State, Clone)]
    /// struct Engine {
    ///     #[state(precision = 0.5)]
    ///     heat: f32,
    ///     fuel: f32,
    /// }
    ///
    /// let rules = Rules::new().resource(Wind(Vec3::X)).component::<Engine>().precision::<Wind>(0.1);
    /// ```
    fn precision<T: State>(self, precision: f64) -> Rules;

    /// States the [precision](Self::precision) of every `Transform`: of each coordinate of its place, and
    /// of each of the four numbers of its rotation, where 0.001 is about a fifth of a degree. A rotation
    /// stays of unit length, and the scale stays exact.
    fn transform_precision(self, translation: f64, rotation: f64) -> Rules;

    /// Saves 8 bytes on each spawn and each event, for rules that have many and predict nothing. On a
    /// client each still has an [`Origin`](tickwright_core::Origin) of its own, but not the server's.
    fn without_origins(self) -> Rules;

    /// Has a client predict what its player owns.
    fn predict_owned(self) -> Rules;

    /// Has a client predict the entities that this passes, as well.
    ///
    /// A client asks it about every entity that it has, for each update. In a large world prefer
    /// [`predict_owned`](Self::predict_owned), which looks only at entities that have an owner.
    fn predict_if(self, is_predicted: fn(&World, Seat, Entity) -> bool) -> Rules;

    /// Gives predicted ticks a region: they [simulate](World::is_simulated) what is within this distance
    /// of something that the client's players own, and what has no place at all.
    ///
    /// In input sync nothing else is then predicted. The rest of the world moves only with the server's
    /// ticks, and is shown a little late. In state sync the region is simulated for the sake of what is
    /// predicted, and is still shown as the server sends it.
    fn predict_within(self, distance: f64) -> Rules;

    /// Says which platform carries a predicted entity, so that it is drawn where it stands on that.
    /// Both need a `Transform`. It is for a game's own riding: physics and `ChildOf` need no word.
    fn carried_by(self, platform: fn(&World, Entity) -> Option<Entity>) -> Rules;

    /// Sends the state in a form of the game's own. Nothing is then predicted.
    fn codec(self, codec: impl Codec + 'static) -> Rules;

    /// Adds the resource [`Secrets`].
    fn secrets(self) -> Rules;

    /// Adds the resource [`Lags`], and keeps so many seconds of `T` in each [`Trail<T>`]. A
    /// trail of `Transform` has places in the world, for a child too.
    fn compensate_lag<T: State + Blend>(self, seconds: f64) -> Rules;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for tickwright_core::Rules {}
}

/// A game's own form of the state. Its bytes still go as a difference from the last that a client
/// has acknowledged, so it need not try to leave out what has not changed.
pub trait Codec: Send + Sync {
    /// The state for one client, which has these seats and may see these entities, in order.
    /// Keeping components and pairs from it is up to this.
    fn encode(&self, world: &World, seats: &[Seat], visible: &[Entity]) -> Result<Vec<u8>>;

    /// Brings the client's world to the state after so many ticks. The bytes may be anything.
    fn decode(&self, tick: u64, bytes: &[u8], world: &mut World) -> Result;
}
