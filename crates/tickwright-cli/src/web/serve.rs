//! Serving a folder to a browser on this machine.

use std::fs::File;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use tickwright::Result;
use tiny_http::{Header, Response, Server};

pub fn listen(port: u16) -> Result<Server> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port));
    Ok(server.map_err(|cause| {
        format!("cannot listen on port {port}: {cause}; `--port` gives another")
    })?)
}

/// It goes on until the process is ended.
pub fn serve(server: &Server, folder: &Path) {
    for request in server.incoming_requests() {
        let found =
            find(folder, request.url()).and_then(|path| Some((File::open(&path).ok()?, path)));
        let Some((file, path)) = found else {
            _ = request
                .respond(Response::from_string("There is no such file.").with_status_code(404));
            continue;
        };
        let kind = match path.extension().and_then(|own| own.to_str()) {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some("wasm") => "application/wasm",
            _ => "application/octet-stream",
        };
        let headers = [("Content-Type", kind), ("Cache-Control", "no-cache")];
        let headers =
            headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
        // With its length, and not in chunks, so that the page can show how far it has got.
        let response = Response::from_file(file).with_chunked_threshold(usize::MAX);
        _ = request.respond(headers.fold(response, Response::with_header));
    }
}

/// The file at an address, unless that leads out of the folder.
fn find(folder: &Path, url: &str) -> Option<PathBuf> {
    let path = percent_encoding::percent_decode_str(url.split('?').next()?).decode_utf8().ok()?;
    let name =
        Some(path.trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let (folder, file) = (folder.canonicalize().ok()?, folder.join(name).canonicalize().ok()?);
    (file.starts_with(folder) && file.is_file()).then_some(file)
}

#[test]
fn no_address_leads_out_of_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let site = outer.path().join("site");
    std::fs::create_dir(&site).unwrap();
    for file in ["secret", "site/index.html", "site/a b"] {
        std::fs::write(outer.path().join(file), "").unwrap();
    }
    for url in ["/", "/?join=x/../y", "/a%20b"] {
        assert!(find(&site, url).is_some(), "{url}");
    }
    let absolute = format!("/{}", outer.path().join("secret").display());
    for url in ["/../secret", "/%2e%2e/secret", "/..%2fsecret", &absolute, "/%00", "/."] {
        assert_eq!(find(&site, url), None, "{url}");
    }
}
