// Least-time rays from an element to a point.
//
// src/cpu/rays.rs does the same operations in the same order, and explains them. The kernels are compiled without
// fused multiply-adds and with exact division and roots, so both give the same bits.
#pragma once

#include "intrinsics.cuh"

constexpr float SHORTEST_LEG = 1e-6f;
constexpr int WALK = 8;
constexpr float SHORT_LEG = 2.0f;
constexpr int BATCH = 16;  // elements that share one computation of the legs

struct alignas(16) Arrival {
    float time, slope, sine, unused;
};

struct Surface {
    Node* nodes;
    Arrival* arrivals;  // [element][node]
    u32* keys;          // [node / 2][element, padded to a whole batch]
};

struct Ray {
    float time, along_x, along_z, sine;
};

struct Leg {
    float length, along_x, along_z;

    __device__ Leg(float dx, float dz) {
        length = sqrtf(dx * dx + dz * dz);
        const float inverse = 1.0f / fmaxf(length, SHORTEST_LEG);
        along_x = dx * inverse;
        along_z = dz * inverse;
    }
};

__device__ inline u32 padded_elements(const Optics& optics) { return (optics.elements + BATCH - 1) / BATCH * BATCH; }

__device__ inline float node_x(const Optics& optics, int node) {
    return optics.first_node_x + float(node) * NODE_SPACING;
}

__device__ inline u32 key(const Optics& optics, float time) {
    constexpr float SHIFTER = 8388608.0f;
    const float bounded = fminf(time * optics.key_scale, float(0x7fffffffu >> optics.key_shift));
    return (u32(__float_as_int(bounded + SHIFTER)) & 0x7fffff) << optics.key_shift;
}

__device__ inline float2 hermite(float from, float from_slope, float to, float to_slope, float u) {
    const float chord = (to - from) * (1.0f / NODE_SPACING);
    const float square = 3.0f * chord - 2.0f * from_slope - to_slope;
    const float cube = from_slope + to_slope - 2.0f * chord;
    return {from + NODE_SPACING * u * (from_slope + u * (square + u * cube)),
            from_slope + u * (2.0f * square + 3.0f * u * cube)};
}

__device__ inline Ray direct(Element element, float slowness, float x, float z) {
    const Leg leg(x - element.x, z - element.z);
    const bool ahead = leg.along_x * element.normal_x + leg.along_z * element.normal_z >= -1e-6f;
    return {slowness * leg.length, leg.along_x, leg.along_z,
            ahead ? leg.along_x * element.normal_z - leg.along_z * element.normal_x : 2.0f};
}

// For COUNT elements from `first` on, the least key over every second node from `left` to `right`.
template <int COUNT>
__device__ inline void search_nodes(const Optics& optics, const Surface& surface, u32 first, float slowness, float x,
                                    float z, float left, float right, u32 (&best)[COUNT]) {
    auto coarse = [&](float at) {
        return int(fminf(fmaxf((at - optics.first_node_x) * (0.5f / NODE_SPACING), 0.0f), float(optics.nodes / 2)));
    };
    const int begin = coarse(left), last = coarse(right);
    const u32 stride = padded_elements(optics);
    const u32* keys = surface.keys + u64(begin) * stride + first;
    for (u32& value : best) value = ~0u;
    float from_x = node_x(optics, 2 * begin);
#pragma unroll 4
    for (int node = begin; node <= last; ++node, keys += stride, from_x += 2.0f * NODE_SPACING) {
        const float dx = x - from_x, dz = z - __ldg(&surface.nodes[2 * node].z);
        const u32 leg = key(optics, slowness * rough_sqrt(fmaf(dx, dx, dz * dz)));
        if constexpr (COUNT == 1) {
            best[0] = min(__ldg(keys) + leg, best[0]);
        } else {
#pragma unroll
            for (int k = 0; k < COUNT; k += 4) {
                const uint4 arrived = __ldg(reinterpret_cast<const uint4*>(keys + k));
                best[k] = min(arrived.x + leg, best[k]);
                best[k + 1] = min(arrived.y + leg, best[k + 1]);
                best[k + 2] = min(arrived.z + leg, best[k + 2]);
                best[k + 3] = min(arrived.w + leg, best[k + 3]);
            }
        }
    }
}

// Finds where Snell's law holds near the node that `best` names. In the water layer the ray takes its angle.
__device__ inline Ray refine(const Optics& optics, const Surface& surface, u32 element, float slowness, bool water,
                             float x, float z, u32 best) {
    const Node* nodes = surface.nodes;
    const Arrival* arrivals = surface.arrivals + u64(element) * optics.nodes;
    auto mismatch = [&](int node) {
        const Node at = nodes[node];
        const Leg leg(x - node_x(optics, node), z - at.z);
        return arrivals[node].slope - slowness * (leg.along_x + leg.along_z * at.slope);
    };
    int node = 2 * int(best & ((1u << optics.key_shift) - 1));
    int cell = min(node, int(optics.nodes) - 2);
    float low = float(node - cell), high = low, at_low = -1.0f, at_high = 1.0f;
    float here = mismatch(node);
    const bool leftwards = here > 0.0f;
#pragma unroll 1
    for (int step = 0; step < WALK; ++step) {
        const int next = leftwards ? node - 1 : node + 1;
        if (u32(next) >= optics.nodes) break;
        const float there = mismatch(next);
        if ((there > 0.0f) != leftwards) {
            cell = min(node, next);
            low = 0.0f, high = 1.0f;
            at_low = leftwards ? there : here, at_high = leftwards ? here : there;
            break;
        }
        node = next, here = there;
    }
    const Node left = nodes[cell], right = nodes[cell + 1];
    const Arrival from = arrivals[cell], to = arrivals[cell + 1];
#pragma unroll 1
    for (int step = 1;; ++step) {
        const float u = low + (high - low) * (at_low / (at_low - at_high));
        const float2 depth = hermite(left.z, left.slope, right.z, right.slope, u);
        const float2 time = hermite(from.time, from.slope, to.time, to.slope, u);
        const Leg leg(x - node_x(optics, cell) - NODE_SPACING * u, z - depth.x);
        if (step >= (leg.length < SHORT_LEG ? 8 : 2)) {
            return {time.x + slowness * leg.length, leg.along_x, leg.along_z,
                    water ? leg.along_x : from.sine + u * (to.sine - from.sine)};
        }
        const float miss = time.y - slowness * (leg.along_x + leg.along_z * depth.y);
        if (miss > 0.0f) {
            high = u, at_high = miss;
        } else {
            low = u, at_low = miss;
        }
    }
}
