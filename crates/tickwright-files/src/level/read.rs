//! From parsed TOML to a level's contents. This checks all that can be without the rules.

use tickwright_core::{Error, Population, RelationData, Seed, SpawnData, TickRate, Value};
use toml::de::{DeTable, DeValue};

use crate::toml_file::values::{Item, Mistake, named_values, value};

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub name: String,
    pub tick_rate: Option<TickRate>,
    pub scene: Option<String>,
    pub assets: Vec<String>,
    pub seed: Option<Seed>,
    pub population: Population,
}

pub fn contents(root: &DeTable<'_>) -> Result<Contents, Mistake> {
    let [name, tick_rate, seed, scene, assets, resources, spawn] =
        entries(root, ["name", "tick_rate", "seed", "scene", "assets", "resources", "spawn"])?;
    let name = name.ok_or((0..0, "a level needs a name: start it with `name = \"…\"`".into()))?;
    let mut population = Population::default();
    population.resources = resources.map_or(Ok(Vec::new()), |item| named_values(table(item)?))?;
    population.spawns = each(spawn, "a list of tables: write `[[spawn]]`", read_spawn)?;
    Ok(Contents {
        name: read_name(name)?,
        tick_rate: tick_rate.map(read_tick_rate).transpose()?,
        scene: scene.map(text).transpose()?,
        assets: each(assets, "a list of texts", text)?,
        seed: seed.map(read_seed).transpose()?,
        population,
    })
}

fn read_name(item: &Item<'_>) -> Result<String, Mistake> {
    match text(item)? {
        name if name.is_empty() || name == "global" => {
            Err((item.span(), format!("a level cannot be named {name:?}")))
        }
        name => Ok(name),
    }
}

fn read_tick_rate(item: &Item<'_>) -> Result<TickRate, Mistake> {
    let per_second = match value(item)? {
        Value::Integer(whole) => whole as f64,
        Value::Float(number) => number,
        _ => f64::NAN,
    };
    match per_second.is_normal() && per_second > 0.0 {
        true => Ok(TickRate::hz(per_second)),
        false => Err(expected("a number of ticks a second, above zero", item)),
    }
}

/// A text reads as it does on the command line, where `"42"` and `42` cannot be told apart.
fn read_seed(item: &Item<'_>) -> Result<Seed, Mistake> {
    match item.get_ref() {
        DeValue::String(text) => Ok(Seed::parse(text)),
        _ => natural(item, "a text, or a whole number from 0 up").map(Seed::Number),
    }
}

fn read_spawn(item: &Item<'_>) -> Result<SpawnData, Mistake> {
    let [class, count, id, tags, state, relations] =
        entries(table(item)?, ["class", "count", "id", "tags", "state", "relations"])?;
    let mut spawn = SpawnData::new(text(required(class, "class", item)?)?);
    spawn.count = count.map_or(Ok(1), |count| natural(count, "a whole number from 0 up"))?;
    spawn.id = id.map(text).transpose()?;
    spawn.tags = each(tags, "a list of texts", text)?;
    spawn.state = state.map_or(Ok(spawn.state), value)?;
    spawn.relations = each(relations, "a list of tables", read_relation)?;
    Ok(spawn)
}

fn read_relation(item: &Item<'_>) -> Result<RelationData, Mistake> {
    let [relation, object, data] = entries(table(item)?, ["relation", "object", "data"])?;
    let relation = text(required(relation, "relation", item)?)?;
    let mut pair = RelationData::new(relation, text(required(object, "object", item)?)?);
    pair.data = data.map_or(Ok(pair.data), value)?;
    Ok(pair)
}

/// The entries under these keys. Any other key is a mistake.
fn entries<'t, 'a, const N: usize>(
    table: &'t DeTable<'a>,
    keys: [&str; N],
) -> Result<[Option<&'t Item<'a>>; N], Mistake> {
    let mut found = [None; N];
    for (key, item) in table {
        let Some(at) = keys.iter().position(|known| key.get_ref() == known) else {
            let unknown = Error::unknown_name("key", key.get_ref(), keys);
            return Err((key.span(), unknown.message().to_owned()));
        };
        found[at] = Some(item);
    }
    Ok(found)
}

fn required<'t, 'a>(
    entry: Option<&'t Item<'a>>,
    key: &str,
    table: &Item<'_>,
) -> Result<&'t Item<'a>, Mistake> {
    entry.ok_or_else(|| (table.span(), format!("the key `{key}` is missing")))
}

/// Reads each item of a list, which may be left out.
fn each<T>(
    list: Option<&Item<'_>>,
    description: &str,
    read: fn(&Item<'_>) -> Result<T, Mistake>,
) -> Result<Vec<T>, Mistake> {
    let Some(list) = list else { return Ok(Vec::new()) };
    list.get_ref().as_array().ok_or_else(|| expected(description, list))?.iter().map(read).collect()
}

fn table<'t, 'a>(item: &'t Item<'a>) -> Result<&'t DeTable<'a>, Mistake> {
    item.get_ref().as_table().ok_or_else(|| expected("a table", item))
}

fn text(item: &Item<'_>) -> Result<String, Mistake> {
    item.get_ref().as_str().map(str::to_owned).ok_or_else(|| expected("text in quotes", item))
}

fn natural(item: &Item<'_>, description: &str) -> Result<u64, Mistake> {
    let whole = match value(item)? {
        Value::Integer(whole) => Some(whole),
        Value::Float(number) if number.fract() == 0.0 => Some(number as i128),
        _ => None,
    };
    whole.and_then(|whole| whole.try_into().ok()).ok_or_else(|| expected(description, item))
}

fn expected(description: &str, found: &Item<'_>) -> Mistake {
    let what = match found.get_ref() {
        DeValue::Integer(whole) => whole.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(value) => value.to_string(),
        DeValue::String(_) => "text".into(),
        DeValue::Datetime(_) => "a date".into(),
        DeValue::Array(_) => "a list".into(),
        DeValue::Table(_) => "a table".into(),
    };
    (found.span(), format!("expected {description}, found {what}"))
}
