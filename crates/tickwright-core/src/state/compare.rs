//! Looking through [`Value`]s, and saying where things are by their path.

use std::collections::BTreeMap;

use super::Field;
use super::value::Value;

/// Reports the innermost parts that differ.
pub fn compare(
    values: [Option<&Value>; 2],
    path: &mut Vec<String>,
    report: &mut dyn FnMut(&[String], [Option<&Value>; 2]),
) {
    let mut descend = |step: String, values| {
        path.push(step);
        compare(values, path, report);
        path.pop();
    };
    match values {
        [Some(Value::List(a)), Some(Value::List(b))] => {
            (0..a.len().max(b.len()))
                .for_each(|at| descend(at.to_string(), [a.get(at), b.get(at)]));
        }
        [Some(Value::Map(a)), Some(Value::Map(b))] => {
            let mut others: BTreeMap<_, _> = b.iter().map(|(key, value)| (key, value)).collect();
            a.iter()
                .for_each(|(key, value)| descend(key.clone(), [Some(value), others.remove(key)]));
            others.into_iter().for_each(|(key, value)| descend(key.clone(), [None, Some(value)]));
        }
        [Some(Value::Float(a)), Some(Value::Float(b))] if a.same(b) => {}
        [a @ Some(Value::Float(_)), b] => report(path, [a, b]),
        [a, b] if a == b => {}
        _ => report(path, values),
    }
}

/// Leaves in `path` the way to the first NaN, if there is one.
pub fn find_nan(value: &Value, path: &mut Vec<String>) -> Option<()> {
    let mut descend = |step: String, value| {
        path.push(step);
        find_nan(value, path).or_else(|| path.pop().and(None))
    };
    match value {
        Value::Float(number) => number.is_nan().then_some(()),
        Value::List(items) => {
            items.iter().enumerate().find_map(|(at, item)| descend(at.to_string(), item))
        }
        Value::Map(entries) => entries.iter().find_map(|(key, value)| descend(key.clone(), value)),
        _ => None,
    }
}
