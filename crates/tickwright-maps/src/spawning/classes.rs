//! What the class of an object stands for.

use std::borrow::Cow;

use tickwright_core::{ClassField, Result, Rules, SpawnData};

use super::fitting::Target;
use crate::object::Object;
use crate::property::Datum;

/// How many prefabs may start from one another. The level reports a longer chain, or a cycle.
const MOST_PREFABS: usize = 32;

/// The rules' classes, and the level's prefabs by name.
#[derive(Clone, Copy)]
pub struct Classes<'a> {
    pub rules: &'a Rules,
    pub prefabs: &'a [(String, SpawnData)],
}

impl<'a> Classes<'a> {
    /// The prefab of this name, and those that it starts from.
    pub fn prefabs(self, name: &str) -> Vec<&'a SpawnData> {
        let find =
            |name: &str| self.prefabs.iter().find(|(own, _)| own == name).map(|(_, prefab)| prefab);
        std::iter::successors(find(name), |prefab| find(prefab.prefab.as_ref()?))
            .take(MOST_PREFABS)
            .collect()
    }

    /// Those of the prefab or the class of this name.
    pub fn fields(self, name: &str) -> Result<Vec<ClassField<'a>>> {
        match self.prefabs(name).last() {
            // What is wrong with a prefab is for the level to say.
            Some(first) => Ok(self.rules.class_fields(&first.class).unwrap_or_default()),
            None => self.rules.class_fields(name),
        }
    }

    /// The objects, with types for the [untyped](Datum::Untyped) members of their properties.
    pub fn typed(self, objects: &[Object]) -> Cow<'_, [Object]> {
        let mut typed = Cow::Borrowed(objects);
        for (index, object) in objects.iter().enumerate().filter(|(_, own)| has_untyped(own)) {
            let fields = self.fields(&object.class).unwrap_or_default();
            for property in &mut typed.to_mut()[index].properties {
                let target = Target::in_class(&fields, property);
                let target = target.unwrap_or_else(|| Target::as_written(&property.name));
                property.value = target.typed(&property.value, &property.place.file_path());
            }
        }
        typed
    }
}

fn has_untyped(object: &Object) -> bool {
    let mut is_found = false;
    for property in &object.properties {
        property.value.walk(&mut |datum| is_found |= matches!(datum, Datum::Untyped(_)));
    }
    is_found
}
