//! What a screen adds to the console.

use std::rc::Rc;

use tickwright_core::Result;
use tickwright_engine::Engine;

use super::Screen;
use crate::DrawStats;

pub fn add(screen: &Screen, engine: &Engine) -> Result {
    let Some(console) = engine.console() else { return Ok(()) };
    let commands: [(_, _, fn(&Screen) -> String); 2] = [
        ("drawn", "shows what the last frame took", drawn),
        ("texts", "lists the texts on the screen, each after the pixel of its middle", texts),
    ];
    commands.into_iter().try_for_each(|(name, help, answer)| {
        let parts = Rc::downgrade(&screen.0);
        console.add_command(name, help, move |_, _| {
            Ok(answer(&Screen(parts.upgrade().ok_or("the screen has closed")?)))
        })
    })
}

fn drawn(screen: &Screen) -> String {
    let DrawStats { draw_calls, triangles, instances, culled, draw_seconds, frame_seconds } =
        screen.stats();
    let (size, backend) = (screen.size(), screen.backend());
    format!(
        "{draw_calls} calls, {triangles} triangles, {instances} instances, {culled} culled, \
         {:.1} ms of {:.1}, {} by {} through {backend}",
        draw_seconds * 1e3,
        frame_seconds * 1e3,
        size.x,
        size.y,
    )
}

fn texts(screen: &Screen) -> String {
    let ratio = screen.0.interface.context.pixels_per_point();
    let line = |(text, place): (String, egui::Rect)| {
        let middle = place.center() * ratio;
        format!("{:.0} {:.0} {}", middle.x, middle.y, text.replace('\n', " "))
    };
    screen.texts().into_iter().map(line).collect::<Vec<_>>().join("\n")
}
