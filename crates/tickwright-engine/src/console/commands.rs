//! The console's own commands.

use std::path::Path;
use std::str::FromStr;

use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Result, Simulation, Value, World};
use tickwright_files::TomlFile;

use super::first_word;
use crate::error::error;
use crate::{Engine, log};

const MOST_LISTED: usize = 100;
const MOST_STEPS: u64 = 100_000;

pub const ALL: [(&str, &str, fn(&Engine, &str) -> Result<String>); 15] = [
    ("help", "lists the commands", help),
    ("list", "[TEXT]: lists the entities, or those with the text in their id, class or tags", list),
    ("inspect", "ENTITY: shows its components. An entity is a number or an id", inspect),
    ("spawn", "CLASS [FIELD = VALUE, …]: spawns one, with values as in a level", spawn),
    ("despawn", "ENTITY: despawns it", despawn),
    ("set", "ENTITY FIELD = VALUE, …: changes it, as in `set 3 Health.points = 5`", set),
    ("hash", "shows the tick and the hash", hash),
    ("pause", "pauses", pause),
    ("resume", "plays on", resume),
    ("step", "[TICKS]: pauses, and runs a tick or so many", step),
    ("rewind", "[TICKS]: pauses, and goes back a tick or so many", rewind),
    ("slow", "[SCALE]: sets or shows the time scale", slow),
    ("colliders", "shows or hides the outlines of colliders", colliders),
    ("log", "[LEVEL]: sets or shows the log's level", log_level),
    ("quit", "ends the game", quit),
];

fn help(engine: &Engine, rest: &str) -> Result<String> {
    nothing_more(rest)?;
    let commands =
        engine.console().map(|console| console.commands.borrow().clone()).unwrap_or_default();
    let lines: Vec<_> =
        commands.iter().map(|(name, command)| format!("{name:10} {}", command.help)).collect();
    Ok(lines.join("\n"))
}

fn list(engine: &Engine, text: &str) -> Result<String> {
    engine.with_simulation(|sim| {
        let world = sim.world();
        let mut found = world
            .entities()
            .map(|entity| describe(world, entity))
            .filter(|line| line.contains(text));
        let mut lines: Vec<_> = found.by_ref().take(MOST_LISTED).collect();
        match found.count() {
            0 if lines.is_empty() => lines.push("there are none".into()),
            0 => {}
            more => lines.push(format!("and {more} more")),
        }
        lines.join("\n")
    })
}

fn describe(world: &World, entity: Entity) -> String {
    let class = world.class_of(entity).map_or(String::new(), |class| format!(" {class}"));
    let tags: String = world.tags(entity).iter().map(|tag| format!(" #{tag}")).collect();
    format!("{} {}{class}{tags}", entity.number(), world.id(entity))
}

fn inspect(engine: &Engine, rest: &str) -> Result<String> {
    engine.with_simulation(|sim| {
        let entity = find(sim.world(), rest)?;
        let mut text = describe(sim.world(), entity);
        if let Value::Map(components) = sim.world().inspect(entity)? {
            text.extend(
                components.iter().map(|(name, value)| format!("\n  {name} = {}", show(value))),
            );
        }
        Ok(text)
    })?
}

/// A value as a command takes it, with long lists cut short.
pub fn show(value: &Value) -> String {
    const MOST_ITEMS: usize = 16;
    match value {
        Value::Map(entries) if !entries.is_empty() => {
            let entries: Vec<_> =
                entries.iter().map(|(key, value)| format!("{key} = {}", show(value))).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        Value::List(items) => {
            let more = items
                .len()
                .checked_sub(MOST_ITEMS + 1)
                .map(|more| format!("and {} more", more + 1));
            let items: Vec<_> = items.iter().take(MOST_ITEMS).map(show).chain(more).collect();
            format!("[{}]", items.join(", "))
        }
        plain => plain.to_string(),
    }
}

fn spawn(engine: &Engine, rest: &str) -> Result<String> {
    let (class, fields) = first_word(rest);
    let state = state(fields)?;
    engine.with_simulation(|sim| {
        let entity = sim.world_mut().spawn_named(class, &state)?;
        Ok(describe(sim.world(), entity))
    })?
}

fn despawn(engine: &Engine, rest: &str) -> Result<String> {
    engine.with_simulation(|sim| {
        let entity = find(sim.world(), rest)?;
        let answer = format!("despawned {}", describe(sim.world(), entity));
        sim.world_mut().despawn(entity).map(|_| answer)
    })?
}

fn set(engine: &Engine, rest: &str) -> Result<String> {
    let (name, fields) = first_word(rest);
    if fields.is_empty() {
        return Err(error!(
            Argument,
            "give an entity and what to set, as in `set 3 Health.points = 5`"
        ));
    }
    let state = state(fields)?;
    engine.with_simulation(|sim| {
        let entity = find(sim.world(), name)?;
        sim.world_mut().set_named(entity, &state)
    })??;
    inspect(engine, name)
}

fn hash(engine: &Engine, rest: &str) -> Result<String> {
    nothing_more(rest)?;
    engine.with_simulation(|sim| format!("at tick {} the hash is {}", sim.tick(), sim.hash()))
}

fn pause(engine: &Engine, rest: &str) -> Result<String> {
    nothing_more(rest)?;
    engine.pause("console");
    Ok("paused".into())
}

fn resume(engine: &Engine, rest: &str) -> Result<String> {
    nothing_more(rest)?;
    engine.resume("console");
    Ok("playing".into())
}

fn step(engine: &Engine, rest: &str) -> Result<String> {
    let ticks = count(rest)?;
    if ticks > MOST_STEPS {
        return Err(error!(Limit, "a step is of {MOST_STEPS} ticks at most"));
    }
    engine.step(ticks, "console")?;
    engine.with_simulation(|sim| format!("at tick {}", sim.tick()))
}

fn rewind(engine: &Engine, rest: &str) -> Result<String> {
    let ticks = count(rest)?;
    engine.with_session(|session| {
        session.rewind(ticks)?;
        engine.pause("console");
        Ok(format!("at tick {}", session.simulation().tick()))
    })?
}

fn slow(engine: &Engine, rest: &str) -> Result<String> {
    if !rest.is_empty() {
        engine.set_time_scale(number(rest, "a time scale, such as 0.25")?)?;
    }
    Ok(format!("the time scale is {}", engine.time_scale()))
}

fn colliders(engine: &Engine, rest: &str) -> Result<String> {
    nothing_more(rest)?;
    let console =
        engine.console().filter(|_| cfg!(any(feature = "physics", feature = "physics-2d")));
    let shown =
        &console.ok_or_else(|| error!(Missing, "this build has no physics"))?.shows_colliders;
    shown.set(!shown.get());
    Ok(if shown.get() { "colliders are shown" } else { "colliders are hidden" }.into())
}

#[cfg(any(feature = "physics", feature = "physics-2d"))]
pub fn outlines(simulation: &Simulation) -> Vec<[DVec3; 2]> {
    let mut lines = Vec::new();
    #[cfg(feature = "physics")]
    tickwright_physics::outlines(simulation.world(), |_, line| lines.push(line));
    #[cfg(feature = "physics-2d")]
    tickwright_physics::physics2d::outlines(simulation.world(), |_, line| lines.push(line));
    lines
}

#[cfg(not(any(feature = "physics", feature = "physics-2d")))]
pub fn outlines(_: &Simulation) -> Vec<[DVec3; 2]> {
    Vec::new()
}

fn log_level(_: &Engine, rest: &str) -> Result<String> {
    if !rest.is_empty() {
        log::set_level(rest.parse()?);
    }
    Ok(format!("the log's level is {}", log::level()))
}

fn quit(engine: &Engine, rest: &str) -> Result<String> {
    nothing_more(rest)?;
    engine.quit();
    Ok(String::new())
}

pub fn nothing_more(rest: &str) -> Result {
    match rest {
        "" => Ok(()),
        _ => Err(error!(Argument, "the command takes no arguments, and was given {rest:?}")),
    }
}

fn number<T: FromStr>(text: &str, what: &str) -> Result<T> {
    text.parse().map_err(|_| error!(Argument, "expected {what}, found {text:?}"))
}

fn count(text: &str) -> Result<u64> {
    if text.is_empty() { Ok(1) } else { number(text, "a whole number of ticks") }
}

fn find(world: &World, name: &str) -> Result<Entity> {
    let by_number =
        || name.parse().ok().map(Entity::from_number).filter(|own| world.contains(*own));
    let entity = world.find(name).or_else(by_number);
    entity.ok_or_else(|| {
        error!(Missing, "no entity has the id or the number {name:?}; `list` shows them")
    })
}

/// Fields as they are inside one of a level's inline tables.
fn state(fields: &str) -> Result<Value> {
    let parsed = TomlFile::parse(&format!("state = {{ {fields} }}"), Path::new("the command"));
    let parsed = parsed
        .map_err(|error| error!(Argument, "expected `FIELD = VALUE, …`: {}", error.message()))?;
    Ok(parsed.value().get("state").cloned().unwrap_or(Value::None))
}
