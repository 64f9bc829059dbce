// Sprites and tiles. Texels are fetched one by one and never from outside a quad's own, so none bleeds.

// The flags of `Quad`.
const ADDITIVE = 1u;
const WHITE = 2u;
const SMOOTH = 4u;
const SNAPPED = 8u;

// The same are in `texels.rs`.
const WIDTH = 2048u;
const PAGE_ROWS = 512u;

// Edges often lie just on half a pixel, where rounding errors would send each its own way.
const ROUNDING = 0.513;
// Each way, for a smooth quad that is drawn smaller than its texels.
const MOST_TAPS = 4.0;

struct Camera {
    to_clip: mat4x4f,
    pixels: vec2f,
    is_orthographic: u32,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var texels: texture_2d_array<f32>;

struct Quad {
    @location(0) top_left: vec3f,
    @location(1) top_right: vec3f,
    @location(2) bottom_left: vec3f,
    @location(3) bottom_right: vec3f,
    @location(4) first_texel: u32,
    @location(5) stride: u32,
    @location(6) size: vec2u,
    @location(7) colour: vec4f,
    @location(8) flags: u32,
}

struct Point {
    @builtin(position) clip: vec4f,
    // In texels from the quad's top left.
    @location(0) place: vec2f,
    @location(1) colour: vec4f,
    @location(2) @interpolate(flat, either) first_texel: u32,
    @location(3) @interpolate(flat, either) stride: u32,
    @location(4) @interpolate(flat, either) size: vec2u,
    @location(5) @interpolate(flat, either) flags: u32,
}

fn from_srgb(colour: vec4f) -> vec4f {
    let curved = pow((colour.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, colour.rgb / 12.92, colour.rgb <= vec3f(0.04045)), colour.a);
}

// Whether an edge is level or plumb on the screen.
fn is_upright(edge: vec3f) -> bool {
    let extent = abs((camera.to_clip * vec4f(edge, 0.0)).xy * camera.pixels);
    return min(extent.x, extent.y) < 0.02;
}

@vertex
fn corner(@builtin(vertex_index) index: u32, quad: Quad) -> Point {
    let side = vec2u(index & 1u, index >> 1u);
    let top = select(quad.top_left, quad.top_right, side.x == 1u);
    let bottom = select(quad.bottom_left, quad.bottom_right, side.x == 1u);
    var clip = camera.to_clip * vec4f(select(top, bottom, side.y == 1u), 1.0);

    // On whole pixels an edge covers all of a pixel's samples or none, so antialiasing leaves it sharp.
    let may_snap = (quad.flags & SNAPPED) != 0u && camera.is_orthographic != 0u;
    if may_snap && is_upright(quad.top_right - quad.top_left) && is_upright(quad.bottom_left - quad.top_left) {
        let pixel = floor((clip.xy + 1.0) * camera.pixels / 2.0 + ROUNDING);
        clip = vec4f(pixel * 2.0 / camera.pixels - 1.0, clip.zw);
    }
    let place = vec2f(side * quad.size);
    return Point(clip, place, from_srgb(quad.colour), quad.first_texel, quad.stride, quad.size, quad.flags);
}

// The texel at a place, or the nearest of the quad's own. Its colour is multiplied by its opacity.
fn nearest(point: Point, place: vec2f) -> vec4f {
    let within = vec2u(clamp(place, vec2f(0.0), vec2f(point.size) - 0.5));
    let number = point.first_texel + within.y * point.stride + within.x;
    let row = number / WIDTH;
    let texel = textureLoad(texels, vec2u(number % WIDTH, row % PAGE_ROWS), row / PAGE_ROWS, 0);
    return vec4f(texel.rgb * texel.a, texel.a);
}

fn bilinear(point: Point, place: vec2f) -> vec4f {
    let first = floor(place - 0.5) + 0.5;
    let weight = place - first;
    let top = mix(nearest(point, first), nearest(point, first + vec2f(1.0, 0.0)), weight.x);
    let bottom = mix(nearest(point, first + vec2f(0.0, 1.0)), nearest(point, first + 1.0), weight.x);
    return mix(top, bottom, weight.y);
}

// The mean over a pixel that spans so many texels.
fn smoothed(point: Point, span: vec2f) -> vec4f {
    let taps = clamp(ceil(span - 0.25), vec2f(1.0), vec2f(MOST_TAPS));
    var sum = vec4f(0.0);
    for (var y = 0.5; y < taps.y; y += 1.0) {
        for (var x = 0.5; x < taps.x; x += 1.0) {
            sum += bilinear(point, point.place + (vec2f(x, y) / taps - 0.5) * span);
        }
    }
    return sum / (taps.x * taps.y);
}

// Artists' tools blend sRGB values, and the screen blends light, in which a shadow would be half as dark.
// This opacity gives their result: on anything for black, and on a middling grey for other colours.
fn as_painted(colour: vec3f, opacity: f32) -> f32 {
    const GREY = 0.45;
    let brightness = sqrt(dot(colour, vec3f(0.2126, 0.7152, 0.0722)));
    return opacity * (mix(GREY, brightness, opacity) + GREY) / (brightness + GREY);
}

@fragment
fn paint(point: Point) -> @location(0) vec4f {
    let span = fwidth(point.place);
    var texel: vec4f;
    if (point.flags & SMOOTH) != 0u {
        texel = smoothed(point, span);
    } else {
        // At half size the middle of each pixel is just between two texels.
        texel = nearest(point, point.place + 0.002);
    }
    let tinted = texel.rgb / max(texel.a, 1e-6) * point.colour.rgb;
    let colour = select(tinted, vec3f(1.0), (point.flags & WHITE) != 0u);
    let opacity = texel.a * point.colour.a;
    if (point.flags & ADDITIVE) != 0u {
        return vec4f(colour * opacity, 0.0);
    }
    return vec4f(colour, 1.0) * as_painted(colour, opacity);
}
