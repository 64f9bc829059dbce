//! How many threads the machine can run at once.

#[expect(clippy::disallowed_methods, reason = "threads change nothing that is sent")]
pub fn count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(crate::limits::THREADS)
}
