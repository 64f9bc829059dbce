//! The one error type: what happened, and where.

use std::fmt;

use crate::entity::Entity;

/// The result of anything that can fail. `Result` alone is `Result<(), Error>`.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// What went wrong, with the tick, system and entity where there are any.
///
/// A game makes its own from text: `Err("no ammunition".into())`.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    tick: Option<u64>,
    system: Option<String>,
    entity: Option<Entity>,
    /// The simulation's name, which is how its entities read.
    simulation: Option<String>,
    path: Vec<String>,
    causes: Vec<Error>,
}

/// The sort of an [`Error`], for code that handles some and not others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument makes no sense.
    Argument,
    /// The rules contradict themselves.
    Rules,
    /// A type was used that the rules do not mention.
    Unregistered,
    /// An entity, component, resource or row is not there.
    Missing,
    /// A name is not one that the rules know.
    UnknownName,
    /// An id is taken, or was.
    Id,
    /// A second parent, or a cycle.
    Hierarchy,
    /// A value or bytes do not fit their type.
    Data,
    /// Data is from a later version than the code that reads it.
    Version,
    /// A replay does not give the hashes that it holds.
    Desync,
    /// A file could not be read or written.
    Io,
    /// A connection was refused or lost, or its peer broke the protocol.
    Network,
    /// A stated limit was reached.
    Limit,
    /// A tick is out of history's reach.
    OutOfReach,
    /// Event handlers or subscribers failed, though the tick completed. See [`Error::causes`].
    Handlers,
    /// The game's code panicked.
    Panic,
    /// The simulation does not step, because a tick failed.
    Halted,
    /// The game's own.
    Game,
}

impl Error {
    /// An error of this kind. The message should say what happened and what to do about it.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            tick: None,
            system: None,
            entity: None,
            simulation: None,
            path: Vec::new(),
            causes: Vec::new(),
        }))
    }

    /// An error for a `name` that is none of the `known` names of a `noun`, such as "class".
    /// It offers the nearest.
    #[cold]
    pub fn unknown_name<S: AsRef<str>>(
        noun: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        const MOST_OFFERED: usize = 5;
        // Distances are quadratic in length, and a name this long is near to nothing.
        let name: String = name.chars().take(80).collect();
        let lower = name.to_lowercase();
        let mut near: Vec<_> = (known.into_iter())
            .map(|known| known.as_ref().to_owned())
            .map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known))
            .collect();
        near.sort();
        let list = near.iter().take(MOST_OFFERED).map(|(_, known)| format!("`{known}`"));
        let list = list.collect::<Vec<_>>().join(", ");
        let advice = match near.first() {
            None => "there are none".to_owned(),
            Some((distance, best)) if *distance <= name.chars().count().div_ceil(3) => {
                format!("did you mean `{best}`?")
            }
            Some(_) if near.len() <= MOST_OFFERED => format!("expected one of {list}"),
            Some(_) => format!("the nearest are {list}"),
        };
        let name = name.escape_debug();
        Self::new(ErrorKind::UnknownName, format_args!("unknown {noun} `{name}`; {advice}"))
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What happened, without where.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The tick that was running.
    pub fn tick(&self) -> Option<u64> {
        self.0.tick
    }

    /// The system, behaviour or phase that was running.
    pub fn system(&self) -> Option<&str> {
        self.0.system.as_deref()
    }

    /// The entity that was being worked on.
    pub fn entity(&self) -> Option<Entity> {
        self.0.entity
    }

    /// The keys and indexes that lead to the faulty part of a [`Value`](crate::Value).
    pub fn path(&self) -> &[String] {
        &self.0.path
    }

    /// The errors that this one gathers.
    pub fn causes(&self) -> &[Error] {
        &self.0.causes
    }

    /// Names the entity, unless something nearer to the fault already has.
    pub(crate) fn on(mut self, entity: impl Into<Option<Entity>>) -> Self {
        self.0.entity = self.0.entity.or(entity.into());
        self
    }

    /// Names the system, unless something nearer to the fault already has.
    pub(crate) fn by(mut self, system: &str) -> Self {
        self.0.system.get_or_insert_with(|| system.to_owned());
        self
    }

    pub(crate) fn during(mut self, simulation: &str, tick: impl Into<Option<u64>>) -> Self {
        self.0.simulation = Some(simulation.to_owned());
        self.0.tick = self.0.tick.or(tick.into());
        self
    }

    /// Puts one more step in front of the path.
    pub(crate) fn under(mut self, key: impl fmt::Display) -> Self {
        self.0.path.insert(0, key.to_string());
        self
    }

    pub(crate) fn caused_by(mut self, causes: Vec<Error>) -> Self {
        self.0.causes = causes;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, tick, system, entity, simulation, path, causes, .. } = &*self.0;
        let simulation = simulation.as_deref().unwrap_or("entity");
        let place = [
            tick.map(|tick| format!("tick {tick}")),
            system.as_ref().map(|system| format!("`{system}`")),
            entity.map(|entity| format!("{simulation}-{}", entity.number())),
            (!path.is_empty()).then(|| format!("`{}`", path.join(".").escape_debug())),
        ];
        let place: Vec<_> = place.into_iter().flatten().collect();
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(message)?;
        causes.iter().try_for_each(|cause| write!(f, "\n  {cause}"))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error read well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::new(ErrorKind::Game, message)
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::new(ErrorKind::Game, message)
    }
}

/// What a system, hook or handler may return: nothing, or a [`Result`].
pub trait Outcome: sealed::Sealed + 'static {
    #[doc(hidden)]
    fn into_result(self) -> Result;
    /// For a result that came from outcomes of this type.
    #[doc(hidden)]
    fn from_result(result: Result) -> Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for () {}
    impl Sealed for super::Result {}
}

impl Outcome for () {
    #[inline]
    fn into_result(self) -> Result {
        Ok(())
    }
    fn from_result(_: Result) {}
}

impl Outcome for Result {
    #[inline]
    fn into_result(self) -> Result {
        self
    }
    fn from_result(result: Result) -> Self {
        result
    }
}

/// An [`Error`] of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;
