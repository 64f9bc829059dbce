// From a mesh's vertex to its place: through morph targets, joints, and the instance's own axes.

override BENT: bool;

// The counts of targets and of further sets of joints. Then for each vertex, the three offsets of each
// target, and the joints and the weights of each set.
@group(2) @binding(0) var morphs: texture_2d<f32>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
    @location(5) joints: vec4u,
    @location(6) joint_weights: vec4f,
}

struct Instance {
    @location(7) x: vec4f,
    @location(8) y: vec4f,
    @location(9) z: vec4f,
    @location(10) colour: vec4f,
    @location(11) pose: u32,
}

struct Spot {
    @builtin(position) clip: vec4f,
    @location(0) place: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
    // The instance's own opacity, and -1 if it is mirrored or else 1.
    @location(5) instance: vec2f,
}

fn texel(index: u32) -> vec2u {
    return vec2u(index % 1024u, index / 1024u);
}

fn pose_at(index: u32) -> vec4f {
    return textureLoad(poses, texel(index), 0);
}

fn morph_at(index: u32) -> vec4f {
    return textureLoad(morphs, texel(index), 0);
}

fn unit(direction: vec3f) -> vec3f {
    let largest = max(max(abs(direction.x), abs(direction.y)), abs(direction.z));
    return select(vec3f(), normalize(direction / largest), largest > 0.0);
}

fn axes_of(rows: mat3x4f) -> mat3x3f {
    return transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

// Normals stay square to the surface however it is stretched, and outward however it is mirrored.
fn moved(vertex: Vertex, rows: mat3x4f) -> Vertex {
    let axes = axes_of(rows);
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let hand = select(1.0, -1.0, determinant(axes) < 0.0);
    var own = vertex;
    own.position = vec4f(vertex.position, 1.0) * rows;
    own.normal = unit(cofactors * vertex.normal) * hand;
    own.tangent = vec4f(unit(axes * vertex.tangent.xyz), vertex.tangent.w * hand);
    return own;
}

// The weighted sum of four joints' matrices, from a pose's list of them that starts at `start`.
fn joint_rows(joints: vec4u, weights: vec4f, start: u32, count: u32) -> mat3x4f {
    var rows = mat3x4f();
    for (var nth = 0; nth < 4; nth++) {
        let first = start + 3u * min(joints[nth], count - 1u);
        rows += mat3x4f(pose_at(first), pose_at(first + 1u), pose_at(first + 2u)) * weights[nth];
    }
    return rows;
}

fn bent(vertex: Vertex, pose: u32) -> Vertex {
    let counts = vec2u(pose_at(pose).xy);
    let targets = u32(morph_at(0u).x);
    let sets = u32(morph_at(0u).y);
    let start = 1u + vertex.index * (targets * 3u + sets * 2u);
    var own = vertex;
    for (var nth = 0u; nth < min(counts.x, targets); nth++) {
        let weight = pose_at(pose + 1u + nth).x;
        let first = start + nth * 3u;
        own.position += morph_at(first).xyz * weight;
        own.normal += morph_at(first + 1u).xyz * weight;
        own.tangent += vec4f(morph_at(first + 2u).xyz * weight, 0.0);
    }
    if counts.y == 0u {
        return own;
    }
    let matrices = pose + 1u + counts.x;
    var rows = joint_rows(vertex.joints, vertex.joint_weights, matrices, counts.y);
    var total = vertex.joint_weights;
    for (var nth = 0u; nth < sets; nth++) {
        let first = start + targets * 3u + nth * 2u;
        let weights = morph_at(first + 1u);
        rows += joint_rows(vec4u(morph_at(first)), weights, matrices, counts.y);
        total += weights;
    }
    if all(total == vec4f()) {
        return own;
    }
    return moved(own, rows);
}

@vertex
fn mesh_vertex(vertex: Vertex, instance: Instance) -> Spot {
    let rows = mat3x4f(instance.x, instance.y, instance.z);
    var own = vertex;
    if BENT {
        own = bent(vertex, instance.pose);
    }
    own = moved(own, rows);
    return Spot(
        frame.to_clip * vec4f(own.position, 1.0),
        own.position,
        own.normal,
        own.tangent,
        own.uvs,
        own.colour * vec4f(from_srgb(instance.colour).rgb, 1.0),
        vec2f(instance.colour.a, select(1.0, -1.0, determinant(axes_of(rows)) < 0.0)),
    );
}
