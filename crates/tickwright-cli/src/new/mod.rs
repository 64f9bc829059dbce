//! `new`.

mod library;
mod name;

use std::path::{Path, PathBuf};
use std::{fs, io};

use library::Library;
use tickwright::Result;
use tickwright::cli::{Report, Verdict};

const MANIFEST: &str = include_str!("../../template/Cargo.toml.in");
const README: &str = include_str!("../../template/README.md");
/// The files that are the same in every game.
const COPIED: [(&str, &str); 5] = [
    ("src/main.rs", include_str!("../../template/src/main.rs")),
    ("yard.toml", include_str!("../../template/yard.toml")),
    ("clippy.toml", include_str!("../../template/clippy.toml")),
    ("rustfmt.toml", "use_small_heuristics = \"Max\"\n"),
    (".gitignore", "/target\n*.save\n*.replay\n*.pem\n*-desync-*.txt\n"),
];

#[derive(clap::Args)]
pub struct New {
    /// The folder to make. It may be there already, if it has none of the game's files
    folder: PathBuf,

    /// Call the game this [default: the folder's name]
    #[arg(long)]
    name: Option<String>,

    /// Take Tickwright from this checkout [default: from where this tool came]
    #[arg(long, value_name = "FOLDER")]
    path: Option<PathBuf>,

    /// Take Tickwright from this git repository
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
}

pub fn new(New { folder, name, path, git }: New, json: bool) -> Result<Verdict> {
    let name = name::checked(name.unwrap_or_else(|| name_of(&folder)))?;
    // Cargo puts the folder on the search path of each program that it runs.
    if let Err(cause) = std::env::join_paths(std::path::absolute(&folder)) {
        return Err(format!("cargo cannot build in {}: {cause}", folder.display()).into());
    }
    let library = match (path, git) {
        (Some(checkout), _) => Library::in_checkout(&checkout)?,
        (None, Some(url)) if !url.contains("://") => {
            return Err(format!("`{url}` is not a URL; for a folder, use `--path`").into());
        }
        (None, Some(url)) => Library::Git { url, commit: None },
        (None, None) => Library::of_this_tool(),
    };
    let manifest = MANIFEST.replace("{name}", &name).replace("{source}", &library.to_toml());
    let readme = README.replace("{name}", &name);
    let files = [&[("Cargo.toml", &*manifest), ("README.md", &readme)], &COPIED[..]].concat();

    let mut paths = files.iter().map(|(path, _)| folder.join(path));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{} is there already; choose another folder", taken.display()).into());
    }
    write(&folder, &files)
        .map_err(|cause| format!("cannot make a game in {}: {cause}", folder.display()))?;

    let mut report = Report::default();
    report.row("name", name).row("folder", folder.display().to_string());
    report.row("library", library.to_string());
    report.prose("Play it with `cargo run` in that folder. Its README.md has the rest.");
    report.print(json)?;
    Ok(Verdict::Success)
}

fn name_of(folder: &Path) -> String {
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    whole.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Writes all of them or none, so that it can be tried again.
fn write(folder: &Path, files: &[(&str, &str)]) -> io::Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    let written = files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text));
    if written.is_err() {
        files.iter().for_each(|(path, _)| _ = fs::remove_file(folder.join(path)));
    }
    written
}
