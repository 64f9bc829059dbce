//! A stand-in for the sidecar of Agones, which notes each call and refuses any that is not in `api.rs`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::api::routes;

pub struct Sidecar {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    calls: Vec<Call>,
    /// So many of the next calls are answered with an error.
    failures_left: u32,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub path: String,
    pub body: Option<Value>,
    is_valid: bool,
}

impl Sidecar {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let own = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = own.state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                answer(&stream.unwrap(), &state);
            }
        });
        own
    }

    pub fn fail_next(&self, calls: u32) {
        self.state.lock().unwrap().failures_left = calls;
    }

    /// Those that it has answered with success.
    pub fn calls(&self) -> Vec<Call> {
        let calls = self.state.lock().unwrap().calls.clone();
        assert!(calls.iter().all(|call| call.is_valid), "{calls:?}");
        calls
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        head.iter().find_map(|line| Some(line.to_lowercase().strip_prefix(name)?.to_owned()))
    };
    let mut body = vec![0; header("content-length: ").map_or(0, |text| text.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let is_json = header("content-type: ").as_deref() == Some("application/json");
    let body: Option<Value> = serde_json::from_slice(&body).ok().filter(|_| is_json);

    let Some(first_line) = head.first() else { return };
    let [method, path, _] = Vec::from_iter(first_line.split(' '))[..] else { return };
    let route = routes().into_iter().find(|route| {
        (route.method, route.path) == (method, path)
            && route.request.as_ref().map(shape) == body.as_ref().map(shape)
    });
    let mut state = state.lock().unwrap();
    let (status, text) = if state.failures_left > 0 {
        state.failures_left -= 1;
        (503, String::new())
    } else {
        state.calls.push(Call { path: path.into(), body, is_valid: route.is_some() });
        route.map_or((400, String::new()), |route| (200, route.answer.to_string()))
    };
    let length = text.len();
    _ = write!(
        stream,
        "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{text}"
    );
}

/// The fields of an object, with their types.
fn shape(object: &Value) -> Option<Vec<(&String, std::mem::Discriminant<Value>)>> {
    let fields = object.as_object()?.iter();
    Some(fields.map(|(name, value)| (name, std::mem::discriminant(value))).collect())
}
