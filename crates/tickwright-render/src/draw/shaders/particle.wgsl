// Flat particles. Their colour is premultiplied, so one blend serves those that cover and those that add.

const SOFT = 0u;
const DISC = 1u;
const RING = 2u;

struct Billboard {
    @location(0) centre: vec3f,
    @location(1) along: vec3f,
    @location(2) across: vec3f,
    @location(3) colour: vec4f,
    // Its shape, and 1 if it is additive.
    @location(4) style: vec2u,
}

struct Speck {
    @builtin(position) clip: vec4f,
    @location(0) place: vec3f,
    @location(1) colour: vec4f,
    // In half widths: the offset from its middle, and half the length of its straight part.
    @location(2) offset: vec3f,
    @location(3) @interpolate(flat, either) style: vec2u,
}

var<private> CORNERS: array<vec2f, 6> = array(
    vec2f(-1.0, -1.0), vec2f(1.0, -1.0), vec2f(1.0, 1.0), vec2f(-1.0, -1.0), vec2f(1.0, 1.0), vec2f(-1.0, 1.0),
);

@vertex
fn particle_vertex(@builtin(vertex_index) index: u32, own: Billboard) -> Speck {
    let corner = CORNERS[index];
    let place = own.centre + own.along * corner.x + own.across * corner.y;
    let length_in_widths = length(own.along) / max(length(own.across), 1e-9);
    let offset = vec3f(corner.x * length_in_widths, corner.y, length_in_widths - 1.0);
    return Speck(frame.to_clip * vec4f(place, 1.0), place, from_srgb(own.colour), offset, own.style);
}

fn speck_colour(speck: Speck) -> vec4f {
    let radius = length(vec2f(max(abs(speck.offset.x) - speck.offset.z, 0.0), speck.offset.y));
    let pixel = max(fwidth(radius), 1e-6);
    let disc = saturate((1.0 - radius) / pixel);
    var cover = 1.0;
    switch speck.style.x {
        case SOFT: {
            let inside = saturate(1.0 - radius * radius);
            cover = inside * inside * inside;
        }
        case DISC: { cover = disc; }
        case RING: { cover = disc * saturate((radius - 0.9) / pixel + 1.0); }
        default: {}
    }
    let opacity = speck.colour.a * cover;
    return vec4f(speck.colour.rgb * opacity, select(opacity, 0.0, speck.style.y != 0u));
}

@fragment
fn particle(speck: Speck) -> @location(0) vec4f {
    return speck_colour(speck);
}

@fragment
fn particle_with_depth(speck: Speck) -> WithDepth {
    return WithDepth(speck_colour(speck), depth_of(speck.place));
}
