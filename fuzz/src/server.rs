//! A match in which the datagrams that come to the server are altered.

#![no_main]

use tickwright_fuzz::tamper::{Victim, play};

libfuzzer_sys::fuzz_target!(|script: &[u8]| play(Victim::Server, script));
