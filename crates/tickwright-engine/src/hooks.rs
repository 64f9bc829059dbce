//! The one policy of hooks, callbacks and timers: any number, in order, each with a handle.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use tickwright_core::Result;

/// Names a hook, a callback or a timer. Dropping it changes nothing.
#[derive(Clone, Debug)]
pub struct Handle(Rc<Cell<bool>>);

impl Handle {
    /// Removes it. That may be done again, and from inside it.
    pub fn cancel(&self) {
        self.0.set(false);
    }

    /// Whether it is still to run.
    pub fn is_active(&self) -> bool {
        self.0.get()
    }
}

pub type Task<'a> = Pin<Box<dyn Future<Output = Result> + 'a>>;

pub struct Hooks<T: ?Sized>(RefCell<Vec<(Handle, Rc<T>)>>);

impl<T: ?Sized> Default for Hooks<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: ?Sized> Hooks<T> {
    pub fn add(&self, hook: Rc<T>) -> Handle {
        let handle = Handle(Rc::new(Cell::new(true)));
        self.0.borrow_mut().push((handle.clone(), hook));
        handle
    }

    /// Those that there are now. One that is cancelled before its turn is passed over.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, Rc<T>)> + use<T> {
        // What a cancelled hook holds may add another as it is dropped.
        let mut all = self.0.take();
        all.retain(|(handle, _)| handle.is_active());
        self.0.borrow_mut().splice(..0, all.iter().cloned());
        all.into_iter().filter(|(handle, _)| handle.is_active())
    }

    pub fn clear(&self) {
        self.0.take().iter().for_each(|(handle, _)| handle.cancel());
    }
}
