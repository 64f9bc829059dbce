//! Files from a web server, in a browser.

use std::io;

use futures_channel::oneshot;
use gloo_net::http::Request;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{AssetSource, MAX_FILE_BYTES};

/// `%` is escaped with the rest, so that the browser cannot find a `..` where we saw none.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The root's address, which may be relative to the page.
pub struct Http(pub String);

impl AssetSource for Http {
    async fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let slash = if self.0.is_empty() || self.0.ends_with('/') { "" } else { "/" };
        let url = format!("{}{slash}{}", self.0, utf8_percent_encode(path, ESCAPED));
        // The browser's futures are not `Send`, so only their result leaves the task.
        let (sender, receiver) = oneshot::channel();
        wasm_bindgen_futures::spawn_local(async move { _ = sender.send(get(&url).await) });
        receiver.await.map_err(io::Error::other)?
    }
}

async fn get(url: &str) -> io::Result<Vec<u8>> {
    let failed = |cause: gloo_net::Error| io::Error::other(format!("{url}: {cause}"));
    let response = Request::get(url).send().await.map_err(failed)?;
    if !response.ok() {
        return Err(io::Error::other(format!("{url} answered {}", response.status())));
    }
    let length = response.headers().get("content-length").and_then(|text| text.parse().ok());
    if length.is_some_and(|length: u64| length > MAX_FILE_BYTES) {
        return Err(io::Error::other(format!("{url} is larger than 1 GiB")));
    }
    response.binary().await.map_err(failed)
}
