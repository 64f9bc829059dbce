//! The debug console.

mod commands;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::mpsc::Receiver;

use tickwright_core::math::DVec3;
use tickwright_core::{Error, Field, Result, Simulation, Value};

use crate::Engine;
use crate::error::{catch, error};

/// Takes lines of text, and answers them. `help` lists its commands.
pub struct Console {
    namespace: String,
    commands: RefCell<BTreeMap<String, Command>>,
    shows_colliders: Cell<bool>,
    terminal: RefCell<Option<Receiver<String>>>,
}

#[derive(Clone)]
struct Command {
    help: String,
    run: Rc<dyn Fn(&Engine, &str) -> Result<String>>,
}

impl Console {
    pub(crate) fn new(namespace: &str) -> Self {
        let built_in = commands::ALL.iter().map(|(name, help, run)| {
            (name.to_string(), Command { help: help.to_string(), run: Rc::new(run) })
        });
        Self {
            namespace: namespace.into(),
            commands: RefCell::new(built_in.collect()),
            shows_colliders: Cell::new(false),
            terminal: RefCell::new(None),
        }
    }

    /// The name that it goes by.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Adds a command of the game's own, which is given the rest of the line. Its name is one word that
    /// no other has.
    pub fn add_command(
        &self,
        name: &str,
        help: &str,
        run: impl Fn(&Engine, &str) -> Result<String> + 'static,
    ) -> Result {
        let mut commands = self.commands.borrow_mut();
        if name.is_empty() || name.contains(char::is_whitespace) || commands.contains_key(name) {
            return Err(error!(
                Argument,
                "a console command needs one word of its own, not {name:?}"
            ));
        }
        commands.insert(name.into(), Command { help: help.into(), run: Rc::new(run) });
        Ok(())
    }

    /// Adds a command that shows a value of the game's.
    pub fn expose<T: Field>(
        &self,
        name: &str,
        read: impl Fn(&Engine) -> Result<T> + 'static,
    ) -> Result {
        self.add_command(name, "shows its value", move |engine, rest| {
            commands::nothing_more(rest)?;
            Ok(commands::show(&Value::of(&read(engine)?)?))
        })
    }

    /// Reads lines from standard input, on a thread of its own, and answers each on standard error at
    /// the start of a frame.
    pub fn listen_to_terminal(&self) -> Result {
        const WAITING_LINES: usize = 64;
        const LONGEST_LINE: usize = 1 << 20;
        if self.terminal.borrow().is_some() {
            return Ok(());
        }
        let (sender, lines) = std::sync::mpsc::sync_channel(WAITING_LINES);
        let read = move || {
            let mut terminal = std::io::stdin().lock();
            loop {
                let mut line = Vec::new();
                let mut bounded = std::io::Read::take(&mut terminal, LONGEST_LINE as u64);
                match std::io::BufRead::read_until(&mut bounded, b'\n', &mut line) {
                    Ok(0) | Err(_) => return,
                    Ok(LONGEST_LINE) => {
                        return tracing::error!(
                            "a line is over 1 MiB, so the console reads no more"
                        );
                    }
                    Ok(_) => {}
                }
                let text = String::from_utf8_lossy(&line);
                if sender.send(text.trim_end_matches('\n').to_owned()).is_err() {
                    return;
                }
            }
        };
        let thread = std::thread::Builder::new().name("console".into()).spawn(read);
        thread.map_err(|cause| error!(Io, "cannot read the terminal: {cause}"))?;
        self.terminal.replace(Some(lines));
        Ok(())
    }

    pub(crate) fn answer_terminal(&self, engine: &Engine) {
        use std::io::Write;

        let Some(line) = self.terminal.borrow().as_ref().and_then(|lines| lines.try_recv().ok())
        else {
            return;
        };
        let answer = engine.command(&line).unwrap_or_else(|error| format!("error: {error}"));
        for line in answer.lines() {
            let plain = |each: char| {
                if each.is_control() { each.escape_debug().collect() } else { String::from(each) }
            };
            _ = writeln!(std::io::stderr(), "{}", line.chars().map(plain).collect::<String>());
        }
    }

    /// The debug lines that it has been asked for.
    pub(crate) fn lines(&self, simulation: &Simulation) -> Vec<[DVec3; 2]> {
        if self.shows_colliders.get() { commands::outlines(simulation) } else { Vec::new() }
    }

    pub(crate) fn close(&self) {
        self.commands.take();
        self.terminal.take();
    }
}

/// The console.
impl Engine {
    /// Gives the console a line, and returns its answer.
    pub fn command(&self, line: &str) -> Result<String> {
        let console = self.console().ok_or_else(|| error!(Missing, "the console is turned off"))?;
        let (name, rest) = first_word(line);
        if name.is_empty() {
            return Ok(String::new());
        }
        let commands = console.commands.borrow();
        let command =
            commands.get(name).ok_or_else(|| Error::unknown_name("command", name, commands.keys()));
        let run = command?.run.clone();
        drop(commands);
        catch(|| run(self, rest))
    }
}

/// The first word, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}
