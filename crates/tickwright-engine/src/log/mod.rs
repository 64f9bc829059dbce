//! The log: one for the process, by category and level.
//!
//! It is built on `tracing`, whose macros write to it too, with their target as the category. In a
//! program that has a subscriber of its own everything goes to that, and the settings here do nothing.
//!
//! ```
//! use tickwright_engine::log::{self, Level, Logger};
//!
//! let logger = Logger::new("pathfinding");
//! log::set_level(Level::Debug);
//! let _timed = logger.span(Level::Debug, "a search");
//! logger.log(Level::Warn, format_args!("no way to {:?}", [3, 4]));
//! ```

mod background;

use std::fmt::{self, Display, Write as _};
use std::io::Write as _;
use std::str::FromStr;
use std::sync::{Arc, Once, PoisonError, RwLock};

use tickwright_core::{Error, Result};
use tracing::field::Field;
use tracing::subscriber::Interest;
use tracing::{Metadata, span};

pub use self::background::{Background, in_background};

/// How much is logged. Each level has those after it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    None,
}

impl Level {
    /// Every level, in order.
    pub const ALL: [Self; 6] =
        [Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::None];

    fn name(self) -> &'static str {
        ["trace", "debug", "info", "warn", "error", "none"][self as usize]
    }

    fn of(metadata: &Metadata<'_>) -> Self {
        match *metadata.level() {
            tracing::Level::TRACE => Self::Trace,
            tracing::Level::DEBUG => Self::Debug,
            tracing::Level::INFO => Self::Info,
            tracing::Level::WARN => Self::Warn,
            tracing::Level::ERROR => Self::Error,
        }
    }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Level {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let level = Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(name));
        level.ok_or_else(|| Error::unknown_name("log level", name, Self::ALL.map(Self::name)))
    }
}

/// One entry. It prints as a line with the time of day in UTC, the level and the category.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The time since 1970.
    pub time: std::time::Duration,
    /// Its level.
    pub level: Level,
    /// Its category.
    pub category: String,
    /// What it says.
    pub message: String,
}

impl Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { time, level, category, message } = self;
        let (seconds, milliseconds) = (time.as_secs(), time.subsec_millis());
        let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        write!(f, "{hour:02}:{minute:02}:{second:02}.{milliseconds:03} {level:5} ")?;
        // Text may be a player's. It must not pass for another entry, or move the cursor.
        category.chars().chain(": ".chars()).chain(message.chars()).try_for_each(
            |each| match each {
                '\n' => f.write_str("\n    "),
                _ if each.is_control() => write!(f, "{}", each.escape_debug()),
                _ => f.write_char(each),
            },
        )
    }
}

/// A back end that writes each entry to standard error. It is the one to begin with.
pub fn console(record: &Record) {
    _ = writeln!(std::io::stderr(), "{record}");
}

/// A back end that does nothing.
pub fn null(_: &Record) {}

type Backend = Arc<dyn Fn(&Record) + Send + Sync>;

static LEVEL: RwLock<Level> = RwLock::new(Level::Debug);
static BACKEND: RwLock<Option<Backend>> = RwLock::new(None);

/// Sets the level, for the loggers that there are already too.
pub fn set_level(level: Level) {
    install();
    *LEVEL.write().unwrap_or_else(PoisonError::into_inner) = level;
}

/// The level.
pub fn level() -> Level {
    *LEVEL.read().unwrap_or_else(PoisonError::into_inner)
}

/// The level that the environment variable `TICKWRIGHT_LOG` names, if it is set.
#[expect(clippy::disallowed_methods, reason = "it changes only what is logged")]
pub fn level_from_environment() -> Result<Option<Level>> {
    const VARIABLE: &str = "TICKWRIGHT_LOG";
    let name = std::env::var_os(VARIABLE).unwrap_or_default();
    let name = name.to_string_lossy();
    if name.trim().is_empty() {
        return Ok(None);
    }
    let in_variable = |error: Error| Error::new(error.kind(), format_args!("{VARIABLE}: {error}"));
    name.trim().parse().map(Some).map_err(in_variable)
}

/// Sets where entries go: [`console`], [`null`], or a function of the game's own.
pub fn set_backend(backend: impl Fn(&Record) + Send + Sync + 'static) {
    install();
    *BACKEND.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(backend));
}

fn backend() -> Backend {
    let own = BACKEND.read().unwrap_or_else(PoisonError::into_inner).clone();
    own.unwrap_or_else(|| Arc::new(console))
}

fn install() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| _ = tracing::subscriber::set_global_default(Scribe));
}

/// Writes to the log under one category. It needs no engine.
#[derive(Clone, Debug)]
pub struct Logger(Arc<str>);

impl Logger {
    /// A logger for this category.
    pub fn new(category: &str) -> Self {
        install();
        Self(category.into())
    }

    /// Its category.
    pub fn category(&self) -> &str {
        &self.0
    }

    /// Adds an entry.
    pub fn log(&self, level: Level, message: impl Display) {
        let category = &*self.0;
        match level {
            Level::Trace => tracing::trace!(category, "{message}"),
            Level::Debug => tracing::debug!(category, "{message}"),
            Level::Info => tracing::info!(category, "{message}"),
            Level::Warn => tracing::warn!(category, "{message}"),
            Level::Error => tracing::error!(category, "{message}"),
            Level::None => {}
        }
    }

    /// Starts timing something. When the span is dropped, it logs how long that took.
    pub fn span(&self, level: Level, name: impl Display) -> Span {
        Span { logger: self.clone(), level, name: name.to_string(), start: Instant::now() }
    }
}

#[allow(clippy::disallowed_types, reason = "a span is timed for the log alone")]
type Instant = web_time::Instant;

/// See [`Logger::span`].
#[must_use = "it ends when it is dropped"]
pub struct Span {
    logger: Logger,
    level: Level,
    name: String,
    start: Instant,
}

impl Drop for Span {
    fn drop(&mut self) {
        self.logger
            .log(self.level, format_args!("{} took {:.1?}", self.name, self.start.elapsed()));
    }
}

/// Turns `tracing`'s events into records.
struct Scribe;

/// The library that logs each bad packet that a stranger sends a hub.
const SILENCED: &str = "stun_types";
/// The libraries that would drown a game's own entries. Only their warnings and errors are logged.
const TALKATIVE: [&str; 8] =
    ["calloop", "hyper", "is::", "quinn", "rustls", "tokio", "winit", "wtransport"];

impl tracing::Subscriber for Scribe {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        let is_talkative = TALKATIVE.iter().any(|name| metadata.target().starts_with(name));
        let is_silenced = metadata.target().starts_with(SILENCED);
        match metadata.is_span()
            || is_silenced
            || (is_talkative && Level::of(metadata) < Level::Warn)
        {
            true => Interest::never(),
            false => Interest::sometimes(),
        }
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        Level::of(metadata) >= level()
    }

    fn event(&self, event: &tracing::Event<'_>) {
        #[allow(clippy::disallowed_types, reason = "the time is for the log alone")]
        let time = web_time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let target = event.metadata().target();
        // The engine's own go by their crate.
        let own = target.strip_prefix("tickwright_").and_then(|path| path.split("::").next());
        let (level, category) = (Level::of(event.metadata()), own.unwrap_or(target).to_owned());
        let mut record = Record { time, level, category, message: String::new() };
        event.record(&mut Fields(&mut record));
        let backend = BACKEND.read().unwrap_or_else(PoisonError::into_inner).clone();
        backend.as_deref().unwrap_or(&console)(&record);
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

struct Fields<'a>(&'a mut Record);

impl tracing::field::Visit for Fields<'_> {
    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "category" => self.0.category = value.into(),
            _ => self.record_debug(field, &value),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        _ = match field.name() {
            "message" => write!(self.0.message, "{value:?}"),
            name => write!(self.0.message, " {name}={value:?}"),
        };
    }
}
