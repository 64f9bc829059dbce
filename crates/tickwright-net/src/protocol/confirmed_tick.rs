//! A tick as the server ran it, which is all that input sync sends while a match goes on.
//!
//! One tick's journal is much like the last: the same seats, with inputs that have barely changed. So it
//! goes as a difference from the one before. Ticks are reliable messages, so both sides always have that.
//!
//! In a crowd somebody's input is always late, and one that is missing would shift all those after it. So a
//! tick first lists the seats that have gained or lost an input, and the journal before is lined up with that.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::netcode::SeatInputs;
use tickwright_core::{Field, Hash, Journal, Result, Seat};

use super::delta;
use super::wire::{Reader, put};
use crate::error::malformed;
use crate::limits;

const HASH_BYTES: usize = 16;

pub struct ConfirmedTick {
    /// How many ticks with empty journals come before it. There are none but in time warp.
    pub empty_ticks_before: u64,
    pub journal: Journal,
    /// Of the world after the tick.
    pub hash: Hash,
}

impl ConfirmedTick {
    /// Encodes it as a difference from `last_journal`, which becomes this one's.
    pub fn encode(mut self, last_journal: &mut Vec<u8>) -> Vec<u8> {
        // The inputs are put first, where commands cannot shift them from one tick to the next.
        let inputs = self.journal.replace_inputs(Vec::new());
        let toggled = toggled_seats(last_journal, &inputs);
        let journal = (inputs, self.journal).to_bytes();

        let mut out = self.hash.to_bytes();
        put(&mut out, self.empty_ticks_before);
        write_seats(&toggled, &mut out);
        delta::write_sized(&lined_up(last_journal, &toggled), &journal, &mut out);
        *last_journal = journal;
        out
    }

    /// Decodes a difference from `last_journal`, which becomes this one's.
    pub fn decode(bytes: &[u8], last_journal: &mut Vec<u8>) -> Result<Self> {
        let mut input = Reader(bytes);
        let hash = Hash::from_bytes(input.take(HASH_BYTES)?)?;
        let empty_ticks_before = input.number()?;
        let base = lined_up(last_journal, &read_seats(&mut input)?);
        *last_journal = delta::read_sized(&base, limits::MESSAGE_BYTES, &mut input)?;

        let (inputs, mut journal) = <(SeatInputs, Journal)>::from_bytes(last_journal)?;
        journal.replace_inputs(inputs);
        Ok(Self { empty_ticks_before, journal, hash })
    }

    /// How many ticks it moves a simulation on by.
    pub fn span(&self) -> u64 {
        self.empty_ticks_before + 1
    }
}

/// The first tick has no journal before it, which counts as an empty one.
fn unpack(journal: &[u8]) -> (SeatInputs, Journal) {
    Field::from_bytes(journal).unwrap_or_default()
}

/// The seats that have an input in only one of the two, in order.
fn toggled_seats(last_journal: &[u8], inputs: &SeatInputs) -> Vec<Seat> {
    let seats = |inputs: &SeatInputs| inputs.iter().map(|(seat, _)| *seat).collect::<BTreeSet<_>>();
    let (last_inputs, _) = unpack(last_journal);
    seats(&last_inputs).symmetric_difference(&seats(inputs)).copied().collect()
}

/// A journal without the inputs of those of the seats that have one, and with a guess for the rest of them.
fn lined_up<'a>(journal: &'a [u8], toggled: &[Seat]) -> Cow<'a, [u8]> {
    if toggled.is_empty() {
        return Cow::Borrowed(journal);
    }
    let (inputs, rest) = unpack(journal);
    // Any input has the right type, and most likely the right length.
    let guess = inputs.first().map(|(_, input)| input.clone());
    let guess = guess.filter(|input| input.to_bytes().len() <= limits::INPUT_BYTES);
    let mut inputs: BTreeMap<_, _> = inputs.into_iter().collect();
    for seat in toggled {
        if inputs.remove(seat).is_none()
            && let Some(guess) = &guess
        {
            inputs.insert(*seat, guess.clone());
        }
    }
    Cow::Owned((SeatInputs::from_iter(inputs), rest).to_bytes())
}

/// Writes a count, and the step to each seat from the one before.
fn write_seats(seats: &[Seat], out: &mut Vec<u8>) {
    put(out, seats.len() as u64);
    let mut last = 0;
    for seat in seats {
        put(out, (seat.0 - last).into());
        last = seat.0;
    }
}

fn read_seats(input: &mut Reader<'_>) -> Result<Vec<Seat>> {
    let mut seats = Vec::new();
    let mut last = 0u16;
    for _ in 0..input.size(1 << u16::BITS, "a list of seats")? {
        let next = u16::try_from(input.number()?).ok().and_then(|step| last.checked_add(step));
        last = next.ok_or_else(|| malformed("a seat's number is too high"))?;
        seats.push(Seat(last));
    }
    Ok(seats)
}

#[cfg(test)]
mod tests {
    use tickwright_core::{Random, State};

    use super::*;

    #[derive(State, Clone)]
    struct Stick([i8; 2]);

    #[test]
    fn a_crowds_tick_costs_what_has_changed_though_some_inputs_are_always_missing() -> Result {
        let mut random = Random::new(1);
        let mut sticks = vec![Stick([0, 0]); 1000];
        let (mut at_server, mut at_client) = (Vec::new(), Vec::new());
        for tick in 0..20 {
            let mut journal = Journal::default();
            for (seat, stick) in (0..).zip(&mut sticks) {
                if random.chance(0.1)? {
                    stick.0 = [random.whole(-9..=9)?, random.whole(-9..=9)?];
                }
                if random.chance(0.98)? {
                    journal.set_input(Seat(seat), stick.clone());
                }
            }
            let hash = Hash::from_bytes(&[7; HASH_BYTES])?;
            let confirmed = ConfirmedTick { empty_ticks_before: 0, journal: journal.clone(), hash };
            let bytes = confirmed.encode(&mut at_server);
            assert!(ConfirmedTick::decode(&bytes, &mut at_client)?.journal == journal);
            assert!(tick == 0 || bytes.len() < 1000, "{} bytes", bytes.len());
        }
        Ok(())
    }
}
