//! Where a new game gets Tickwright from.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use serde_json::Value;
use tickwright::Result;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, PartialEq)]
pub enum Library {
    /// The release of this tool's version.
    Released,
    /// The folder of the crate.
    Folder(PathBuf),
    Git {
        url: String,
        commit: Option<String>,
    },
}

impl Library {
    pub fn in_checkout(checkout: &Path) -> Result<Self> {
        let folder = std::path::absolute(checkout.join("crates").join("tickwright")).ok();
        let folder = folder.filter(|folder| folder.join("Cargo.toml").is_file());
        folder.map(Self::Folder).ok_or_else(|| {
            let checkout = checkout.display();
            format!("{checkout} is no checkout of Tickwright: it has no crates/tickwright").into()
        })
    }

    /// The one that this tool was built with, so that a web build fits the tool that binds it.
    pub fn of_this_tool() -> Self {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        (installed_programs().and_then(|record| Self::installed_from_git(&record)))
            .or_else(|| Self::in_checkout(sources?).ok())
            .unwrap_or(Self::Released)
    }

    /// `cargo install` records a package as `NAME VERSION (git+URL?branch=BRANCH#COMMIT)`.
    fn installed_from_git(record: &Value) -> Option<Self> {
        let start = format!("{} {VERSION} (git+", env!("CARGO_PKG_NAME"));
        let mut packages = record["installs"].as_object()?.keys();
        let source = packages.find_map(|key| key.strip_prefix(&start)?.strip_suffix(')'))?;
        let (url, commit) = source.rsplit_once('#')?;
        Some(Self::Git { url: url.split('?').next()?.into(), commit: Some(commit.into()) })
    }

    /// The keys of a dependency on it.
    pub fn to_toml(&self) -> String {
        // JSON's escapes are TOML's too.
        let key = |key, text: &str| format!("{key} = {}", Value::from(text));
        match self {
            Self::Released => key("version", VERSION),
            Self::Folder(folder) => key("path", &folder.to_string_lossy()),
            Self::Git { url, commit: None } => key("git", url),
            Self::Git { url, commit: Some(commit) } => key("git", url) + "\n" + &key("rev", commit),
        }
    }
}

impl fmt::Display for Library {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Released => write!(out, "version {VERSION}"),
            Self::Folder(folder) => folder.display().fmt(out),
            Self::Git { url, .. } => out.write_str(url),
        }
    }
}

/// What `cargo install` keeps beside the folder of the programs.
fn installed_programs() -> Option<Value> {
    let record = env::current_exe().ok()?.ancestors().nth(2)?.join(".crates2.json");
    serde_json::from_slice(&fs::read(record).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_from_git_gives_a_game_the_same_commit() {
        let from = |source: &str| {
            let other = "ripgrep 15.0.0 (git+file:///other#00)";
            let ours = format!("tickwright-cli {VERSION} ({source})");
            let record = json!({ "installs": { other: {}, ours: {} } });
            Library::installed_from_git(&record).map(|library| library.to_toml())
        };
        for source in ["git+file:///a/b#f00d", "git+file:///a/b?branch=main#f00d"] {
            assert_eq!(from(source).unwrap(), "git = \"file:///a/b\"\nrev = \"f00d\"");
        }
        assert_eq!(from("path+file:///a/b"), None);
    }
}
