//! A ready-made input: buttons with exact edges.
//!
//! `Buttons` is beside the other field types because a [`Visitor`] has to find it inside any input.

use super::decoder::Decoder;
use super::plain::Plain;
use super::schema::{NodeId, SchemaBuilder, record};
use super::{Field, State, Visitor, name_key};
use crate::error::Result;

/// Up to 64 buttons, numbered from 0: which are down, and which went down or up during one tick.
///
/// A tap that falls within a tick is both pressed and released in it, and is not down. A stand-in
/// for a missing input keeps what is down, and has no edges. Higher numbers are never down.
///
/// ```
/// # use tickwright_core::Buttons;
/// const JUMP: u8 = 0;
///
/// let mut device = Buttons::default();
/// device.press(JUMP);
/// device.release(JUMP);
///
/// let input = device.take();
/// assert!(input.pressed(JUMP) && input.released(JUMP) && !input.is_down(JUMP));
/// assert!(!device.take().pressed(JUMP));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons {
    down: u64,
    pressed: u64,
    released: u64,
}

fn bit(button: impl Into<u8>) -> u64 {
    1u64.unbounded_shl(button.into().into())
}

impl Buttons {
    /// Notes that a button went down, unless it is already.
    pub fn press(&mut self, button: impl Into<u8>) {
        let bit = bit(button);
        self.pressed |= bit & !self.down;
        self.down |= bit;
    }

    /// Notes that a button went up, unless it is already.
    pub fn release(&mut self, button: impl Into<u8>) {
        let bit = bit(button);
        self.released |= bit & self.down;
        self.down &= !bit;
    }

    /// The input for one tick. Its edges are then cleared here, so that each is seen once.
    #[must_use]
    pub fn take(&mut self) -> Self {
        let input = *self;
        self.clear_edges();
        input
    }

    /// Whether the button is down at the end of the tick.
    pub fn is_down(&self, button: impl Into<u8>) -> bool {
        self.down & bit(button) != 0
    }

    /// Whether it went down during the tick.
    pub fn pressed(&self, button: impl Into<u8>) -> bool {
        self.pressed & bit(button) != 0
    }

    /// Whether it went up during the tick.
    pub fn released(&self, button: impl Into<u8>) -> bool {
        self.released & bit(button) != 0
    }

    pub(crate) fn clear_edges(&mut self) {
        self.pressed = 0;
        self.released = 0;
    }

    /// Gives it the edges that lead to it from the buttons of the tick before.
    pub(crate) fn follow(&mut self, before: Self) {
        self.pressed = self.down & !before.down;
        self.released = before.down & !self.down;
    }

    fn words(&self) -> [u64; 3] {
        [self.down, self.pressed, self.released]
    }
}

impl State for Buttons {
    fn name() -> String {
        "Buttons".into()
    }
    fn key() -> u64 {
        const { name_key("Buttons") }
    }
}

/// Written by hand, since the derive would not show the buttons to a visitor.
impl Field for Buttons {
    const PLAIN: Plain = <[u64; 3]>::PLAIN;

    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        schema.structure::<Self>(|schema| {
            let word = u64::describe(schema);
            record("", &[("down", word), ("pressed", word), ("released", word)])
        })
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.words().encode(out);
    }
    fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
        self.words().put_plain(out, raw);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        <[u64; 3]>::decode(input).map(|[down, pressed, released]| Self { down, pressed, released })
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        visitor.buttons(self);
    }
}

/// Shows a function all the buttons in a value.
pub struct EachButtons<F>(pub F);

impl<F: FnMut(&mut Buttons)> Visitor for EachButtons<F> {
    fn buttons(&mut self, buttons: &mut Buttons) {
        (self.0)(buttons);
    }
}

/// Shows a function each of an input's buttons, with those that have the same place in an earlier one.
pub fn pair_buttons<I: State>(input: &mut I, mut earlier: I, pair: fn(&mut Buttons, Buttons)) {
    let mut before = Vec::new();
    earlier.visit(&mut EachButtons(|buttons: &mut Buttons| before.push(*buttons)));
    let mut before = before.into_iter();
    input.visit(&mut EachButtons(|buttons: &mut Buttons| {
        pair(buttons, before.next().unwrap_or_default());
    }));
}

/// Adds to an input the presses and releases of the one that it replaces within a tick.
pub fn keep_edges<I: State>(input: &mut I, replaced: I) {
    pair_buttons(input, replaced, |buttons, before| {
        buttons.pressed |= before.pressed;
        buttons.released |= before.released;
    });
}
