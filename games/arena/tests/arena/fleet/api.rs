//! All that the stand-in for the sidecar of Agones takes and gives. `shared.rs` checks it against Agones's own
//! description of its API.

use serde_json::{Value, json};

pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    /// A request has to have these very fields, of these types.
    pub request: Option<Value>,
    pub answer: Value,
}

pub fn routes() -> Vec<Route> {
    let report = |path| Route { method: "POST", path, request: Some(json!({})), answer: json!({}) };
    let ports = json!([{ "name": "default", "port": 7777 }]);
    vec![
        report("/ready"),
        report("/health"),
        report("/allocate"),
        report("/shutdown"),
        Route {
            method: "GET",
            path: "/gameserver",
            request: None,
            answer: json!({ "status": { "state": "Scheduled", "address": "203.0.113.7", "ports": ports } }),
        },
        Route {
            method: "PUT",
            path: "/metadata/annotation",
            request: Some(json!({ "key": "", "value": "" })),
            answer: json!({}),
        },
    ]
}
