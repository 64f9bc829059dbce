// Each star is one triangle. They are in a slab that repeats, and so drift past as the camera moves.

struct Camera {
    to_clip: mat4x4f,
    eye: vec4f,
    pixels: vec4f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

const SLAB = vec3f(60000.0, 20000.0, 60000.0);

struct Star {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) colour: vec4f,
}

fn luck(seed: u32) -> f32 {
    var bits = seed * 2654435761u;
    bits = (bits ^ (bits >> 15u)) * 2246822519u;
    return f32((bits ^ (bits >> 13u)) >> 8u) / 16777216.0;
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Star {
    let seed = index / 3u * 5u + 1u;
    let within = vec3f(luck(seed), luck(seed + 1u), luck(seed + 2u));
    let aside = (fract(within.xz - camera.eye.xz / SLAB.xz) - 0.5) * SLAB.xz;
    let clip = camera.to_clip * vec4f(aside.x, -6000.0 - within.y * SLAB.y, aside.y, 1.0);
    let corner = vec2f(f32(index % 3u == 1u), f32(index % 3u == 2u)) * 4.0 - 1.0;
    let brightness = pow(luck(seed + 3u), 4.0);
    let reach = (2.4 + 2.0 * brightness) / camera.pixels.xy * clip.w;
    let tint = mix(vec3f(0.6, 0.7, 1.0), vec3f(1.0, 0.85, 0.7), luck(seed + 4u));
    return Star(vec4f(clip.xy + corner * reach, 0.0, clip.w), corner, vec4f(tint, 0.12 + 0.6 * brightness));
}

@fragment
fn shade(star: Star) -> @location(0) vec4f {
    return vec4f(star.colour.rgb, star.colour.a * saturate(1.0 - dot(star.corner, star.corner)));
}
