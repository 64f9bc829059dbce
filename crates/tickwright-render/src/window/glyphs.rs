//! Letters that egui's own fonts lack, drawn by the browser. Fonts for every script would be many
//! times the size of a game. It draws all monospace letters too, which saves a font of 150 kB.

use egui::epaint::text::FontPriority;
use egui::{
    ColorImage, FontData, FontDefinitions, FontFamily, GlyphBitmap, GlyphRasterizer,
    GlyphRasterizerRequest, RasterizedGlyph,
};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

thread_local! {
    static PEN: Option<CanvasRenderingContext2d> = new_pen();
}

fn new_pen() -> Option<CanvasRenderingContext2d> {
    let canvas = web_sys::window()?.document()?.create_element("canvas").ok()?;
    let canvas: HtmlCanvasElement = canvas.dyn_into().ok()?;
    // It keeps the canvas off the GPU, from which each letter would have to be fetched.
    let options = js_sys::JSON::parse(r#"{ "willReadFrequently": true }"#).ok()?;
    canvas.get_context_with_context_options("2d", &options).ok()??.dyn_into().ok()
}

pub fn install(context: &egui::Context) {
    let mut fonts = FontDefinitions::empty();
    let built_in = [
        ("Ubuntu-Light", epaint_default_fonts::UBUNTU_LIGHT),
        ("egui-icons", epaint_default_fonts::EGUI_ICONS),
    ];
    for (name, bytes) in built_in {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
        // Monospace text takes the height of its lines from these.
        for family in fonts.families.values_mut() {
            family.push(name.into());
        }
    }
    context.set_fonts(fonts);
    context.add_glyph_rasterizer(GlyphRasterizer::new("tickwright::missing", rasterize));
    let monospace = GlyphRasterizer::new("tickwright::monospace", rasterize_monospace);
    context.add_glyph_rasterizer(monospace.with_priority(FontPriority::Highest));
}

fn rasterize_monospace(request: &GlyphRasterizerRequest<'_>) -> Option<RasterizedGlyph> {
    if *request.family == FontFamily::Monospace { rasterize(request) } else { None }
}

fn rasterize(request: &GlyphRasterizerRequest<'_>) -> Option<RasterizedGlyph> {
    PEN.with(|pen| draw(pen.as_ref()?, request))
}

fn draw(
    pen: &CanvasRenderingContext2d,
    request: &GlyphRasterizerRequest<'_>,
) -> Option<RasterizedGlyph> {
    let family = if *request.family == FontFamily::Monospace { "monospace" } else { "sans-serif" };
    let font = format!("{}px {family}", request.font_size_px);
    pen.set_font(&font);
    let metrics = pen.measure_text(request.cluster).ok()?;

    // From the letter's origin, with a pixel all round for its soft edge. A player's name may stack
    // accents without end, so there is a limit.
    let farthest = 4.0 * f64::from(request.font_size_px);
    let reach = |pixels: f64| pixels.clamp(0.0, farthest).ceil() + 1.0;
    let left = reach(metrics.actual_bounding_box_left());
    let ascent = reach(metrics.actual_bounding_box_ascent());
    let width = left + reach(metrics.actual_bounding_box_right());
    let height = ascent + reach(metrics.actual_bounding_box_descent());

    // A new size wipes the canvas, and the pen's settings with it.
    let canvas = pen.canvas()?;
    canvas.set_width(width as u32);
    canvas.set_height(height as u32);
    pen.set_font(&font);
    pen.set_fill_style_str("white");
    pen.fill_text(request.cluster, left, ascent).ok()?;
    let pixels = pen.get_image_data(0.0, 0.0, width, height).ok()?.data();

    let bitmap = GlyphBitmap {
        image: ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &pixels),
        offset_px: -egui::vec2(left as f32, ascent as f32),
        is_color: egui::epaint::text::has_emoji_presentation(request.cluster),
    };
    Some(RasterizedGlyph { bitmap, advance_px: metrics.width() as f32 })
}
