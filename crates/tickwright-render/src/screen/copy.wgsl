// Copies the finished scene to the screen.

@group(0) @binding(0) var scene: texture_2d<f32>;
@group(0) @binding(1) var scene_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn plain(at: Corner) -> @location(0) vec4f {
    return vec4f(textureSample(scene, scene_sampler, at.uv).rgb, 1.0);
}

// For a screen that does not turn light into sRGB itself, which is the kind that egui looks best on.
@fragment
fn encoded(at: Corner) -> @location(0) vec4f {
    let light = textureSample(scene, scene_sampler, at.uv).rgb;
    let curved = 1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, light * 12.92, light <= vec3f(0.0031308)), 1.0);
}
