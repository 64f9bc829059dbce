// The light that leaves a spot. A light of intensity 1 makes a white, matt surface that faces it 1.

const HEMISPHERIC = 0u;
const DIRECTIONAL = 1u;
const SHADOWING = 2u;
const POINT = 3u;
const AREA = 4u;

struct Finish {
    place: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    // What it mirrors when it is seen face on.
    specular: vec3f,
    roughness: f32,
}

fn fresnel(face_on: vec3f, grazing: vec3f, cosine: f32) -> vec3f {
    let slant = 1.0 - saturate(cosine);
    return mix(face_on, grazing, slant * slant * slant * slant * slant);
}

// Lambert's law, and a GGX highlight with Smith's masking, as glTF has them.
fn reflected(finish: Finish, to_light: vec3f) -> vec3f {
    let half = unit(to_light + finish.to_eye);
    let lit = saturate(dot(finish.normal, to_light));
    let seen = max(dot(finish.normal, finish.to_eye), 1e-4);
    let aligned = saturate(dot(finish.normal, half));
    let alpha = max(finish.roughness * finish.roughness, 0.003);
    let squared = alpha * alpha;
    let lobe = aligned * aligned * (squared - 1.0) + 1.0;
    let masking = lit * sqrt(mix(seen * seen, 1.0, squared)) + seen * sqrt(mix(lit * lit, 1.0, squared));
    let highlight = 0.5 * squared / (lobe * lobe * masking);
    return mix(finish.diffuse, vec3f(highlight), fresnel(finish.specular, vec3f(1.0), dot(half, to_light)));
}

fn from_sky(light: Light, direction: vec3f) -> vec3f {
    return mix(light.first, light.colour, dot(direction, light.direction) * 0.5 + 0.5);
}

fn ambient(light: Light, finish: Finish) -> vec3f {
    let mirrored = mix(reflect(-finish.to_eye, finish.normal), finish.normal, finish.roughness);
    let grazing = max(vec3f(1.0 - finish.roughness), finish.specular);
    let share = fresnel(finish.specular, grazing, dot(finish.normal, finish.to_eye));
    return mix(finish.diffuse * from_sky(light, finish.normal), from_sky(light, mirrored), share);
}

// Its length is how much of all around a rectangle fills, and it points at the middle of that.
fn form_factor(light: Light, place: vec3f) -> vec3f {
    let centre = light.place - place;
    var sides = array(light.first, light.second.xyz, -light.first, -light.second.xyz);
    var sum = vec3f();
    for (var nth = 0; nth < 4; nth++) {
        let start = unit(centre + sides[nth] + sides[(nth + 3) % 4]);
        let end = unit(centre + sides[nth] + sides[(nth + 1) % 4]);
        let across = cross(end, start);
        sum += unit(across) * atan2(length(across), dot(start, end));
    }
    return select(vec3f(), -sum / (2.0 * PI), dot(centre, light.direction) < 0.0);
}

// How much of the shadowing light arrives, from four filtered looks.
fn daylight(place: vec3f, normal: vec3f) -> f32 {
    let depth = dot(place, frame.forward);
    let nth = u32(depth > frame.cascades[0].x) + u32(depth > frame.cascades[1].x);
    let clip = frame.to_maps[nth] * vec4f(place + normal * frame.cascades[nth].y * 1.5, 1.0);
    let at = clip.xy * vec2f(0.5, -0.5) + 0.5;
    var sum = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let aside = (vec2f(f32(corner & 1u), f32(corner >> 1u)) - 0.5) / 2048.0;
        sum += textureSampleCompareLevel(shadow_maps, shadow_sampler, at + aside, nth, clip.z);
    }
    return mix(sum / 4.0, 1.0, saturate(depth / frame.cascades[2].x * 10.0 - 9.0));
}

fn shine(place: vec3f, stuff: Stuff, smooth_normal: vec3f) -> vec3f {
    let to_eye = select(unit(-place), -frame.forward, frame.is_orthographic != 0u);
    let diffuse = stuff.base.rgb * (1.0 - stuff.metallic);
    let specular = mix(vec3f(0.04), stuff.base.rgb, stuff.metallic);
    let finish = Finish(place, stuff.normal, to_eye, diffuse, specular, stuff.roughness);
    var sum = stuff.emissive;
    for (var nth = 0u; nth < frame.light_count.x; nth++) {
        let light = frame.lights[nth];
        if light.kind == HEMISPHERIC {
            sum += ambient(light, finish) * stuff.occlusion;
            continue;
        }
        var to_light = -light.direction;
        var strength = 1.0;
        if light.kind == SHADOWING {
            strength = daylight(place, smooth_normal);
        } else if light.kind == POINT {
            let offset = light.place - place;
            let squared = max(dot(offset, offset), 1e-4);
            to_light = offset * inverseSqrt(squared);
            let reach = squared * light.inverse_range * light.inverse_range;
            let cone = saturate(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset);
            strength = saturate(1.0 - reach * reach) * cone * cone / squared;
        } else if light.kind == AREA {
            let form = form_factor(light, place);
            to_light = unit(form);
            strength = length(form);
        }
        var colour = light.colour * strength;
        if has_air() && light.kind <= SHADOWING {
            colour *= through_air(place, to_light);
        }
        sum += colour * saturate(dot(stuff.normal, to_light)) * reflected(finish, to_light);
    }
    if has_air() {
        return behind_air(sum, unit(place), length(place));
    }
    return sum;
}

// It leaves a colour alone up to the knee. Above that it keeps the hue, and pales towards white.
fn tone_mapped(colour: vec3f) -> vec3f {
    const KNEE = 0.75;
    let peak = max(max(colour.r, colour.g), max(colour.b, KNEE));
    let mapped = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(mapped), colour * mapped / peak, 1.0 / (1.0 + 0.15 * (peak - mapped)));
}
