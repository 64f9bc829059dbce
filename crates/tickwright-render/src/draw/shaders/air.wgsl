// What a planet's air takes from light on its way, and adds to it. Nothing is marched: the air along
// a ray is the difference between two columns, each from Chapman's function.

fn has_air() -> bool {
    return frame.air_ball.w > 0.0;
}

// The air from a point out to space, on a way that does not go down, in metres of that at the ground.
fn column_up(from_centre: vec3f, direction: vec3f) -> f32 {
    let radius = length(from_centre);
    let scale = frame.air_scattering.w;
    let level = sqrt(0.5 * PI * radius / scale);
    let thinning = exp(min((frame.air_ball.w - radius) / scale, 12.0));
    return scale * thinning * level / ((level - 1.0) * abs(dot(from_centre, direction)) / radius + 1.0);
}

// The same on any way, and only so far along it.
fn column(start: vec3f, direction: vec3f, reach: f32) -> f32 {
    let to_lowest = -dot(start, direction);
    let first = column_up(start, direction);
    let last = column_up(start + direction * reach, direction);
    if to_lowest <= 0.0 || to_lowest >= reach {
        return abs(first - last);
    }
    return max(2.0 * column_up(start + direction * to_lowest, direction) - first - last, 0.0);
}

// The share of a light from far away that reaches a place.
fn through_air(place: vec3f, to_light: vec3f) -> vec3f {
    let start = place - frame.air_ball.xyz;
    let to_lowest = max(-dot(start, to_light), 0.0);
    let clearance = length(start + to_light * to_lowest) - min(length(start), frame.air_ball.w);
    let air = column(start, to_light, to_lowest + frame.air_ball.w);
    return exp(-0.45 * frame.air_scattering.rgb * air) * smoothstep(-frame.air_scattering.w, 0.0, clearance);
}

// A colour, as it is seen from the eye at so far along a direction.
fn behind_air(colour: vec3f, direction: vec3f, distance: f32) -> vec3f {
    let eye = -frame.air_ball.xyz;
    let to_lowest = max(-dot(eye, direction), 0.0);
    let reach = min(distance, to_lowest + frame.air_ball.w);
    let clear = exp(-frame.air_scattering.rgb * column(eye, direction, reach));
    // All of the air is lit as that is which is a little above the thickest.
    let thickest = eye + direction * min(to_lowest, reach);
    let lit = normalize(thickest) * (max(length(thickest), frame.air_ball.w) + frame.air_scattering.w);
    for (var nth = 0u; nth < frame.light_count.x; nth++) {
        let light = frame.lights[nth];
        if light.kind == DIRECTIONAL || light.kind == SHADOWING {
            let cosine = dot(direction, light.direction);
            let glow = light.colour * through_air(lit - eye, -light.direction) * (0.5 + 0.18 * cosine * cosine);
            return mix(glow, colour, clear);
        }
    }
    return colour * clear;
}

// The sky ends at the planet, whether or not that is drawn.
fn sky_behind_air(colour: vec3f, direction: vec3f) -> vec3f {
    let to_lowest = dot(frame.air_ball.xyz, direction);
    let miss = length(frame.air_ball.xyz - direction * to_lowest);
    let depth = (frame.air_ball.w - miss) * (frame.air_ball.w + miss);
    let distance = select(1e30, max(to_lowest - sqrt(max(depth, 0.0)), 0.0), to_lowest > 0.0 && depth > 0.0);
    return behind_air(colour, direction, distance);
}
