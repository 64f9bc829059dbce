//! Inputs: one value for each seat and tick, with a stand-in where one is missing.

use std::any::TypeId;
use std::ops::Deref;
use std::sync::Arc;

use super::neutral::Neutral;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::registry::{AsVector, Message, spelling};
use crate::seat::Seat;
use crate::state::{Buttons, EachButtons, Packed, State};
use crate::store::{ColumnId, Values};
use crate::world::{Declared, InputSpec, Loans, Param, Rulebook, World};

/// A seat's input for a tick. It dereferences to the value.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::Input")]
#[non_exhaustive]
pub struct Input<I> {
    /// Whose it is.
    pub seat: Seat,
    /// The input.
    pub value: I,
    /// Whether it came from the seat, and is not a stand-in: one that is predicted from the one
    /// before, or is neutral since its player is [away](World::is_away).
    pub is_real: bool,
}

impl<I> Deref for Input<I> {
    type Target = I;
    fn deref(&self) -> &I {
        &self.value
    }
}

/// Reads the tick's inputs. A seat has one from its first real input until its player leaves, or
/// another joins, or it is away and there is no [neutral input](crate::Rules::neutral_input).
pub struct Inputs<'w, I>(&'w Values<Input<I>>);

/// The inputs are a paged vector in order of seat, so that a tick saves the old ones without
/// allocating.
type Held<I> = AsVector<Input<I>>;

impl<'w, I: State> Inputs<'w, I> {
    /// One seat's input.
    pub fn get(&self, seat: Seat) -> Option<&'w Input<I>> {
        self.0.at(self.position(seat).ok()?)
    }

    /// Every seat's input, in order.
    pub fn iter(&self) -> impl Iterator<Item = &'w Input<I>> + use<'w, I> {
        self.0.pages().iter().flat_map(|page| &page.items)
    }

    fn position(&self, seat: Seat) -> Result<usize, usize> {
        let pages = self.0.pages().iter();
        let at = pages.map(|page| page.items.partition_point(|input| input.seat < seat)).sum();
        if self.0.at(at).is_some_and(|input| input.seat == seat) { Ok(at) } else { Err(at) }
    }
}

impl<I: State> Param for Inputs<'_, I> {
    type State = ColumnId;
    type Item<'w> = Inputs<'w, I>;

    fn declare(declared: &mut Declared<'_>) -> ColumnId {
        declared.book.add_input::<I>();
        declared.read::<Held<I>>()
    }
    fn fetch<'w>(column: &ColumnId, loans: &mut Loans<'w>) -> Result<Inputs<'w, I>> {
        Ok(Inputs(loans.lent.read(*column)))
    }
    fn lend<'a>(inputs: &'a mut Inputs<'_, I>, _: Entity) -> Inputs<'a, I> {
        Inputs(inputs.0)
    }
}

impl Rulebook {
    pub(crate) fn add_input<I: State>(&mut self) {
        match &self.input {
            None => {}
            Some(known) if known.type_id == TypeId::of::<I>() => return,
            Some(InputSpec { name, .. }) => {
                let fault =
                    error!(Rules, "a game has one input type, not `{name}` and `{}`", I::name());
                return self.fault(fault);
            }
        }
        self.add_message::<I>(Message::Input);
        self.register::<Held<I>>();
        self.input = Some(InputSpec {
            type_id: TypeId::of::<I>(),
            name: I::name(),
            predict: Arc::new(without_edges::<I> as fn(&I) -> I),
            has_custom_predictor: false,
            neutral: Arc::new(Neutral::<I>::of_type()),
            has_custom_neutral: false,
            apply: apply::<I>,
            is_steady: is_steady::<I>,
            forget: forget::<I>,
            predict_packed: |world, last| Some(Packed::new(&predictor::<I>(world)(&last.get()?))),
        });
    }

    pub(crate) fn set_predictor<I: State>(&mut self, predict: fn(&I) -> I) {
        self.add_input::<I>();
        if let Some(input) = self.input.as_mut().filter(|input| input.type_id == TypeId::of::<I>())
        {
            input.predict = Arc::new(predict);
            input.has_custom_predictor = true;
        }
    }

    pub(crate) fn set_neutral<I: State>(&mut self, rule: fn(&I) -> I) {
        self.add_input::<I>();
        if let Some(input) = self.input.as_mut().filter(|input| input.type_id == TypeId::of::<I>())
        {
            input.neutral = Arc::new(Neutral::Rule(rule));
            input.has_custom_neutral = true;
        }
    }
}

fn without_edges<I: State>(last: &I) -> I {
    let mut next = last.clone();
    next.visit(&mut EachButtons(Buttons::clear_edges));
    next
}

const THE_INPUT: &str = "this is the rules' input type";

fn predictor<I: State>(world: &World) -> fn(&I) -> I {
    let predict = world.book.input.as_ref().and_then(|input| input.predict.downcast_ref());
    *predict.expect(THE_INPUT)
}

fn neutral<I: State>(world: &World) -> &Neutral<I> {
    world.book.input.as_ref().and_then(|input| input.neutral.downcast_ref()).expect(THE_INPUT)
}

fn held<I: State>(world: &mut World) -> &mut Values<Input<I>> {
    let column = world.book.find::<Held<I>>().expect(THE_INPUT);
    world.store.column_mut(column).values
}

fn is_steady<I: State>(world: &World) -> bool {
    let (predict, inputs) = (predictor::<I>(world), world.inputs::<I>().expect(THE_INPUT));
    inputs.iter().all(|input| {
        if input.is_real {
            false
        } else if world.is_away(input.seat) {
            neutral::<I>(world).after(input).is_some_and(|next| next.same(input))
        } else {
            predict(input).same(input)
        }
    })
}

fn apply<I: State>(world: &mut World, real: &[(Seat, Packed)]) -> Result {
    if real.is_empty() && is_steady::<I>(world) {
        return Ok(());
    }
    let is_missing = |seat: &Seat| real.binary_search_by_key(seat, |(sender, _)| *sender).is_err();
    let inputs = world.inputs::<I>().expect(THE_INPUT);
    let of_the_away: Vec<_> = (world.away_seats().filter(is_missing))
        .filter_map(|seat| Some((seat, neutral::<I>(world).after(inputs.get(seat)?))))
        .collect();

    let predict = predictor::<I>(world);
    let held = held::<I>(world);
    for index in 0..held.len() {
        if let Some(input) = held.at_mut(index).filter(|input| is_missing(&input.seat)) {
            input.value = predict(&input.value);
            input.is_real = false;
        }
    }
    for (seat, value) in of_the_away {
        let Ok(at) = Inputs(held).position(seat) else { continue };
        match value {
            Some(value) => held.put(at, Input { seat, value, is_real: false }),
            None => held.splice(at..at + 1, None),
        }
    }
    for (seat, value) in real {
        let input = Input { seat: *seat, value: value.unpack()?, is_real: true };
        match Inputs(held).position(*seat) {
            Ok(at) => held.put(at, input),
            Err(at) => held.splice(at..at, Some(input)),
        }
    }
    Ok(())
}

fn forget<I: State>(world: &mut World, seat: Seat) {
    let held = held::<I>(world);
    if let Ok(at) = Inputs(held).position(seat) {
        held.splice(at..at + 1, None);
    }
}

/// Inputs.
impl World {
    /// The seats' inputs: for the running tick, or between ticks for the last one.
    pub fn inputs<I: State>(&self) -> Result<Inputs<'_, I>> {
        let column = self.book.find::<Held<I>>().ok_or_else(|| {
            let name = spelling::<I>();
            error!(
                Unregistered,
                "the rules do not know the input `{name}`; add `.input::<{name}>()` to them"
            )
        })?;
        Ok(Inputs(self.store.column(column).values))
    }
}
