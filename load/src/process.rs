//! The process that is measured, and what it uses.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use tickwright::Result;

/// Dropping it ends the process.
pub struct Process {
    pub child: Child,
    output: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| format!("cannot start {command:?}: {cause}"))?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { child, output })
    }

    pub fn read_line(&mut self) -> Result<String> {
        let mut line = String::new();
        self.output.read_line(&mut line).map_err(|cause| cause.to_string())?;
        Ok(line.trim().to_owned())
    }

    pub fn resident_kilobytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()));
        let status = status.expect("this needs Linux");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kibibytes =
            line.and_then(|line| line.trim_end_matches("kB").trim().parse::<f64>().ok());
        kibibytes.expect("the process is running") * 1.024
    }

    /// The share of a core that all of its threads use, with the kernel's part, while something is done here.
    pub fn cores_used(&self, work: impl FnOnce() -> Result) -> Result<f64> {
        let began_at = Instant::now();
        let before = self.processor_seconds();
        work()?;
        Ok((self.processor_seconds() - before) / began_at.elapsed().as_secs_f64())
    }

    fn processor_seconds(&self) -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id()));
        let nanoseconds = threads.expect("this needs Linux").flatten().filter_map(|thread| {
            let times = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
            times.split(' ').next()?.parse::<f64>().ok()
        });
        nanoseconds.sum::<f64>() / 1e9
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
