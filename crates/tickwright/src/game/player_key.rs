//! The key by which a match knows this player again, kept in the game's data folder or the page's local storage.

use crate::engine::log::{Level, Logger};
use crate::net::PlayerKey;
use crate::{Game, Result};

impl Game {
    /// It is made the first time. A player who can store nothing has none, and comes to every match as a newcomer.
    pub(crate) fn player_key(&self) -> Option<PlayerKey> {
        let kept = keep(self.name).inspect_err(|error| {
            Logger::new("game")
                .log(Level::Info, format_args!("a saved match will not know this player: {error}"));
        });
        kept.ok()
    }
}

#[cfg(not(target_family = "wasm"))]
fn keep(game: &str) -> Result<PlayerKey> {
    use crate::user_files::{FileKind, Readers, make_data_folder};

    const HEADING: &str = "A Tickwright player's secret key, version 1:";
    const FILE: FileKind = FileKind::new("a player's key", Readers::Owner, |_, start| {
        start.starts_with(HEADING.as_bytes())
    });

    let path = make_data_folder(game)?.join("player.key");
    let stored = std::fs::read_to_string(&path).unwrap_or_default();
    if let Some(key) = stored.strip_prefix(HEADING).and_then(|digits| digits.parse().ok()) {
        return Ok(key);
    }
    let key = PlayerKey::new()?;
    let written = FILE.write(&path, format!("{HEADING}\n{key}\n").as_bytes());
    written.map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
    Ok(key)
}

#[cfg(target_family = "wasm")]
fn keep(game: &str) -> Result<PlayerKey> {
    const LOCKED: &str = "the page's storage is full or locked";
    let storage =
        web_sys::window().and_then(|window| window.local_storage().ok()?).ok_or(LOCKED)?;
    let name = format!("{game}/player-key");
    if let Some(key) = storage.get_item(&name).ok().flatten().and_then(|digits| digits.parse().ok())
    {
        return Ok(key);
    }
    let key = PlayerKey::new()?;
    storage.set_item(&name, &key.to_string()).map_err(|_| LOCKED)?;
    Ok(key)
}
