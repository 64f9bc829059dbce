//! Slots in a browser.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use js_sys::wasm_bindgen::JsValue;

use super::Storage;
use super::storage::escape;

/// The page's local storage, in which a write is all or nothing. It holds what each key starts with.
pub struct LocalStorage(String);

impl LocalStorage {
    /// Unless this is not a page.
    pub fn for_game(game: &str) -> Option<Self> {
        web_sys::window().map(|_| Self(format!("{}/saves/", escape(game))))
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.0)
    }
}

fn storage() -> io::Result<web_sys::Storage> {
    let storage = web_sys::window().map(|window| window.local_storage()).transpose();
    storage.map_err(failed)?.flatten().ok_or_else(|| io::Error::other("the page has no storage"))
}

fn failed(cause: JsValue) -> io::Error {
    io::Error::other(String::from(js_sys::Error::from(cause).to_string()))
}

impl Storage for LocalStorage {
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        storage()?.set_item(&self.key(name), &STANDARD.encode(bytes)).map_err(failed)
    }

    fn read(&self, name: &str) -> io::Result<Box<dyn Read + '_>> {
        let text = storage()?.get_item(&self.key(name)).map_err(failed)?;
        let bytes = STANDARD.decode(text.ok_or(io::ErrorKind::NotFound)?);
        Ok(Box::new(io::Cursor::new(bytes.map_err(io::Error::other)?)))
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        let (storage, key) = (storage()?, self.key(name));
        storage.get_item(&key).map_err(failed)?.ok_or(io::ErrorKind::NotFound)?;
        storage.remove_item(&key).map_err(failed)
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let storage = storage()?;
        let keys =
            (0..storage.length().map_err(failed)?).filter_map(|nth| storage.key(nth).ok()?);
        Ok(keys.filter_map(|key| key.strip_prefix(&self.0).map(str::to_owned)).collect())
    }
}
