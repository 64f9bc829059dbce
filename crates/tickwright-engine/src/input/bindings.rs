//! Which controls do what.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use tickwright_core::{Error, Result, Value};
use tickwright_files::user_files::{FileKind, Readers};
use tickwright_files::{TomlFile, read_text};

use super::touch::{Target, TouchAction};
use super::{Action, Control, KeymapRow, Touch};
use crate::error::error;

const VERSION: i128 = 1;
const FILE: FileKind =
    FileKind::new("valid bindings", Readers::Usual, |path, _| holds_bindings(path));

/// The controls of each action, in each of some named contexts such as walking and driving.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_engine::*;
/// #[derive(State, Action, Clone, Copy)]
/// enum Act { Jump, Run }
///
/// let mut bindings = Bindings::new()
///     .bind("walking", Act::Jump, Key::Space)
///     .bind("walking", Act::Run, Pad::LeftX)
///     .bind("walking", Act::Run, Key::KeyD)
///     .bind_negative("walking", Act::Run, Key::KeyA);
///
/// bindings.apply("[walking]\nJump = [\"KeyJ\", \"PadSouth\"]")?;
/// assert!(bindings.to_toml()?.contains(r#"Run = ["PadLeftX", "KeyD", "-KeyA"]"#));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Bindings<A> {
    pub(super) contexts: Vec<Context<A>>,
    /// By the number of the action.
    labels: BTreeMap<u8, String>,
    /// What the game has chosen for a touch screen, in its order, by the number of the action.
    touches: Vec<(u8, Touch)>,
}

#[derive(Clone)]
pub(super) struct Context<A> {
    pub name: String,
    /// An action stays when it has no controls, so that a file can say so.
    pub actions: Vec<(A, Vec<Binding>)>,
    /// What the game's own code has bound, by the number of the action. Touch controls are made from
    /// this, and so stay as they are whatever keys a player chooses.
    by_the_game: Vec<(u8, Binding)>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Binding {
    pub control: Control,
    pub is_negative: bool,
}

impl Binding {
    pub fn signed(&self, value: f32) -> f32 {
        if self.is_negative { -value } else { value }
    }

    fn read(control: &Value) -> Result<Self> {
        let Value::Text(name) = control else {
            return Err(error!(Data, "a control must be a name in quotes"));
        };
        let negated = name.strip_prefix('-');
        Ok(Self { control: negated.unwrap_or(name).parse()?, is_negative: negated.is_some() })
    }
}

/// An error in a file, with the keys and indexes that lead to its cause.
struct Mistake {
    keys: Vec<String>,
    error: Error,
}

impl Mistake {
    fn under(mut self, key: &(impl ToString + ?Sized)) -> Self {
        self.keys.insert(0, key.to_string());
        self
    }
}

impl From<Error> for Mistake {
    fn from(error: Error) -> Self {
        Self { keys: Vec::new(), error }
    }
}

impl<A: Action> Default for Bindings<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Action> Bindings<A> {
    /// None.
    pub fn new() -> Self {
        Self { contexts: Vec::new(), labels: BTreeMap::new(), touches: Vec::new() }
    }

    /// Adds a control to an action. A player starts in the first context to be named.
    pub fn bind(self, context: &str, action: A, control: impl Into<Control>) -> Self {
        self.add(context, action, Binding { control: control.into(), is_negative: false })
    }

    /// Adds one whose value is taken away from the action's.
    pub fn bind_negative(self, context: &str, action: A, control: impl Into<Control>) -> Self {
        self.add(context, action, Binding { control: control.into(), is_negative: true })
    }

    /// Adds two controls that move an action's value in opposite ways, as W and S do.
    pub fn bind_axis(
        self,
        context: &str,
        action: A,
        positive: impl Into<Control>,
        negative: impl Into<Control>,
    ) -> Self {
        self.bind(context, action, positive).bind_negative(context, action, negative)
    }

    /// Says what some actions do, in a word or two for the panel of controls. They share a line there.
    /// An action that has a label to itself has it on its button on a touch screen.
    pub fn label(mut self, actions: impl IntoIterator<Item = A>, label: &str) -> Self {
        for action in actions {
            self.labels.insert(action.into(), label.into());
        }
        self
    }

    /// Says what works some actions on a touch screen, in place of what their controls suggest.
    pub fn touch(mut self, actions: impl IntoIterator<Item = A>, touch: Touch) -> Self {
        for action in actions {
            self.touches.retain(|(own, _)| *own != action.into());
            self.touches.push((action.into(), touch));
        }
        self
    }

    /// Takes all of an action's controls away.
    pub fn unbind(mut self, context: &str, action: A) -> Self {
        self.entry(context, action).clear();
        self.context_mut(context).by_the_game.retain(|(own, _)| *own != action.into());
        self
    }

    /// An action's controls, to show to a player.
    pub fn controls(&self, context: &str, action: A) -> impl Iterator<Item = Control> {
        let context = self.contexts.iter().find(|own| own.name == context);
        let actions = context.into_iter().flat_map(|context| &context.actions);
        let own = actions.filter(move |(own, _)| (*own).into() == action.into());
        own.flat_map(|(_, bindings)| bindings).map(|binding| binding.control)
    }

    /// All of them as TOML, for a player to edit: a table for each context, with a list of controls for
    /// each action. A negative one has `-` before it.
    pub fn to_toml(&self) -> Result<String> {
        let mut text = format!("version = {VERSION}\n");
        for Context { name, actions, .. } in &self.contexts {
            _ = writeln!(text, "\n[{}]", key(name));
            for (action, bindings) in actions {
                let action = name_of(action)?;
                let quoted = |Binding { control, is_negative }: &Binding| {
                    format!("\"{}{control}\"", if *is_negative { "-" } else { "" })
                };
                let controls: Vec<_> = bindings.iter().map(quoted).collect();
                _ = writeln!(text, "{} = [{}]", key(&action), controls.join(", "));
            }
        }
        Ok(text)
    }

    /// Replaces the controls of the actions that some TOML names, and keeps the rest. After an error
    /// nothing has changed.
    pub fn apply(&mut self, toml: &str) -> Result {
        self.apply_text(toml, Path::new("the bindings"))
    }

    /// Writes them to a file, which holds either what it did or all of them, whatever happens. It
    /// replaces no file that is not bindings, nor one whose TOML a player has left with a mistake.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        FILE.write(path, self.to_toml()?.as_bytes())
            .map_err(|cause| error!(Io, "cannot write {}: {cause}", path.display()))
    }

    /// [Applies](Self::apply) a file, if there is one.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        if !path.exists() {
            return Ok(());
        }
        self.apply_text(&read_text(path)?, path)
    }

    fn apply_text(&mut self, toml: &str, path: &Path) -> Result {
        let (file, mut changed) = (TomlFile::parse(toml, path)?, self.clone());
        for (name, value) in entries(file.value())? {
            let applied = match value {
                Value::Integer(VERSION) if name == "version" => Ok(()),
                Value::Integer(version) if name == "version" => {
                    Err(error!(Version, "the bindings are of version {version}, not {VERSION}")
                        .into())
                }
                _ => changed.apply_context(name, value),
            };
            let applied = applied.map_err(|mistake| mistake.under(name));
            applied.map_err(|Mistake { keys, error }| file.locate(&keys, &error))?;
        }
        *self = changed;
        Ok(())
    }

    fn apply_context(&mut self, context: &str, actions: &Value) -> Result<(), Mistake> {
        self.position(context)?;
        entries(actions)?.iter().try_for_each(|(action, controls)| {
            self.apply_action(context, action, controls).map_err(|mistake| mistake.under(action))
        })
    }

    fn apply_action(
        &mut self,
        context: &str,
        action: &str,
        controls: &Value,
    ) -> Result<(), Mistake> {
        let action = Value::Text(action.to_owned()).to()?;
        let controls = match controls {
            Value::List(controls) => &controls[..],
            one => std::slice::from_ref(one),
        };
        let bindings = controls.iter().enumerate().map(|(index, control)| {
            Binding::read(control).map_err(|error| Mistake::from(error).under(&index))
        });
        *self.entry(context, action) = bindings.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Every binding, for a player who is in the context at this position.
    pub(super) fn rows(&self, context_in_force: usize) -> Vec<KeymapRow> {
        let mut rows = Vec::new();
        for (position, context) in self.contexts.iter().enumerate() {
            for (action, bindings) in &context.actions {
                // An action that has no name could not be stored either.
                let name = name_of(action).unwrap_or_default();
                rows.extend(bindings.iter().map(|binding| KeymapRow {
                    context: context.name.clone(),
                    is_in_force: position == context_in_force,
                    action: name.clone(),
                    label: self.labels.get(&(*action).into()).cloned(),
                    control: binding.control,
                    is_negative: binding.is_negative,
                }));
            }
        }
        rows
    }

    /// The actions of the context at a position, for the touch screen's player of this index. Those that
    /// the game has [chosen for](Self::touch) come first, in its order.
    pub(super) fn touch_actions(&self, context: usize, player: usize) -> Vec<TouchAction> {
        let Some(context) = self.contexts.get(context) else { return Vec::new() };
        let mut actions = Vec::new();
        for (action, _) in &context.actions {
            let number = (*action).into();
            let bound = context.by_the_game.iter().filter(|(own, _)| *own == number);
            actions.push(TouchAction {
                target: Target { player, action: number },
                name: name_of(action).unwrap_or_default(),
                label: self.labels.get(&number).cloned(),
                bindings: bound.map(|(_, binding)| *binding).collect(),
                choice: self.touches.iter().find(|(own, _)| *own == number).map(|(_, own)| *own),
            });
        }
        actions.sort_by_key(|action| {
            let chosen = self.touches.iter().position(|(own, _)| *own == action.target.action);
            chosen.unwrap_or(usize::MAX)
        });
        actions
    }

    /// Only the actions whose controls are not what they are in `defaults`.
    pub(super) fn changes_from(&self, defaults: &Self) -> Self {
        let mut defaults = defaults.clone();
        let mut changes = Self::new();
        for context in &self.contexts {
            for (action, bindings) in &context.actions {
                if defaults.entry(&context.name, *action) != bindings {
                    changes.entry(&context.name, *action).clone_from(bindings);
                }
            }
        }
        changes
    }

    /// Changes one of those [rows](Self::rows), and swaps with any of its context that had the control.
    pub(super) fn set_control(&mut self, row: usize, control: Control) -> Result {
        let mut rows_before = 0;
        for context in &mut self.contexts {
            let mut bindings: Vec<_> =
                context.actions.iter_mut().flat_map(|(_, bindings)| bindings).collect();
            let chosen = row - rows_before;
            if chosen >= bindings.len() {
                rows_before += bindings.len();
                continue;
            }
            let replaced = bindings[chosen].control;
            for clashing in bindings.iter_mut().filter(|binding| binding.control == control) {
                clashing.control = replaced;
            }
            bindings[chosen].control = control;
            return Ok(());
        }
        Err(error!(Argument, "there is no row {row}: the bindings have {rows_before}"))
    }

    pub(super) fn position(&self, context: &str) -> Result<usize> {
        let names = || self.contexts.iter().map(|own| &own.name);
        let position = names().position(|name| name == context);
        position.ok_or_else(|| Error::unknown_name("context", context, names()))
    }

    fn add(mut self, context: &str, action: A, binding: Binding) -> Self {
        self.entry(context, action).push(binding);
        self.context_mut(context).by_the_game.push((action.into(), binding));
        self
    }

    fn context_mut(&mut self, name: &str) -> &mut Context<A> {
        let at = self.position(name).unwrap_or_else(|_| {
            let name = name.into();
            self.contexts.push(Context { name, actions: Vec::new(), by_the_game: Vec::new() });
            self.contexts.len() - 1
        });
        &mut self.contexts[at]
    }

    fn entry(&mut self, context: &str, action: A) -> &mut Vec<Binding> {
        let actions = &mut self.context_mut(context).actions;
        let at = actions.iter().position(|(own, _)| (*own).into() == action.into());
        let at = at.unwrap_or_else(|| {
            actions.push((action, Vec::new()));
            actions.len() - 1
        });
        &mut actions[at].1
    }
}

fn name_of(action: &impl Action) -> Result<String> {
    match Value::of(action)? {
        Value::Text(name) => Ok(name),
        _ => Err(error!(Argument, "an action must be a variant with no fields")),
    }
}

fn entries(table: &Value) -> Result<&[(String, Value)]> {
    match table {
        Value::Map(entries) => Ok(entries),
        _ => Err(error!(Data, "expected a context's table of actions, found {table}")),
    }
}

/// Whether a file is of bindings. They may be those of an earlier game, with other actions.
fn holds_bindings(path: &Path) -> bool {
    let Ok(file) = TomlFile::read(path) else { return false };
    let Value::Map(entries) = file.value() else { return false };
    let mut has_version = false;
    let mut controls = Vec::new();
    for (name, value) in entries {
        let actions = match value {
            Value::Integer(_) if name == "version" => {
                has_version = true;
                continue;
            }
            Value::Map(actions) => actions,
            _ => return false,
        };
        for (_, action) in actions {
            match action {
                Value::List(several) => controls.extend(several),
                one => controls.push(one),
            }
        }
    }
    // Many a file of settings is tables of text, but does not name a key or a button.
    let names_a_control = controls.iter().any(|control| Binding::read(control).is_ok());
    let is_all_text = controls.iter().all(|control| matches!(control, Value::Text(_)));
    is_all_text && (names_a_control || (has_version && controls.is_empty()))
}

/// A name as a key of TOML.
fn key(name: &str) -> String {
    let is_bare = |each: char| each.is_ascii_alphanumeric() || each == '_' || each == '-';
    if !name.is_empty() && name.chars().all(is_bare) {
        return name.into();
    }
    let escaped = name.chars().map(|each| match each {
        _ if is_bare(each) || each == ' ' => each.to_string(),
        _ => format!("\\U{:08X}", u32::from(each)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
