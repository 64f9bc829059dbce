// A mesh's fragments.

override CUTS: bool;

fn colour_at(spot: Spot, winds_forwards: bool) -> vec4f {
    var stuff = stuff_at(spot);
    let is_front = winds_forwards == (spot.instance.y > 0.0);
    if CUTS && (stuff.base.a < material.cutoff || !(is_front || has(DOUBLE_SIDED))) {
        discard;
    }
    let opacity = select(1.0, stuff.base.a, has(BLENDED)) * spot.instance.x;
    if has(UNLIT) {
        return vec4f(stuff.base.rgb, opacity);
    }
    // Points and lines may have no normals, and then take no light.
    if all(spot.normal == vec3f()) {
        return vec4f(stuff.base.rgb + stuff.emissive, opacity);
    }
    let side = select(-1.0, 1.0, is_front);
    stuff.normal *= side;
    return vec4f(tone_mapped(shine(spot.place, stuff, unit(spot.normal) * side)), opacity);
}

@fragment
fn surface(spot: Spot, @builtin(front_facing) winds_forwards: bool) -> @location(0) vec4f {
    return colour_at(spot, winds_forwards);
}

@fragment
fn surface_with_depth(spot: Spot, @builtin(front_facing) winds_forwards: bool) -> WithDepth {
    return WithDepth(colour_at(spot, winds_forwards), depth_of(spot.place));
}

@fragment
fn shadow(spot: Spot) {
    if base_at(spot).a < material.cutoff {
        discard;
    }
}
