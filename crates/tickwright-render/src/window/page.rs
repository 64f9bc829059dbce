//! The page around a canvas. Whatever is put in it goes in as text, and never as markup.

use std::rc::Rc;

use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Function, Promise, Reflect};
use tickwright_core::Result;
use tickwright_engine::{Engine, log};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ClipboardEvent, Element, EventTarget, KeyboardEvent, console};
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::WindowAttributes;

use crate::Screen;
use crate::error::error;

const CANVAS: &str = "tickwright";
/// The element that says that the game is loading, or why it has stopped.
const STATUS: &str = "tickwright-status";
/// The one that has the latest warning.
const NOTICE: &str = "tickwright-notice";

fn element(id: &str) -> Option<Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}

/// The web page that a game is in. Its elements are those of the `index.html` that `tickwright web` writes.
#[non_exhaustive]
pub struct Page;

impl Page {
    /// Covers the canvas with why the game has stopped.
    pub fn show_failure(message: &str) {
        console::error_1(&message.into());
        if let Some(status) = element(STATUS) {
            status.set_text_content(Some(message));
        }
    }

    /// Sends the log and panics to the browser's console, and warnings and errors to the page too.
    /// A `Game` does so by itself.
    pub fn capture_log() {
        std::panic::set_hook(Box::new(|panic| {
            Self::show_failure(&format!("The game has crashed: {panic}"));
        }));
        log::set_backend(|record| {
            if record.level < log::Level::Warn {
                console::log_1(&record.to_string().into());
            } else {
                console::warn_1(&record.to_string().into());
                show_notice(&record.message);
            }
        });
    }
}

fn show_notice(message: &str) {
    // A new child starts the page's fading afresh.
    let line = web_sys::window().and_then(|window| window.document()?.create_element("p").ok());
    if let Some((notice, line)) = element(NOTICE).zip(line) {
        line.set_text_content(Some(message));
        notice.replace_children_with_node_1(&line);
    }
}

/// Takes away what said that the game was starting.
pub fn uncover() {
    if let Some(status) = element(STATUS) {
        status.set_text_content(None);
    }
}

pub fn adopt_canvas(attributes: WindowAttributes) -> Result<WindowAttributes> {
    let canvas = element(CANVAS).and_then(|own| own.dyn_into().ok());
    let canvas =
        canvas.ok_or_else(|| error!(Missing, "the page has no canvas whose id is `{CANVAS}`"))?;
    Ok(attributes.with_canvas(Some(canvas)))
}

/// What a future gives, unless that takes longer than this.
pub async fn within<T>(seconds: f64, work: impl Future<Output = T>) -> Option<T> {
    let milliseconds = ((seconds * 1e3).ceil() as i32).unsigned_abs();
    match select(std::pin::pin!(work), TimeoutFuture::new(milliseconds)).await {
        Either::Left((answer, _)) => Some(answer),
        Either::Right(_) => None,
    }
}

/// It leaves the canvas alone.
pub async fn has_webgpu() -> bool {
    let ask = || {
        let gpu = Reflect::get(&web_sys::window()?.navigator(), &"gpu".into()).ok()?;
        let request: Function =
            Reflect::get(&gpu, &"requestAdapter".into()).ok()?.dyn_into().ok()?;
        request.call0(&gpu).ok()?.dyn_into::<Promise>().ok()
    };
    let Some(answer) = ask() else { return false };
    JsFuture::from(answer).await.is_ok_and(|adapter| adapter.is_truthy())
}

/// Gives the page the console, and the game what only the page hears of.
pub fn connect(engine: &Engine, screen: &Screen) {
    let Some(window) = web_sys::window() else { return };
    if let Some(console) = engine.console() {
        let own = engine.clone();
        let command = move |line: Option<String>| {
            own.command(line.as_deref().unwrap_or("help"))
                .unwrap_or_else(|error| format!("error: {error}"))
        };
        let command = Closure::<dyn Fn(_) -> _>::new(command).into_js_value();
        _ = Reflect::set(&window, &console.namespace().into(), &command);
    }
    let parts = Rc::downgrade(&screen.0);
    let send = move |event| {
        parts.upgrade().map(Screen).iter().for_each(|own| own.send(Clone::clone(&event)));
    };

    // winit would keep these from the browser: pasting, reloading, full screen and its tools.
    listen(&window, "keydown", |key: KeyboardEvent| {
        let name = key.key().to_lowercase();
        if matches!(&*name, "f11" | "f12")
            || (key.ctrl_key() || key.meta_key()) && matches!(&*name, "v" | "r")
        {
            key.stop_propagation();
        }
    });
    let paste = send.clone();
    listen(&window, "paste", move |event: ClipboardEvent| {
        let text = event.clipboard_data().and_then(|data| data.get_data("text").ok());
        text.into_iter().for_each(|text| paste(egui::Event::Paste(text)));
    });
    // The browser takes Escape to free the cursor, and passes no key on.
    let parts = Rc::downgrade(&screen.0);
    listen(&window, "pointerlockchange", move |_: web_sys::Event| {
        let is_free =
            web_sys::window().and_then(|own| own.document()?.pointer_lock_element()).is_none();
        if is_free && parts.upgrade().is_some_and(|parts| parts.interface.wants_cursor.get()) {
            for pressed in [true, false] {
                let (key, modifiers) = (egui::Key::Escape, egui::Modifiers::NONE);
                send(egui::Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                });
            }
        }
    });
    let engine = engine.clone();
    listen(&window, "webglcontextlost", move |_: web_sys::Event| {
        engine.quit();
        Page::show_failure("The graphics context was lost. Reload the page to go on.");
    });
}

/// It hears the event on its way down, before the canvas does.
fn listen<E: JsCast>(target: &EventTarget, name: &str, hear: impl Fn(E) + 'static) {
    let hear = Closure::<dyn Fn(_)>::new(move |event: JsValue| hear(event.unchecked_into()));
    _ = target.add_event_listener_with_callback_and_bool(
        name,
        hear.into_js_value().unchecked_ref(),
        true,
    );
}
