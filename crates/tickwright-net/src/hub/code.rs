//! A room's code: a few characters that one friend reads out and another types.

use std::fmt;
use std::str::FromStr;

use tickwright_core::{Error, Result, State};

use crate::Secrets;
use crate::error::error;

/// It has no vowel, so a code is no word. Of the letters that sound alike over a poor line, as B, D, P and T do,
/// it has one. It has no 0 or 1, which look like letters.
const ALPHABET: &[u8; 20] = b"CFHJKLMQRWXY23456789";
const SHORTEST: u32 = 6;
const LONGEST: u32 = 8;
/// A code is long enough that there are so many for each room, or else the longest.
const CODES_PER_ROOM: u64 = 1_000_000;

/// A room's code, such as `K7MQ4X`. When one is read, its case does not count, nor do spaces and dashes.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoomCode([u8; LONGEST as usize]);

impl RoomCode {
    /// For a hub that has so many rooms.
    pub(crate) fn draw(secrets: &mut Secrets, room_count: usize) -> Self {
        let base = ALPHABET.len() as u64;
        let is_enough = |length: &u32| base.pow(*length) / CODES_PER_ROOM > room_count as u64;
        let length = (SHORTEST..LONGEST).find(is_enough).unwrap_or(LONGEST);
        let mut code = [0; LONGEST as usize];
        for letter in &mut code[..length as usize] {
            *letter = ALPHABET[(secrets.next_u128() % u128::from(base)) as usize];
        }
        Self(code)
    }

    /// Whether a hub could have drawn it.
    pub(crate) fn is_drawn(self) -> bool {
        let length = self.0.iter().take_while(|letter| ALPHABET.contains(letter)).count();
        length >= SHORTEST as usize && self.0[length..].iter().all(|rest| *rest == 0)
    }
}

/// One that has come from a peer may have any bytes, and only its letters and digits are printed.
impl fmt::Display for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = self.0.into_iter().filter(u8::is_ascii_alphanumeric).map(char::from);
        f.pad(&letters.collect::<String>())
    }
}

impl fmt::Debug for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for RoomCode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_gap = |letter: &char| {
            letter.is_whitespace() || matches!(letter, '-' | '\u{2010}'..='\u{2015}')
        };
        let letters: String = text.chars().filter(|letter| !is_gap(letter)).collect();
        let is_plain = letters.bytes().all(|letter| letter.is_ascii_alphanumeric());
        if !is_plain || !(1..=LONGEST as usize).contains(&letters.len()) {
            return Err(error!(
                Argument,
                "{text:?} is not a room's code, which has up to {LONGEST} letters and digits"
            ));
        }
        let mut code = [0; LONGEST as usize];
        code[..letters.len()].copy_from_slice(letters.to_ascii_uppercase().as_bytes());
        Ok(Self(code))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_however_it_is_typed() -> Result {
        let code: RoomCode = "K7MQ4X".parse()?;
        for typed in ["k7mq4x", " K7M Q4X\n", "k7m-Q4x", "K7M\u{2013}Q4X", "K7M\u{a0}Q4X"] {
            assert_eq!(typed.parse::<RoomCode>()?, code);
        }
        for typed in ["", " - ", "K7MQ4XK7M", "K7MQ4É", "a:1"] {
            assert!(typed.parse::<RoomCode>().is_err(), "{typed}");
        }
        Ok(())
    }

    #[test]
    fn codes_grow_with_the_hub_up_to_eight_characters() {
        let mut secrets = Secrets::with_key([1; 32]);
        for (rooms, length) in [(0, 6), (63, 6), (64, 7), (1279, 7), (1280, 8), (1 << 30, 8)] {
            let code = RoomCode::draw(&mut secrets, rooms);
            assert!(code.is_drawn() && code.to_string().len() == length, "{code} among {rooms}");
        }
    }
}
