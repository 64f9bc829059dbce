//! From parsed TOML to the contents of one of a level's files. This checks all that can be without the
//! rules and the other files.

use std::ops::Range;

use tickwright_core::{Error, RelationData, Seed, SpawnData, TickRate, Value};
use toml::de::{DeTable, DeValue};

use super::grids::{self, WrittenGrid};
use super::paths;
use crate::toml_file::values::{Item, Mistake, named_values, value};

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub name: Option<String>,
    pub tick_rate: Option<TickRate>,
    pub seed: Option<Seed>,
    pub scene: Option<Reference>,
    pub assets: Vec<Reference>,
    pub includes: Vec<Reference>,
    pub tables: Vec<DataEntry>,
    pub constants: Vec<DataEntry>,
    pub resources: Vec<(String, Value)>,
    pub grids: Vec<WrittenGrid>,
    pub prefabs: Vec<(String, SpawnData)>,
    pub spawns: Vec<SpawnData>,
}

/// A path as it is written, and where.
#[derive(Clone, Debug)]
pub struct Reference {
    pub path: String,
    pub span: Range<usize>,
}

/// Data for the table or the constant of the type of this name.
#[derive(Clone, Debug)]
pub struct DataEntry {
    pub name: String,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Inline(Value),
    File(Reference),
}

impl Contents {
    pub fn data_files(&self) -> impl Iterator<Item = &Reference> {
        self.tables.iter().chain(&self.constants).filter_map(|entry| match &entry.data {
            Data::File(reference) => Some(reference),
            Data::Inline(_) => None,
        })
    }
}

/// `file` is the text that was parsed.
pub fn contents(root: &DeTable<'_>, file: &str) -> Result<Contents, Mistake> {
    #[rustfmt::skip]
    let [name, tick_rate, seed, scene, assets, include, tables, constants, resources, grids, prefabs, spawn] = entries(
        root,
        ["name", "tick_rate", "seed", "scene", "assets", "include", "tables", "constants", "resources", "grids", "prefabs", "spawn"],
    )?;
    Ok(Contents {
        name: name.map(read_name).transpose()?,
        tick_rate: tick_rate.map(read_tick_rate).transpose()?,
        seed: seed.map(read_seed).transpose()?,
        scene: scene.map(reference).transpose()?,
        assets: each(assets, "a list of texts", reference)?,
        includes: include.map_or(Ok(Vec::new()), files)?,
        tables: each_named(tables, read_table)?.into_iter().flatten().collect(),
        constants: each_named(constants, read_constant)?,
        resources: resources.map_or(Ok(Vec::new()), |item| named_values(table(item)?))?,
        grids: each_named(grids, |name, item| grids::read(name, item, file))?,
        prefabs: each_named(prefabs, |name, item| Ok((name.to_owned(), read_spawn(item)?)))?,
        spawns: each(spawn, "a list of tables: write `[[spawn]]`", read_spawn)?,
    })
}

fn read_table(name: &str, item: &Item<'_>) -> Result<Vec<DataEntry>, Mistake> {
    let entry = |data| DataEntry { name: name.to_owned(), data };
    match item.get_ref() {
        DeValue::Table(_) => Ok(vec![entry(Data::Inline(value(item)?))]),
        _ => Ok(files(item)?.into_iter().map(Data::File).map(entry).collect()),
    }
}

fn read_constant(name: &str, item: &Item<'_>) -> Result<DataEntry, Mistake> {
    let data = match item.get_ref() {
        DeValue::String(_) => Data::File(file(item)?),
        _ => Data::Inline(value(item)?),
    };
    Ok(DataEntry { name: name.to_owned(), data })
}

/// One path, or a list of them.
fn files(item: &Item<'_>) -> Result<Vec<Reference>, Mistake> {
    match item.get_ref() {
        DeValue::String(_) => Ok(vec![file(item)?]),
        _ => each(Some(item), "a file's path in quotes, or a list of them", file),
    }
}

fn file(item: &Item<'_>) -> Result<Reference, Mistake> {
    let reference = reference(item)?;
    if !paths::is_relative(&reference.path) {
        return Err((item.span(), "write the path from this file's folder".into()));
    }
    Ok(reference)
}

fn reference(item: &Item<'_>) -> Result<Reference, Mistake> {
    Ok(Reference { path: text(item)?, span: item.span() })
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
    let keys = ["class", "prefab", "count", "id", "tags", "state", "relations", "children"];
    let [class, prefab, count, id, tags, state, relations, children] = entries(table(item)?, keys)?;
    let mut spawn = match (class, prefab) {
        (Some(_), Some(prefab)) => {
            let cause = "a prefab has its class; give `class` or `prefab`, not both";
            return Err((prefab.span(), cause.into()));
        }
        (None, Some(prefab)) => SpawnData::of_prefab(text(prefab)?),
        (class, None) => SpawnData::new(text(required(class, "class", item)?)?),
    };
    spawn.count = count.map_or(Ok(1), |count| natural(count, "a whole number from 0 up"))?;
    spawn.id = id.map(text).transpose()?;
    spawn.tags = each(tags, "a list of texts", text)?;
    spawn.state = state.map_or(Ok(spawn.state), value)?;
    spawn.relations = each(relations, "a list of tables", read_relation)?;
    // The parser has already limited how deep this goes.
    spawn.children = each(children, "a list of tables", read_spawn)?;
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
pub fn entries<'t, 'a, const N: usize>(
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

pub fn required<'t, 'a>(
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

/// Reads each entry of a table, which may be left out.
fn each_named<T>(
    entries: Option<&Item<'_>>,
    read: impl Fn(&str, &Item<'_>) -> Result<T, Mistake>,
) -> Result<Vec<T>, Mistake> {
    let Some(entries) = entries else { return Ok(Vec::new()) };
    table(entries)?.iter().map(|(name, item)| read(name.get_ref(), item)).collect()
}

pub fn table<'t, 'a>(item: &'t Item<'a>) -> Result<&'t DeTable<'a>, Mistake> {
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

pub fn expected(description: &str, found: &Item<'_>) -> Mistake {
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
