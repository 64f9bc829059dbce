//! Hearing the warning that the solver has failed. It recovers, so nothing else would show that.

use tracing::span::{Attributes, Id, Record};
use tracing::{Level, Metadata};

/// Runs something, and fails if that logs a warning.
pub fn forbid<T>(run: impl FnOnce() -> T) -> T {
    tracing::subscriber::with_default(Strict, run)
}

struct Strict;

impl tracing::Subscriber for Strict {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() == Level::WARN
    }

    fn event(&self, event: &tracing::Event<'_>) {
        panic!("a warning was logged: {event:?}");
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
