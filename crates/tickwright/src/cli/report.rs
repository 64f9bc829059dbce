//! Printing a result, for a person or as one line of JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::net::Secrets;
use crate::{
    Desync, Diff, Difference, Error, ErrorKind, Random, Result, Snapshot, State, Subject, Value,
    json,
};

/// How a command went that had nothing wrong with its input.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It did what was asked.
    Success,
    /// It found a difference.
    Difference,
}

/// Prints any error, and gives the exit code.
pub fn exit(outcome: Result<Verdict>) -> ExitCode {
    match outcome {
        Ok(Verdict::Success) => ExitCode::SUCCESS,
        Ok(Verdict::Difference) => ExitCode::from(1),
        Err(error) => {
            remark(format_args!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

/// Prints something that is not the result.
pub fn remark(text: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{}", inert_lines(&text.to_string()));
}

/// Prints the result.
pub fn print(text: &str) -> Result {
    match writeln!(io::stdout(), "{text}") {
        // A reader that has gone away did not want the rest.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::Io, format_args!("cannot print the result: {cause}")))
        }
        _ => Ok(()),
    }
}

/// A result in both of its forms.
#[derive(Default)]
pub struct Report {
    json: Vec<(String, Value)>,
    rows: Vec<(String, String)>,
    /// What follows the rows.
    prose: Vec<String>,
    shows_secrets: bool,
}

impl Report {
    /// Whether differences in the generators come with their values, from which every draw of a
    /// match can be worked out.
    pub fn show_secrets(&mut self, shows_secrets: bool) -> &mut Self {
        self.shows_secrets = shows_secrets;
        self
    }

    /// Adds to both forms.
    pub fn row(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        match &value {
            Value::None => {}
            Value::Text(text) => _ = self.text(key, text),
            other => _ = self.text(key, other),
        }
        self.json(key, value)
    }

    /// Adds to the JSON alone.
    pub fn json(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.json.push((key.into(), value.into()));
        self
    }

    /// Adds a row for people alone.
    pub fn text(&mut self, label: &str, text: impl std::fmt::Display) -> &mut Self {
        self.rows.push((inert(label), inert(&text.to_string())));
        self
    }

    /// Adds lines for people, after the rows.
    pub fn prose(&mut self, text: impl std::fmt::Display) -> &mut Self {
        self.prose.push(inert_lines(&text.to_string()));
        self
    }

    /// Adds the first `most` differences, and the count of all.
    pub fn differences(&mut self, diff: &Diff, most: usize) -> &mut Self {
        let mut all = diff.iter();
        let mut shown: Vec<_> = all.by_ref().take(most).collect();
        if !self.shows_secrets {
            shown.iter_mut().for_each(hide_secret);
        }
        let more = all.count();
        shown.iter().for_each(|each| _ = self.prose(each));
        if more > 0 {
            self.prose(format_args!("and {more} more"));
        }
        self.json("count", (shown.len() + more) as u64);
        self.json("differences", Value::List(shown.iter().map(difference).collect()))
    }

    /// Adds where two runs part.
    pub fn desync(&mut self, desync: &Desync, most: usize) -> &mut Self {
        self.prose(format_args!("{desync:#}")).json("segment", desync.segment as u64);
        self.json("first_bad_tick", desync.tick).json("from_the_start", desync.is_from_the_start);
        self.json("other_input", desync.has_other_input);
        self.json("failure", desync.failure.as_ref().map(Error::to_string));
        self.json("fields_at", desync.fields.as_ref().map(|(tick, _)| *tick));
        desync.fields.iter().for_each(|(_, diff)| _ = self.differences(diff, most));
        self
    }

    /// Prints its JSON, with a whole state as the last entry.
    pub fn print_with_state(&self, state: &Snapshot) -> Result {
        let line = json::build(|out| {
            out.open_map()?;
            for (key, value) in &self.json {
                out.entry(key, value)?;
            }
            out.key("state")?;
            state.write_document(out)?;
            out.close()
        })?;
        print(&line)
    }

    /// Prints one of its forms.
    pub fn print(&mut self, as_json: bool) -> Result {
        if as_json {
            return print(&json::to_string(&Value::Map(std::mem::take(&mut self.json))));
        }
        let width = self.rows.iter().map(|(label, _)| label.chars().count()).fold(9, usize::max);
        let rows = self.rows.iter().map(|(label, text)| format!("{label:<width$} {text}"));
        let parts = [rows.collect::<Vec<_>>().join("\n"), self.prose.join("\n")];
        print(parts.join("\n\n").trim_matches('\n'))
    }
}

fn hide_secret(difference: &mut Difference) {
    let is_generator = difference.name == Random::name() || difference.name == Secrets::name();
    let is_secret_resource = is_generator && difference.subject == Subject::Resource;
    if is_secret_resource || is_secret_of_left_level(difference) {
        for value in [&mut difference.left, &mut difference.right].into_iter().flatten() {
            *value = "hidden".into();
        }
    }
}

/// A left level has its seed, and its generators in its snapshot. The path starts with its index, and
/// ends there if only one side has the level.
fn is_secret_of_left_level(difference: &Difference) -> bool {
    const PLAIN_FIELDS: [&str; 4] = ["name", "path", "tick_seconds", "departed"];
    let is_plain = difference.path.get(1).is_some_and(|field| PLAIN_FIELDS.contains(&&**field));
    difference.name == "tickwright::campaign::LeftLevel" && !is_plain
}

/// A difference as JSON. A side that has no value has no key, since `null` is a value.
pub fn difference(difference: &Difference) -> Value {
    let Difference { entity, id, class, subject, name, path, left, right, .. } = difference.clone();
    let place = [
        ("entity", entity.into()),
        ("id", id.into()),
        ("class", class.into()),
        ("subject", subject.to_string().into()),
        ("name", name.into()),
        ("path", Value::List(path.into_iter().map(Value::from).collect())),
        ("field", difference.field().into()),
    ];
    let values = [("left", left), ("right", right)]
        .into_iter()
        .filter_map(|(side, value)| Some((side, value?)));
    Value::map(place.into_iter().chain(values))
}

/// Keeps a name from a file from breaking the line or steering the terminal.
fn inert(text: &str) -> String {
    let escaped =
        |c: char| if c.is_control() { c.escape_debug().collect() } else { String::from(c) };
    text.chars().map(escaped).collect()
}

fn inert_lines(text: &str) -> String {
    text.split('\n').map(inert).collect::<Vec<_>>().join("\n")
}
