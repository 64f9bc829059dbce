//! Rust's own names for types and functions, as errors and the fingerprint use them.

use std::any::type_name;

/// A type as code that has imported it writes it, for advice on what to add.
pub fn spelling<T>() -> String {
    let words = type_name::<T>().split_inclusive(['<', '>', '(', ')', '[', ']', ',', ' ']);
    words.filter_map(|word| word.rsplit("::").next()).collect()
}

/// A function's own name, without its path or generic arguments, which compilers print differently.
/// Every closure is named `closure`.
pub fn function_name<F>() -> String {
    let mut outside_brackets = String::new();
    let mut depth = 0;
    for character in type_name::<F>().replace("->", "").chars() {
        match character {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ if depth == 0 => outside_brackets.push(character),
            _ => {}
        }
    }
    let name = outside_brackets.rsplit("::").find(|part| !part.is_empty()).unwrap_or_default();
    if name.starts_with('{') { "closure".into() } else { name.into() }
}
