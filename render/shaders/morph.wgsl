// Adds up the active morph targets of one object. A thread takes one vertex of one target, and the sums are whole
// numbers so that threads can add to the same one at once.

// As in `src/model/morphs.rs`.
const MORPH_NORMAL_STEP = 1.0 / 1048576.0;

struct MorphJob {
    first_offset: u32,
    count: u32,
    // The target's weight, times the steps that a whole offset is.
    position_steps: f32,
    normal_steps: f32,
}

@group(0) @binding(14) var<storage, read_write> growing_sums: array<atomic<i32>>;
@group(0) @binding(15) var<storage> morph_jobs: array<MorphJob>;
// A vertex's place among the sums, then its position's and its normal's offset in 16 bits an axis.
@group(1) @binding(4) var<storage> morph_offsets: array<vec4u>;

fn add_steps(first: u32, steps: vec3f) {
    let whole = vec3i(round(steps));
    atomicAdd(&growing_sums[first], whole.x);
    atomicAdd(&growing_sums[first + 1u], whole.y);
    atomicAdd(&growing_sums[first + 2u], whole.z);
}

// draw.first: the object's first job. draw.count: the sums before its own.
@compute @workgroup_size(64)
fn morph_kernel(@builtin(global_invocation_id) thread: vec3u) {
    let job = morph_jobs[draw.first + thread.y];
    if thread.x < job.count {
        let offset = morph_offsets[job.first_offset + thread.x];
        let middle = unpack2x16snorm(offset.z);
        let sum = (draw.count + offset.x) * 8u;
        add_steps(sum, vec3f(unpack2x16snorm(offset.y), middle.x) * job.position_steps);
        add_steps(sum + 4u, vec3f(middle.y, unpack2x16snorm(offset.w)) * job.normal_steps);
    }
}

