//! The program itself. `cargo xtask golden` compares its hashes, those of this build among them.

use std::process::{Command, Stdio};

#[test]
fn a_request_that_is_none_gets_no_hashes() {
    let output = Command::new(env!("CARGO_BIN_EXE_golden")).stdin(Stdio::null()).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("no such request"));
}
