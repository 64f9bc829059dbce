//! `web`.

mod build;
mod function_order;
mod serve;

use std::path::PathBuf;

use tickwright::Result;
use tickwright::cli::{Report, Verdict};

#[derive(clap::Args)]
pub struct Web {
    /// In a workspace, the game's package
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,

    /// Build with this profile of cargo's [default: release, optimised for size]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,

    /// Make the site from this module, which is built already, and the `assets` in this folder
    #[arg(long, value_name = "FILE", conflicts_with_all = ["package", "profile"], requires = "out")]
    module: Option<PathBuf>,

    /// Write the site into this folder [default: sites/NAME, in cargo's target folder]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,

    /// Serve it on this port of this machine alone. With 0 it picks one
    #[arg(long, default_value_t = 8080)]
    port: u16,

    /// Only build it
    #[arg(long, conflicts_with = "port")]
    no_serve: bool,
}

pub fn web(options: &Web, json: bool) -> Result<Verdict> {
    // A port that is taken is better known before a build than after it.
    let server = (!options.no_serve).then(|| serve::listen(options.port)).transpose()?;
    let site = build::build(options)?;
    let mut report = Report::default();
    report.row("url", server.as_ref().map(|server| format!("http://{}/", server.server_addr())));
    report.row("folder", site.folder.display().to_string());
    report.json("bytes", site.bytes).json("compressed_bytes", site.compressed_bytes);
    let [plain, compressed] = [site.bytes, site.compressed_bytes].map(|bytes| bytes as f64 / 1e6);
    report
        .text("size", format_args!("{plain:.1} MB, or {compressed:.1} MB with gzip"))
        .print(json)?;
    server.iter().for_each(|server| serve::serve(server, &site.folder));
    Ok(Verdict::Success)
}
