//! The stand-in for the sidecar of Agones, against the description of its API in the shared folder. That is
//! `TICKWRIGHT_SHARED` or else `../shared`, both from the root of the project.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

#[path = "arena/fleet/api.rs"]
mod api;

use std::path::Path;

use serde_json::{Value, json};

fn description() -> Value {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let path = root.join(shared).join("agones/sdk.swagger.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Whether a value has only fields that a schema names, of the types that it gives.
fn fits(value: &Value, schema: &Value, description: &Value) -> bool {
    if let Some(pointer) = schema["$ref"].as_str() {
        return fits(value, description.pointer(&pointer[1..]).unwrap(), description);
    }
    match (value, schema["type"].as_str()) {
        (Value::Object(fields), Some("object")) => {
            fields.iter().all(|(name, field)| fits(field, &schema["properties"][name], description))
        }
        (Value::Array(items), Some("array")) => {
            items.iter().all(|item| fits(item, &schema["items"], description))
        }
        (Value::Number(number), Some("integer")) => number.is_i64(),
        (Value::String(_), Some("string")) => true,
        _ => false,
    }
}

#[test]
fn the_stand_in_takes_and_gives_only_what_the_sidecar_does() {
    let description = description();
    assert_eq!(description["consumes"], json!(["application/json"]));
    for api::Route { method, path, request, answer } in api::routes() {
        let operation = &description["paths"][path][method.to_lowercase()];
        let parameter = &operation["parameters"][0];
        match request {
            Some(body) => assert!(fits(&body, &parameter["schema"], &description), "{path}"),
            None => assert!(parameter.is_null(), "{path}"),
        }
        let schema = &operation["responses"]["200"]["schema"];
        assert!(fits(&answer, schema, &description), "{path}");
        assert!(!fits(&json!({ "status": { "ports": [{ "port": "7" }] } }), schema, &description));
    }
}
