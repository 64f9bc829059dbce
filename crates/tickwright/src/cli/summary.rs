//! What a run prints at its end.

use std::io::{self, Write};

use crate::{Error, ErrorKind, Hash, Result, Simulation};

pub struct Summary<'a> {
    pub sim: &'a Simulation,
    pub hash: Hash,
    pub outcome: Option<String>,
    pub ticks_per_second: f64,
    pub threads: usize,
}

impl Summary<'_> {
    pub fn print(&self, as_json: bool) -> Result {
        let text = if as_json { self.json() } else { self.table() };
        match writeln!(io::stdout(), "{text}") {
            // A reader that has gone away did not want the rest.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(ErrorKind::Data, format_args!("cannot print the result: {cause}")))
            }
            _ => Ok(()),
        }
    }

    fn json(&self) -> String {
        let line = serde_json::json!({
            "level": self.sim.name(),
            "seed": self.sim.seed().to_string(),
            "outcome": self.outcome,
            "tick": self.sim.tick(),
            "entities": self.sim.world().entity_count(),
            "threads": self.threads,
            "ticks_per_second": (self.ticks_per_second * 10.0).round() / 10.0,
            "hash": self.hash.to_string(),
        });
        line.to_string()
    }

    fn table(&self) -> String {
        let (speed, threads) = (self.ticks_per_second, self.threads);
        let plural = if threads == 1 { "" } else { "s" };
        let rows = [
            ("level", Some(self.sim.name().to_owned())),
            ("seed", Some(self.sim.seed().to_string())),
            ("outcome", self.outcome.clone()),
            ("tick", Some(self.sim.tick().to_string())),
            ("entities", Some(self.sim.world().entity_count().to_string())),
            ("speed", Some(format!("{speed:.0} ticks per second on {threads} thread{plural}"))),
            ("hash", Some(self.hash.to_string())),
        ];
        let line =
            |(label, value): (_, Option<String>)| Some(format!("{label:<9} {}", inert(&value?)));
        rows.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Keeps a name from a file from breaking the line or steering the terminal.
fn inert(text: &str) -> String {
    let escaped =
        |c: char| if c.is_control() { c.escape_debug().collect() } else { String::from(c) };
    text.chars().map(escaped).collect()
}
