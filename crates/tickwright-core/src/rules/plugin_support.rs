//! What a plugin needs of the rules, beyond what a game does.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::registry::AsResource;
use crate::{Result, Rules, Stage, State, System, World};

/// For plugins.
impl Rules {
    /// Changes a value that the rules carry for a plugin, starting from its `Default`. There is one of
    /// each type. It is for settings that several calls build up, and that are read
    /// with [`plugin_data`](Self::plugin_data).
    ///
    /// Like code, the value is not in the fingerprint, so if a tick reads it, it has to be the same on every
    /// machine. For plain data that systems read, use a [constant](Self::constant), which is.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// #[derive(Clone, Default)]
    /// struct Credits(Vec<&'static str>);
    ///
    /// let rules = Rules::new().with_plugin_data(|credits: &mut Credits| credits.0.push("Ada"));
    /// assert_eq!(rules.plugin_data::<Credits>().0, ["Ada"]);
    /// ```
    pub fn with_plugin_data<T: Any + Clone + Default + Send + Sync>(
        self,
        change: impl FnOnce(&mut T),
    ) -> Self {
        // Clones of the rules share the old value, and must go on seeing it.
        let mut value = T::clone(&self.plugin_data());
        change(&mut value);
        self.with(|book| book.plugin_data.insert(TypeId::of::<T>(), Arc::new(value)))
    }

    /// The value that [`with_plugin_data`](Self::with_plugin_data) has left, or else the type's `Default`.
    pub fn plugin_data<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let known = self.0.plugin_data.get(&TypeId::of::<T>());
        known.and_then(|value| value.clone().downcast().ok()).unwrap_or_default()
    }

    /// Adds a [resource](Self::resource) whose first value is made anew for each world, such as from
    /// that world's random numbers.
    pub fn resource_from<T: State>(self, make: fn(&mut World) -> Result<T>) -> Self {
        self.with(|book| {
            let resource = book.register::<AsResource<T>>();
            book.on_start(Some(resource), move |world| {
                let value = make(world)?;
                world.insert_resource(value)
            });
        })
    }

    /// Adds a system to [`Stage::Global`], before those already in it. A plugin can so record or prepare
    /// something before the game's systems run, wherever the game adds the plugin.
    pub fn system_first<M>(self, system: impl System<M>) -> Self {
        self.system_in(Stage::Global, system).with(|book| book.move_last_system_first())
    }
}

/// For plugins.
impl World {
    /// The [plugin data](Rules::plugin_data) of its rules.
    pub fn plugin_data<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        Rules(self.book.clone()).plugin_data()
    }
}
