// What a surface is made of at one spot.

override TEXTURED: bool;

const UNLIT = 1u;
const DOUBLE_SIDED = 2u;
const BLENDED = 4u;
const HAS_NORMAL_MAP = 8u;

struct Material {
    base_colour: vec4f,
    emissive: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // A bit for each texture that takes the second set of coordinates.
    second_uvs: u32,
    flags: u32,
    // For each texture, the two rows of the matrix that its coordinates go through.
    uv_rows: array<vec4f, 10>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_map: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(1) @binding(3) var metal_map: texture_2d<f32>;
@group(1) @binding(4) var metal_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

struct Stuff {
    base: vec4f,
    normal: vec3f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

fn has(flag: u32) -> bool {
    return (material.flags & flag) != 0u;
}

fn uv(spot: Spot, nth: u32) -> vec2f {
    let own = vec3f(select(spot.uvs.xy, spot.uvs.zw, ((material.second_uvs >> nth) & 1u) != 0u), 1.0);
    return vec2f(dot(material.uv_rows[2u * nth].xyz, own), dot(material.uv_rows[2u * nth + 1u].xyz, own));
}

fn base_at(spot: Spot) -> vec4f {
    var base = material.base_colour * spot.colour;
    if TEXTURED {
        base *= textureSample(base_map, base_sampler, uv(spot, 0u));
    }
    return base;
}

// A mesh with no tangents gets them from how its coordinates run across the screen.
fn bumped(spot: Spot, normal: vec3f) -> vec3f {
    let at = uv(spot, 2u);
    let bump = textureSample(normal_map, normal_sampler, at).xyz * 2.0 - 1.0;
    let steps = mat2x3f(dpdx(spot.place), dpdy(spot.place));
    let slides = mat2x2f(dpdx(at), dpdy(at));
    let hand = sign(determinant(slides));
    var along = steps * vec2f(slides[1].y, -slides[0].y) * hand;
    // An image's rows go down, and a normal map's Y goes up.
    var up = steps * vec2f(slides[1].x, -slides[0].x) * hand;
    if spot.tangent.w != 0.0 {
        along = spot.tangent.xyz;
        up = cross(normal, along) * spot.tangent.w;
    }
    let basis = mat3x3f(unit(along - normal * dot(normal, along)), unit(up - normal * dot(normal, up)), normal);
    return unit(basis * vec3f(bump.xy * material.normal_scale, bump.z));
}

fn stuff_at(spot: Spot) -> Stuff {
    var stuff = Stuff(base_at(spot), unit(spot.normal), material.emissive, material.metallic, material.roughness, 1.0);
    if TEXTURED {
        let metal = textureSample(metal_map, metal_sampler, uv(spot, 1u));
        stuff.roughness *= metal.g;
        stuff.metallic *= metal.b;
        let open = textureSample(occlusion_map, occlusion_sampler, uv(spot, 3u)).r;
        stuff.occlusion = mix(1.0, open, material.occlusion_strength);
        stuff.emissive *= textureSample(emissive_map, emissive_sampler, uv(spot, 4u)).rgb;
        if has(HAS_NORMAL_MAP) {
            stuff.normal = bumped(spot, stuff.normal);
        }
    }
    return stuff;
}
