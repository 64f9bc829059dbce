//! The request and the answer, a byte at a time, for `run.mjs`.

#![expect(unsafe_code, reason = "the names that are exported are the only ones in the module")]

use std::collections::VecDeque;
use std::sync::Mutex;

static BYTES: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());

#[unsafe(no_mangle)]
extern "C" fn push_request(byte: u8) {
    BYTES.lock().unwrap().push_back(byte);
}

/// Says whether the answer is one, and not an error.
#[unsafe(no_mangle)]
extern "C" fn work() -> bool {
    let mut bytes = BYTES.lock().unwrap();
    let answer = crate::answer(bytes.make_contiguous());
    let is_answer = answer.is_ok();
    *bytes = answer.unwrap_or_else(|error| error.to_string().into()).into();
    is_answer
}

/// The next byte, or -1 after the last.
#[unsafe(no_mangle)]
extern "C" fn pop_answer() -> i32 {
    BYTES.lock().unwrap().pop_front().map_or(-1, i32::from)
}
