//! One local player's actions.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tickwright_core::math::Vec2;
use tickwright_core::{Buttons, Result};

use super::bindings::Binding;
use super::keymap::Rebindable;
use super::switchboard::Listener;
use super::touch::TouchAction;
use super::{Action, Bindings, Control, Device, KeymapRow, Mouse, Signal};

/// An action is down while one of its controls is this far in, or further.
pub const THRESHOLD: f32 = 0.5;
/// With nothing taking them, no more of one action's edges than this wait.
const MOST_EDGES: usize = 256;

/// A local player, from [`Engine::player`](crate::Engine::player). Clones are the same player.
///
/// In their seat's [`Feed`](tickwright_core::Feed), [take](Self::take) their actions and make the
/// game's input from those.
#[derive(Clone)]
pub struct Player<A>(Arc<Mutex<Hands<A>>>);

/// What a player did during one tick.
#[derive(Clone, Debug)]
pub struct Actions<A> {
    /// Which actions are down, and which went down or up.
    pub buttons: Buttons,
    /// The cursor's pixel, if it is on the surface.
    pub cursor: Option<Vec2>,
    values: Vec<(A, f32)>,
}

impl<A: Action> Actions<A> {
    /// An action as an axis: the sum of its buttons and sticks, from -1 to 1, and of how far the mouse
    /// has moved since the tick before.
    pub fn value(&self, action: A) -> f32 {
        let own = self.values.iter().find(|(own, _)| (*own).into() == action.into());
        own.map_or(0.0, |(_, value)| *value)
    }
}

struct Hands<A> {
    bindings: Bindings<A>,
    /// The bindings that they were added with.
    defaults: Bindings<A>,
    context: usize,
    /// With none, every device is theirs.
    device: Option<Device>,
    cursor: Option<Vec2>,
    /// The controls that are not at rest.
    positions: BTreeMap<(Device, Control), f32>,
    motion: BTreeMap<Control, f32>,
    /// Those two for a touch screen, whose controls work actions directly, by their numbers.
    touched: BTreeMap<u8, f32>,
    dragged: BTreeMap<u8, f32>,
    /// How often everything has been released.
    releases: u64,
    /// How many presses and releases of each action no tick has had yet, and what was down in the last.
    edges: BTreeMap<u8, usize>,
    taken: Buttons,
}

impl<A: Action> Player<A> {
    pub(crate) fn new(bindings: Bindings<A>, device: Option<Device>) -> Self {
        Self(Arc::new(Mutex::new(Hands {
            defaults: bindings.clone(),
            bindings,
            context: 0,
            device,
            cursor: None,
            positions: BTreeMap::new(),
            motion: BTreeMap::new(),
            touched: BTreeMap::new(),
            dragged: BTreeMap::new(),
            releases: 0,
            edges: BTreeMap::new(),
            taken: Buttons::default(),
        })))
    }

    pub(crate) fn listener(&self) -> Weak<dyn Listener> {
        Arc::downgrade(&self.0) as Weak<_>
    }

    /// What they have done since the last call. Each press and each release is in exactly one answer:
    /// the second of two quick taps waits for the next.
    pub fn take(&self) -> Actions<A> {
        let hands = &mut *self.hands();
        for (action, edges) in &mut hands.edges {
            // They alternate, so any two are a press and a release.
            for _ in 0..(*edges).min(2) {
                *edges -= 1;
                match hands.taken.is_down(*action) {
                    true => hands.taken.release(*action),
                    false => hands.taken.press(*action),
                }
            }
        }
        let values = hands
            .actions()
            .iter()
            .map(|(action, own)| (*action, hands.value(*action, own)))
            .collect();
        hands.motion.clear();
        hands.dragged.clear();
        Actions { buttons: hands.taken.take(), cursor: hands.cursor, values }
    }

    /// Goes to another context. Whatever is down is released, and counts again once it is pressed again.
    pub fn switch_to(&self, context: &str) -> Result {
        let hands = &mut *self.hands();
        let context = hands.bindings.position(context)?;
        if context != hands.context {
            hands.release_all();
            hands.context = context;
        }
        Ok(())
    }

    /// Their bindings.
    pub fn bindings(&self) -> Bindings<A> {
        self.hands().bindings.clone()
    }

    /// Gives them others, and releases whatever is down. They stay in the context of the same name.
    pub fn rebind(&self, bindings: Bindings<A>) {
        self.hands().rebind(bindings);
    }

    fn hands(&self) -> MutexGuard<'_, Hands<A>> {
        lock(&self.0)
    }
}

fn lock<A>(hands: &Mutex<Hands<A>>) -> MutexGuard<'_, Hands<A>> {
    hands.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<A: Action> Rebindable for Mutex<Hands<A>> {
    fn name(&self) -> String {
        A::name()
    }

    fn device(&self) -> Option<Device> {
        lock(self).device
    }

    fn rows(&self) -> Vec<KeymapRow> {
        let hands = lock(self);
        hands.bindings.rows(hands.context)
    }

    fn set_control(&self, row: usize, control: Control) -> Result {
        lock(self).change_bindings(|bindings| bindings.set_control(row, control))
    }

    fn reset(&self) {
        let mut hands = lock(self);
        let defaults = hands.defaults.clone();
        hands.rebind(defaults);
    }

    fn to_toml(&self) -> Result<String> {
        lock(self).changes().to_toml()
    }

    fn apply(&self, toml: &str) -> Result {
        lock(self).change_bindings(|bindings| bindings.apply(toml))
    }

    fn save(&self, path: &Path) -> Result {
        lock(self).changes().save(path)
    }

    fn load(&self, path: &Path) -> Result {
        lock(self).change_bindings(|bindings| bindings.load(path))
    }
}

impl<A: Action> Listener for Mutex<Hands<A>> {
    fn hear(&self, signal: Signal) {
        let hands = &mut *lock(self);
        let holds = |device| hands.device.is_none_or(|own| own == device);
        match signal {
            Signal::Control(device, control, value) if holds(device) && value.is_finite() => {
                hands.set(device, control, value);
            }
            Signal::Cursor(pixel) if holds(Device::Desk) => hands.cursor = pixel,
            Signal::Unplugged(gone) => {
                hands.positions.retain(|(device, _), _| *device != gone);
                hands.note_edges();
            }
            Signal::FocusLost => hands.release_all(),
            Signal::Control(..) | Signal::Cursor(_) | Signal::TouchScreen => {}
        }
    }

    fn releases(&self) -> u64 {
        lock(self).releases
    }

    fn touch_actions(&self, player: usize) -> Vec<TouchAction> {
        let hands = lock(self);
        hands.bindings.touch_actions(hands.context, player)
    }

    fn touch(&self, values: BTreeMap<u8, f32>) {
        let mut hands = lock(self);
        hands.touched = values;
        hands.note_edges();
    }

    fn drag(&self, action: u8, distance: f32) {
        *lock(self).dragged.entry(action).or_default() += distance;
    }
}

impl<A: Action> Hands<A> {
    fn rebind(&mut self, bindings: Bindings<A>) {
        self.release_all();
        let context = self.bindings.contexts.get(self.context);
        self.context = context.and_then(|old| bindings.position(&old.name).ok()).unwrap_or(0);
        self.bindings = bindings;
    }

    fn changes(&self) -> Bindings<A> {
        self.bindings.changes_from(&self.defaults)
    }

    fn change_bindings(&mut self, change: impl FnOnce(&mut Bindings<A>) -> Result) -> Result {
        let mut bindings = self.bindings.clone();
        change(&mut bindings)?;
        self.rebind(bindings);
        Ok(())
    }

    fn actions(&self) -> &[(A, Vec<Binding>)] {
        self.bindings.contexts.get(self.context).map_or(&[], |context| &context.actions)
    }

    fn set(&mut self, device: Device, control: Control, value: f32) {
        if !control.is_motion() {
            return self.place(device, control, value);
        }
        *self.motion.entry(control).or_default() += value;
        if control == Mouse::Wheel.into() {
            self.place(device, control, value);
            self.place(device, control, 0.0);
        }
    }

    fn place(&mut self, device: Device, control: Control, position: f32) {
        match position {
            0.0 => self.positions.remove(&(device, control)),
            _ => self.positions.insert((device, control), position),
        };
        self.note_edges();
    }

    fn release_all(&mut self) {
        self.positions.clear();
        self.motion.clear();
        self.touched.clear();
        self.dragged.clear();
        self.releases += 1;
        self.note_edges();
    }

    /// The positions of a control on all devices, the way round that it is bound.
    fn positions_of(&self, binding: &Binding) -> impl Iterator<Item = f32> {
        let own = self.positions.iter().filter(|((_, control), _)| *control == binding.control);
        own.map(|(_, position)| binding.signed(*position))
    }

    /// Those of all of an action's controls, on a touch screen too.
    fn positions_for(&self, action: u8, bindings: &[Binding]) -> impl Iterator<Item = f32> {
        let bound = bindings.iter().flat_map(|binding| self.positions_of(binding));
        bound.chain(self.touched.get(&action).copied())
    }

    fn value(&self, action: A, bindings: &[Binding]) -> f32 {
        let held: f32 = self.positions_for(action.into(), bindings).sum();
        let dragged = self.dragged.get(&action.into()).copied().unwrap_or(0.0);
        let moved =
            bindings.iter().filter_map(|own| Some(own.signed(*self.motion.get(&own.control)?)));
        held.clamp(-1.0, 1.0) + moved.sum::<f32>() + dragged + 0.0
    }

    fn note_edges(&mut self) {
        for at in 0..self.actions().len() {
            let (action, bindings) = &self.actions()[at];
            let action = (*action).into();
            let is_down = self.positions_for(action, bindings).any(|own| own >= THRESHOLD);
            let edges = self.edges.entry(action).or_default();
            // An even count leaves it as the last tick had it.
            let was_down = self.taken.is_down(action) == edges.is_multiple_of(2);
            if is_down != was_down && !(is_down && *edges >= MOST_EDGES) {
                *edges += 1;
            }
        }
    }
}
