//! What a type knows of its earlier forms, so that older saves open.

use std::marker::PhantomData;

/// Its parts are known by their place: `field` in a struct, `Variant` and `Variant.field` in an
/// enum, and the empty text for the type itself.
#[derive(Clone, Copy, Debug)]
pub struct Past {
    /// Places, each with a name that it had.
    names: &'static [(&'static str, &'static str)],
    /// The places that have a `#[state(default = …)]`.
    declared: &'static [&'static str],
    /// Encodes the default of what is at a place, if it has one.
    default: fn(&str, &mut Vec<u8>) -> Option<()>,
}

impl Past {
    /// For a type that was never other than it is.
    pub const NONE: Self = Self::new(&[], &[], |_, _| None);

    /// For the derive.
    pub const fn new(
        names: &'static [(&'static str, &'static str)],
        declared: &'static [&'static str],
        default: fn(&str, &mut Vec<u8>) -> Option<()>,
    ) -> Self {
        Self { names, declared, default }
    }

    pub(crate) fn names_of(self, place: &str) -> impl Iterator<Item = &'static str> {
        self.names.iter().filter(move |(own, _)| *own == place).map(|(_, former)| *former)
    }

    pub(super) fn default_of(self, place: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        (self.default)(place, &mut bytes).map(|()| bytes)
    }

    pub(super) fn declared_default(self, place: &str) -> Option<Vec<u8>> {
        if self.declared.contains(&place) { self.default_of(place) } else { None }
    }
}

/// Lets a derive ask whether a type has a default: the inherent `get` is chosen where there is one,
/// and that of [`NoDefault`] elsewhere.
pub struct DefaultOf<T>(PhantomData<T>);

impl<T> DefaultOf<T> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Default> DefaultOf<T> {
    /// The default.
    pub fn get(&self) -> Option<T> {
        Some(T::default())
    }
}

/// See [`DefaultOf`].
pub trait NoDefault<T> {
    /// Nothing.
    fn get(&self) -> Option<T> {
        None
    }
}

impl<T> NoDefault<T> for DefaultOf<T> {}

/// A name or a label, with `new` wherever the type `old` is named in it: `Timer<Fuse>` has two.
pub(crate) fn respell(name: &str, old: &str, new: &str) -> String {
    let is_whole = |&(at, _): &(usize, &str)| {
        let (before, after) = (&name[..at], &name[at + old.len()..]);
        (before.is_empty()
            || (before.ends_with(['<', '(', '[', ' ', ':']) && !before.ends_with("::")))
            && (after.is_empty() || after.starts_with(['<', '>', ')', ';', ',', ' ']))
    };
    let (mut respelt, mut copied) = (String::new(), 0);
    for (at, _) in name.match_indices(old).filter(is_whole) {
        respelt.extend([&name[copied..at], new]);
        copied = at + old.len();
    }
    respelt + &name[copied..]
}
