//! Making glTF files, and sources and simulations to test with.

use std::collections::BTreeMap;
use std::io;
pub use std::sync::{Arc, Mutex};

use base64::Engine;
pub use futures_util::FutureExt;
pub use pollster::block_on;
pub use serde_json::json;
pub use tickwright_core::math::{DVec3, Quat, Transform, Vec2, Vec3};
pub use tickwright_core::*;
pub use tickwright_scene::*;

pub type Json = serde_json::Value;

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// A glTF file with one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Json,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" } }), buffer: Vec::new() }
    }

    /// One node, `sign`, with one mesh, `face`: an indexed triangle that faces +Z.
    pub fn triangle() -> Self {
        let mut file = Self::new();
        let position = file.floats("VEC3", &TRIANGLE);
        let indices = file.accessor("SCALAR", 5121, 3, &[0, 1, 2]);
        let primitive = json!({ "attributes": { "POSITION": position }, "indices": indices });
        file.push("meshes", json!({ "name": "face", "primitives": [primitive] }));
        file.push("nodes", json!({ "name": "sign", "mesh": 0 }));
        file
    }

    /// A `rig` with a skinned, textured and morphing `body`, its `bone`, and a `hat` with a
    /// `feather`. The clip `hop` lifts the bone by 2 in a second.
    pub fn puppet() -> Self {
        let mut file = Self::triangle();
        let attributes = json!({
            "POSITION": 0,
            "TEXCOORD_0": file.floats("VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]),
            "JOINTS_0": file.accessor("VEC4", 5121, 3, &[0; 12]),
            "WEIGHTS_0": file.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3)),
        });
        let target = json!({ "POSITION": file.floats("VEC3", &[0.0, 0.0, 1.0].repeat(3)) });
        let primitive = json!({ "attributes": attributes, "material": 0, "targets": [target] });
        file.push("meshes", json!({ "name": "skin", "primitives": [primitive] }));
        let view = file.view(&png(2, 1));
        file.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        file.push("textures", json!({ "source": 0 }));
        let surface = json!({ "baseColorTexture": { "index": 0 } });
        file.push("materials", json!({ "name": "cloth", "pbrMetallicRoughness": surface }));
        file.json["nodes"] = json!([
            { "name": "rig", "children": [1, 2, 3], "extras": { "class": "Puppet" } },
            { "name": "body", "mesh": 1, "skin": 0 },
            { "name": "bone" },
            { "name": "hat", "mesh": 0, "translation": [10, 0, 0], "children": [4] },
            { "name": "feather", "mesh": 0, "translation": [0, 5, 0] },
        ]);
        file.push("skins", json!({ "joints": [2] }));
        file.push("scenes", json!({ "nodes": [0] }));
        file.clip("hop", (2, "translation"), "LINEAR", &[0.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
        file
    }

    pub fn push(&mut self, list: &str, item: Json) -> usize {
        let lists = self.json.as_object_mut().unwrap();
        let list = lists.entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        let view = json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() });
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let accessor = json!({ "bufferView": view, "type": shape, "componentType": component, "count": count });
        self.push("accessors", accessor)
    }

    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        let width = shape.strip_prefix("VEC").map_or(1, |digit| digit.parse().unwrap());
        self.accessor(shape, 5126, numbers.len() / width, &float_bytes(numbers))
    }

    /// Adds a clip with keys at 0 and 1 seconds.
    pub fn clip(&mut self, name: &str, (node, path): (usize, &str), curve: &str, values: &[f32]) {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", &[0.0, 1.0]), self.floats(shape, values));
        let clip = json!({
            "name": name,
            "samplers": [{ "input": input, "output": output, "interpolation": curve }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
        });
        self.push("animations", clip);
    }

    /// Sets the value at a JSON pointer, whose last step may be a new key.
    pub fn with(mut self, pointer: &str, value: Json) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Json::Array(items) => items[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = 28 + text.len() + self.buffer.len();
        let header = [*b"glTF", word(2), word(total), word(text.len()), *b"JSON"];
        let binary = [word(self.buffer.len()), *b"BIN\0"];
        [header.as_flattened(), &text, binary.as_flattened(), &self.buffer].concat()
    }

    /// The JSON, with the buffer at this URI.
    pub fn text(&self, uri: &str) -> Vec<u8> {
        self.clone().with("/buffers/0/uri", json!(uri)).json.to_string().into_bytes()
    }

    pub fn embedded(&self) -> Vec<u8> {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.text(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn read(&self) -> Result<Arc<Model>> {
        read(self.glb())
    }
}

pub fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| math::to_bits(*number).to_le_bytes()).collect()
}

/// An orange image.
pub fn png(width: u32, height: u32) -> Vec<u8> {
    encoded(width, height, image::ImageFormat::Png)
}

pub fn encoded(width: u32, height: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = io::Cursor::new(Vec::new());
    let image = image::RgbImage::from_pixel(width, height, image::Rgb([255, 128, 0]));
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Reads these bytes as `it.glb`.
pub fn read(bytes: Vec<u8>) -> Result<Arc<Model>> {
    block_on(Memory::of([("it.glb", bytes)]).assets().read("it.glb"))
}

/// Files in memory, which can be changed, with a record of what was read.
#[derive(Clone, Default)]
pub struct Memory {
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    reads: Arc<Mutex<BTreeMap<String, usize>>>,
}

impl Memory {
    pub fn of<const N: usize>(files: [(&str, Vec<u8>); N]) -> Self {
        let memory = Self::default();
        for (path, bytes) in files {
            memory.put(path, bytes);
        }
        memory
    }

    /// `sign.glb`, `puppet.glb` and `level.toml`.
    pub fn props() -> Self {
        Self::of([
            ("sign.glb", Gltf::triangle().glb()),
            ("puppet.glb", Gltf::puppet().glb()),
            ("level.toml", b"name = 'yard'".to_vec()),
        ])
    }

    pub fn put(&self, path: &str, bytes: Vec<u8>) {
        self.files.lock().unwrap().insert(path.into(), bytes);
    }

    pub fn reads(&self, path: &str) -> usize {
        self.reads.lock().unwrap().get(path).copied().unwrap_or(0)
    }

    /// Assets whose loads finish as they start, on the test's own thread.
    pub fn assets(&self) -> Assets {
        Assets::new(self.clone()).run_on(block_on)
    }

    /// Assets whose loads wait until the test runs them.
    pub fn held_assets(&self) -> (Assets, Held) {
        let held = Held::default();
        let tasks = held.0.clone();
        (Assets::new(self.clone()).run_on(move |task| tasks.lock().unwrap().push(task)), held)
    }
}

impl AssetSource for Memory {
    async fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        *self.reads.lock().unwrap().entry(path.into()).or_default() += 1;
        self.files.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

#[derive(Default)]
pub struct Held(Arc<Mutex<Vec<LoadTask>>>);

impl Held {
    /// Runs the loads that are waiting, and says how many there were.
    pub fn run(&self) -> usize {
        let tasks = std::mem::take(&mut *self.0.lock().unwrap());
        let count = tasks.len();
        tasks.into_iter().for_each(block_on);
        count
    }
}

pub fn scene() -> Scene {
    Scene::new(&Memory::props().assets())
}

pub fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(DVec3::new(x, y, z))
}

pub fn place(scene: &Scene, node: NodeId) -> DVec3 {
    scene.node(node).unwrap().matrix().translation
}

/// How far an entity moves in a tick.
#[derive(State, Clone, Default)]
pub struct Stride(pub DVec3);

#[derive(Class, Default)]
pub struct Spark {
    pub transform: Transform,
    pub visual: Visual,
}

#[derive(Class, Default)]
pub struct Rock {
    pub visual: Visual,
}

/// Four ticks a second, so that fractions of one are exact.
pub fn setup() -> Setup {
    let rules = Rules::new().class::<Spark>().class::<Rock>().system(
        |mut movers: Query<(&mut Transform, &Stride)>| {
            movers.each(|_, (transform, stride)| transform.translation += stride.0);
        },
    );
    Setup::new(TickRate::hz(4), rules).history(64).threads(1)
}

pub fn simulation() -> Simulation {
    setup().build("yard").unwrap()
}

pub fn cube() -> Visual {
    Visual::new(Cuboid::default())
}

#[track_caller]
pub fn assert_near(found: impl Into<DVec3>, expected: [f64; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
}

/// Checks that it failed, with all of these in its message.
#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, parts: &[&str]) {
    let Err(error) = outcome else { panic!("it succeeded, where {parts:?} was expected") };
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}: not {parts:?}");
}

/// What is logged on this thread meanwhile.
pub fn logged(run: impl FnOnce()) -> String {
    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    // With only one subscriber, `tracing` asks just the thread that first reaches a line whether
    // anyone listens, and that may be another test's.
    static SECOND: std::sync::OnceLock<tracing::Dispatch> = std::sync::OnceLock::new();
    SECOND.get_or_init(|| tracing_subscriber::fmt().with_writer(io::sink).finish().into());

    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
    tracing::subscriber::with_default(subscriber, run);
    String::from_utf8(log.0.lock().unwrap().clone()).unwrap()
}
