//! Measures Tickwright against its peers: `tickwright-benches [NAME...] [--json]`.

#![deny(unsafe_code)]

mod allocator;
mod harness;
mod ours;
mod peers;
mod report;
mod rows;
mod workload;

use std::process::ExitCode;

use harness::Row;

const USAGE: &str = "usage: tickwright-benches [NAME...] [--json]";

fn main() -> ExitCode {
    let mut names: Vec<String> =
        std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    if names.iter().any(|arg| arg == "--help" || arg == "-h") {
        println!("{USAGE}\nnames: {}", all_names());
        return ExitCode::SUCCESS;
    }
    if let [flag, address] = &names[..]
        && flag == ours::BOTS_FLAG
    {
        ours::bots(address).expect("the bots play to the end");
        return ExitCode::SUCCESS;
    }
    let json = names.extract_if(.., |arg| arg == "--json").count() > 0;
    let rows = match select(&names) {
        Ok(rows) => rows,
        Err(name) => {
            eprintln!("error: no benchmark is named `{name}`\n{USAGE}\nnames: {}", all_names());
            return ExitCode::from(2);
        }
    };
    if cfg!(debug_assertions) {
        eprintln!("warning: these timings mean little; build with --release");
    }

    let mut comparisons = Vec::new();
    let mut status = ExitCode::SUCCESS;
    for row in rows {
        match harness::compare(row) {
            Ok(comparison) => comparisons.push(comparison),
            Err(disagreement) => {
                eprintln!("error: {disagreement}");
                status = ExitCode::FAILURE;
            }
        }
    }
    print!("{}", if json { report::json(&comparisons) } else { report::table(&comparisons) });
    status
}

/// The named rows, or all of them if none is named. The error is the first unknown name.
fn select(names: &[String]) -> Result<Vec<&'static Row>, &String> {
    if names.is_empty() {
        return Ok(rows::all().collect());
    }
    names.iter().map(|name| rows::all().find(|row| row.name == name).ok_or(name)).collect()
}

fn all_names() -> String {
    rows::all().map(|row| row.name).collect::<Vec<_>>().join(", ")
}
