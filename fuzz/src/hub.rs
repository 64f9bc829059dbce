//! A hub's directory and relay, which are given any messages and packets, among those of rooms in use.

#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| tickwright_net::run_hub_script(script));
