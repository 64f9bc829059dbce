// What a frame's draws share, and those that need no more. Places are relative to the eye.

const PI = 3.14159265;

struct Light {
    place: vec3f,
    kind: u32,
    // The way that it shines, or the way to a hemispheric light's sky.
    direction: vec3f,
    inverse_range: f32,
    colour: vec3f,
    cone_scale: f32,
    // A hemispheric light's ground colour, or half of each side of an area light.
    first: vec3f,
    cone_offset: f32,
    second: vec4f,
}

struct Frame {
    to_clip: mat4x4f,
    to_maps: array<mat4x4f, 3>,
    // The depth at which each shadow map ends, and the width of its texels.
    cascades: array<vec4f, 3>,
    // Above, at the horizon, and below.
    backdrop: array<vec4f, 3>,
    // The air's centre and radius, which is 0 if there is none; and its scattering and scale height.
    air_ball: vec4f,
    air_scattering: vec4f,
    // From the middle of the view to its edges, at a depth of 1.
    right: vec4f,
    up: vec4f,
    forward: vec3f,
    is_orthographic: u32,
    light_count: vec4u,
    lights: array<Light, 16>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var poses: texture_2d<f32>;
@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;

struct WithDepth {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn depth_of(place: vec3f) -> f32 {
    let clip = frame.to_clip * vec4f(place, 1.0);
    return clip.z / clip.w;
}

fn from_srgb(colour: vec4f) -> vec4f {
    let curved = pow((colour.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, colour.rgb / 12.92, colour.rgb <= vec3f(0.04045)), colour.a);
}

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

// One triangle that covers the view, as far away as can be.
@vertex
fn backdrop_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let direction = frame.forward + frame.right.xyz * corner.x + frame.up.xyz * corner.y;
    return Sky(vec4f(corner, 0.0, 1.0), direction);
}

@fragment
fn backdrop(sky: Sky) -> @location(0) vec4f {
    let height = normalize(sky.direction).y;
    let pole = select(frame.backdrop[2], frame.backdrop[0], height > 0.0);
    let level = 1.0 - abs(height);
    let colour = mix(pole.rgb, frame.backdrop[1].rgb, level * level * level * level);
    if has_air() {
        return vec4f(tone_mapped(sky_behind_air(colour, normalize(sky.direction))), 1.0);
    }
    return vec4f(colour, 1.0);
}

struct Stroke {
    @builtin(position) clip: vec4f,
    @location(0) place: vec3f,
    @location(1) colour: vec4f,
}

// It is brought a little nearer, so that an outline shows on the surface that it is of.
@vertex
fn line_vertex(@location(0) end: vec3f, @location(1) colour: vec4f) -> Stroke {
    let place = select(end * 0.998, end - frame.forward * 0.01, frame.is_orthographic != 0u);
    return Stroke(frame.to_clip * vec4f(place, 1.0), place, from_srgb(colour));
}

@fragment
fn line(stroke: Stroke) -> @location(0) vec4f {
    return stroke.colour;
}

@fragment
fn line_with_depth(stroke: Stroke) -> WithDepth {
    return WithDepth(stroke.colour, depth_of(stroke.place));
}
