// Each star is one triangle, as far away as can be, whose light is added to the sky's.

struct Camera {
    to_clip: mat4x4f,
    pixels: vec2f,
    visibility: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Star {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) light: vec3f,
    // The share of its radius that is its disc. The rest is glare.
    @location(2) disc: f32,
}

fn luck(seed: u32) -> f32 {
    var bits = seed * 2654435761u;
    bits = (bits ^ (bits >> 15u)) * 2246822519u;
    return f32((bits ^ (bits >> 13u)) >> 8u) / 16777216.0;
}

fn star(index: u32, direction: vec3f, pixels: f32, light: vec3f, disc: f32) -> Star {
    let clip = camera.to_clip * vec4f(direction, 0.0);
    let corner = vec2f(f32(index % 3u == 1u), f32(index % 3u == 2u)) * 4.0 - 1.0;
    return Star(vec4f(clip.xy + corner * 2.0 * pixels / camera.pixels * clip.w, 0.0, clip.w), corner, light, disc);
}

// The galaxy's disc is in the plane of X and Y.
@vertex
fn painted(@builtin(vertex_index) index: u32) -> Star {
    let seed = index / 3u * 7u + 1u;
    let is_in_the_disc = luck(seed) < 0.7;
    let height = select(2.0 * luck(seed + 1u) - 1.0, 0.25 * (luck(seed + 1u) - luck(seed + 2u)), is_in_the_disc);
    let around = 6.2831853 * luck(seed + 3u);
    let direction = vec3f(vec2f(cos(around), sin(around)) * sqrt(1.0 - height * height), height);
    let brightness = 0.03 + select(0.7, 0.15, is_in_the_disc) * pow(luck(seed + 4u), 5.0);
    let tint = mix(vec3f(0.65, 0.75, 1.0), vec3f(1.0, 0.85, 0.7), luck(seed + 5u));
    return star(index, direction, 1.7, tint * brightness * camera.visibility, 0.0);
}

@vertex
fn real(@builtin(vertex_index) index: u32, @location(0) place: vec4f, @location(1) light: vec4f) -> Star {
    let disc = place.w * camera.pixels.y;
    let pixels = 2.0 + 2.0 * light.g + min(9.0 * disc, disc + 0.15 * camera.pixels.y);
    return star(index, place.xyz, pixels, light.rgb * max(light.w, camera.visibility), disc / pixels);
}

@fragment
fn shade(star: Star) -> @location(0) vec4f {
    let glare = saturate((1.0 - length(star.corner)) / (1.0 - star.disc));
    return vec4f(star.light * pow(glare, select(1.5, 6.0, star.disc > 0.02)), 0.0);
}
