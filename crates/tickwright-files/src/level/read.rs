//! From parsed TOML to a level's contents. This checks all that can be without the rules.

use std::ops::Range;

use tickwright_core::{Error, Population, RelationData, Seed, SpawnData, TickRate, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Where a mistake is, and what.
pub type Mistake = (Range<usize>, String);
type Item<'a> = Spanned<DeValue<'a>>;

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

/// The parser has already limited how deep this goes.
fn value(item: &Item<'_>) -> Result<Value, Mistake> {
    let too_large = || (item.span(), "the number is too large".to_owned());
    Ok(match item.get_ref() {
        DeValue::Boolean(value) => Value::Bool(*value),
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(whole) => {
            let (digits, radix) = (whole.as_str(), whole.radix());
            let signed = i128::from_str_radix(digits, radix).map(Value::Integer);
            let any = signed.or_else(|_| u128::from_str_radix(digits, radix).map(Value::Huge));
            any.map_err(|_| too_large())?
        }
        // No author means it. A script writes it after dividing by zero, and it spreads to all that
        // is worked out from it. An infinity can be meant, as a range or a time that has no end.
        DeValue::Float(number) if number.as_str().ends_with("nan") => {
            return Err((item.span(), "`nan` is not a number; write the one that is meant".into()));
        }
        DeValue::Float(number) => {
            let is_meant = |float: &f64| !float.is_infinite() || number.as_str().ends_with("inf");
            Value::Float(number.as_str().parse().ok().filter(is_meant).ok_or_else(too_large)?)
        }
        DeValue::Array(items) => Value::List(items.iter().map(value).collect::<Result<_, _>>()?),
        DeValue::Table(table) => Value::Map(named_values(table)?),
        DeValue::Datetime(_) => {
            return Err((item.span(), "state holds no dates; for text, add quotes".into()));
        }
    })
}

pub fn named_values(table: &DeTable<'_>) -> Result<Vec<(String, Value)>, Mistake> {
    table.iter().map(|(key, item)| Ok((key.get_ref().to_string(), value(item)?))).collect()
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
