//! The page around a canvas. Whatever is put in it goes in as text, and never as markup.

use std::rc::Rc;

use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Function, Object, Promise, Reflect};
use tickwright_core::Result;
use tickwright_engine::{Engine, Signal, log};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ClipboardEvent, Element, EventTarget, KeyboardEvent, console};
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::WindowAttributes;

use crate::Screen;
use crate::error::error;

pub const CANVAS: &str = "tickwright";
/// The element that says that the game is loading, or why it has stopped.
const STATUS: &str = "tickwright-status";
/// The one that has the latest warning.
const NOTICE: &str = "tickwright-notice";

pub fn element(id: &str) -> Option<Element> {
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

    /// Whether the browser can [share](Self::share), as a phone's can on a page from HTTPS.
    pub fn can_share() -> bool {
        web_sys::window().is_some_and(|window| method(&window.navigator(), "share").is_some())
    }

    /// Offers some text to the device's other apps, such as a link to a friend's chat. A browser allows
    /// that only just after a tap or a click.
    pub fn share(text: &str) {
        let Some(window) = web_sys::window() else { return };
        let content = Object::new();
        _ = Reflect::set(&content, &"text".into(), &text.into());
        // It is refused when the player changes their mind, which is nothing to tell them of.
        ask(&window.navigator(), "share", &content, || {});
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

pub fn method(object: &JsValue, name: &str) -> Option<Function> {
    Reflect::get(object, &name.into()).ok()?.dyn_into().ok()
}

/// Calls a method that gives a promise, and that a browser may lack or refuse.
fn ask(object: &JsValue, name: &str, argument: &JsValue, on_refusal: fn()) {
    let answer = method(object, name).and_then(|method| method.call1(object, argument).ok());
    let Some(promise) = answer.and_then(|answer| answer.dyn_into::<Promise>().ok()) else {
        return on_refusal();
    };
    wasm_bindgen_futures::spawn_local(async move {
        if JsFuture::from(promise).await.is_err() {
            on_refusal();
        }
    });
}

/// Puts what the user interface has copied on the device's clipboard.
pub fn copy(commands: &[egui::OutputCommand]) {
    for command in commands {
        if let egui::OutputCommand::CopyText(text) = command
            && let Some(window) = web_sys::window()
        {
            let clipboard = Reflect::get(&window.navigator(), &"clipboard".into());
            ask(&clipboard.unwrap_or_default(), "writeText", &text.into(), || {
                tracing::warn!(
                    "nothing was copied, since the browser does not let this page do that"
                );
            });
        }
    }
}

/// How much of each edge of the canvas a notch or a rounded corner covers. Only CSS is told that, so
/// the page passes it on as the canvas's `scroll-padding`, which has no other effect there.
pub fn safe_area() -> Option<egui::SafeAreaInsets> {
    let style = web_sys::window()?.get_computed_style(&element(CANVAS)?).ok()??;
    let inset = |property| {
        let length = style.get_property_value(property).unwrap_or_default();
        length.strip_suffix("px").and_then(|points| points.parse().ok()).unwrap_or(0.0)
    };
    Some(egui::SafeAreaInsets(egui::epaint::MarginF32 {
        left: inset("scroll-padding-left"),
        right: inset("scroll-padding-right"),
        top: inset("scroll-padding-top"),
        bottom: inset("scroll-padding-bottom"),
    }))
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
    let request = || {
        let gpu = Reflect::get(&web_sys::window()?.navigator(), &"gpu".into()).ok()?;
        method(&gpu, "requestAdapter")?.call0(&gpu).ok()?.dyn_into::<Promise>().ok()
    };
    let Some(answer) = request() else { return false };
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
    if window.match_media("(pointer: coarse)").ok().flatten().is_some_and(|own| own.matches()) {
        engine.signal(Signal::TouchScreen);
    }
    let send = sender(screen);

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
    let own = engine.clone();
    listen(&window, "pointerlockchange", move |_: web_sys::Event| {
        let is_free =
            web_sys::window().and_then(|own| own.document()?.pointer_lock_element()).is_none();
        let is_wanted = parts.upgrade().is_some_and(|parts| parts.interface.wants_cursor.get());
        if is_free && is_wanted && !own.is_played_by_touch() {
            keystroke(egui::Key::Escape, egui::Modifiers::NONE).into_iter().for_each(&send);
        }
    });
    let engine = engine.clone();
    listen(&window, "webglcontextlost", move |_: web_sys::Event| {
        engine.quit();
        Page::show_failure("The graphics context was lost. Reload the page to go on.");
    });
}

/// What sends events to a screen's user interface, and does not keep the screen open.
pub fn sender(screen: &Screen) -> impl Fn(egui::Event) + Clone + use<> {
    let parts = Rc::downgrade(&screen.0);
    move |event| {
        if let Some(parts) = parts.upgrade() {
            Screen(parts).send(event);
        }
    }
}

/// A key's press and its release.
pub fn keystroke(key: egui::Key, modifiers: egui::Modifiers) -> [egui::Event; 2] {
    [true, false].map(|pressed| egui::Event::Key {
        key,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers,
    })
}

/// It hears the event on its way down, before the canvas does.
pub fn listen<E: JsCast>(target: &EventTarget, name: &str, hear: impl Fn(E) + 'static) {
    let hear = Closure::<dyn Fn(_)>::new(move |event: JsValue| hear(event.unchecked_into()));
    _ = target.add_event_listener_with_callback_and_bool(
        name,
        hear.into_js_value().unchecked_ref(),
        true,
    );
}
