// Least-time rays from an element to a point.
//
// src/backend/cpu/rays.rs does the same operations in the same order, and explains them. The kernels are compiled
// without fused multiply-adds and with exact division and roots, so both give the same bits.
#pragma once

#include "intrinsics.cuh"

constexpr int WALK = 8;
constexpr float SHORT_LEG = 2.0f;
constexpr int BATCH = 16;  // elements that share one computation of the legs

struct alignas(16) Arrival {
    float time, slope, sine, grazing;
};

struct Surface {
    Node* nodes;
    Arrival* arrivals;  // [element][node]
    u32* keys;          // [node / 2][element, padded to a whole batch]
};

struct Ray {
    float time, along_x, along_z, sine, grazing, entry_slope;
};

struct Leg {
    float length, along_x, along_z;

    __device__ Leg(float dx, float dz) {
        length = usual_sqrt(dx * dx + dz * dz);
        const float inverse = usual_inverse(fmaxf(length, SHORTEST_LEG));
        along_x = dx * inverse;
        along_z = dz * inverse;
    }
};

__device__ inline u32 padded_elements(const Lattice& lattice) { return (lattice.elements + BATCH - 1) / BATCH * BATCH; }

__device__ inline float node_x(const Lattice& lattice, int node) {
    return fmaf(float(node), NODE_SPACING, lattice.first_node_x);
}

__device__ inline u32 key(const Lattice& lattice, float time) {
    constexpr float SHIFTER = 8388608.0f;
    const float bounded = fminf(time * lattice.key_scale, float(0x7fffffffu >> lattice.key_shift));
    return (u32(__float_as_int(bounded + SHIFTER)) & 0x7fffff) << lattice.key_shift;
}

__device__ inline float2 hermite(float from, float from_slope, float to, float to_slope, float u) {
    const float chord = (to - from) * (1.0f / NODE_SPACING);
    const float square = 3.0f * chord - 2.0f * from_slope - to_slope;
    const float cube = from_slope + to_slope - 2.0f * chord;
    return {from + NODE_SPACING * u * (from_slope + u * (square + u * cube)),
            from_slope + u * (2.0f * square + 3.0f * u * cube)};
}

__device__ inline float sine_to_normal(Element element, const Leg& leg) {
    const bool ahead = leg.along_x * element.normal_x + leg.along_z * element.normal_z >= -1e-6f;
    return ahead ? leg.along_x * element.normal_z - leg.along_z * element.normal_x : 2.0f;
}

__device__ inline float squared_sine(float along_x, float along_z, float slope) {
    const float run = along_x + along_z * slope;
    return __fdividef(run * run, 1.0f + slope * slope);
}

__device__ inline Ray direct(Element element, float slowness, float x, float z) {
    const Leg leg(x - element.x, z - element.z);
    return {slowness * leg.length, leg.along_x, leg.along_z, sine_to_normal(element, leg), 0.0f, 0.0f};
}

// A layer under a surface.
struct Layer {
    float slowness;
    float2 anisotropy;
    bool water, bone;
    u32 screens;  // that delay its rays

    // Selecting, and not indexing, keeps the parameters out of local memory.
    __device__ Layer(const Layering& layering, u32 layer)
        : slowness(layer == 3   ? layering.slowness[3]
                   : layer == 2 ? layering.slowness[2]
                   : layer == 1 ? layering.slowness[1]
                                : layering.slowness[0]),
          anisotropy{layering.anisotropy[0], layering.anisotropy[1]},
          water(layer == layering.water),
          bone(layer == layering.bone),
          screens(layer == layering.delayed ? layering.screens : 0) {}

    __device__ bool is_anisotropic() const { return bone && (anisotropy.x != 0.0f || anisotropy.y != 0.0f); }

    __device__ float speed_ratio(float squared_sine) const {
        return 1.0f + squared_sine * (anisotropy.x + squared_sine * anisotropy.y);
    }

    template <bool ANISOTROPIC>
    __device__ float ray_slowness(float along_x, float along_z, float entry_slope) const {
        if constexpr (!ANISOTROPIC) return slowness;
        const float run = along_x + along_z * entry_slope;
        return slowness / speed_ratio(run * run / (1.0f + entry_slope * entry_slope));
    }

    template <bool ANISOTROPIC>
    __device__ float time_slope(float along_x, float along_z, float entry_slope, float slope) const {
        if constexpr (!ANISOTROPIC) return slowness * (along_x + along_z * slope);
        const float run = along_x + along_z * entry_slope, turn = run / (1.0f + entry_slope * entry_slope);
        const float squared_sine = run * turn, inverse = 1.0f / speed_ratio(squared_sine);
        const float skew = -2.0f * (anisotropy.x + 2.0f * squared_sine * anisotropy.y) * inverse;
        return slowness * inverse *
               ((1.0f - skew * squared_sine) * (along_x + along_z * slope) +
                skew * turn * (1.0f + entry_slope * slope));
    }
};

// A run of every second node, each counted as `node / 2`.
struct NodeRun {
    int first, last;
};

__device__ inline NodeRun nodes_between(const Lattice& lattice, float left, float right) {
    auto coarse = [&](float at) {
        return int(fminf(fmaxf((at - lattice.first_node_x) * (0.5f / NODE_SPACING), 0.0f), float(lattice.nodes / 2)));
    };
    return {coarse(left), coarse(right)};
}

// For COUNT elements from `first` on, the least key over a run of nodes.
template <bool ANISOTROPIC, int COUNT>
__device__ inline void search_nodes(const Lattice& lattice, const Surface& surface, u32 first, Layer layer, float x,
                                    float z, NodeRun nodes, u32 (&best)[COUNT]) {
    const int begin = nodes.first, last = nodes.last;
    const u32 stride = padded_elements(lattice);
    const u32* keys = surface.keys + u64(begin) * stride + first;
    for (u32& value : best) value = ~0u;
    float from_x = node_x(lattice, 2 * begin);
#pragma unroll 4
    for (int node = begin; node <= last; ++node, keys += stride, from_x += 2.0f * NODE_SPACING) {
        const float dx = x - from_x, dz = z - __ldg(&surface.nodes[2 * node].z);
        const float square = fmaf(dx, dx, dz * dz);
        float time = layer.slowness * rough_sqrt(square);
        if constexpr (ANISOTROPIC) {
            const float slope = __ldg(&surface.nodes[2 * node].slope), run = fmaf(dz, slope, dx);
            const float both = fmaf(slope, slope, 1.0f) * fmaxf(square, SHORTEST_LEG);
            time = __fdividef(time, layer.speed_ratio(__fdividef(run * run, both)));
        }
        const u32 leg = key(lattice, time);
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

// What the screens add to the ray from `element_x` that crosses the face at the share `u` of a cell.
__device__ inline float screen_delay(const Lattice& lattice, const float* delays, u32 screens, float element_x,
                                     int cell, float u) {
    float delay = delays[cell] + u * (delays[cell + 1] - delays[cell]);
    const float crossing = float(cell) + u;
    const float step = ((element_x - lattice.first_node_x) * (1.0f / NODE_SPACING) - crossing) / float(screens);
#pragma unroll 1
    for (u32 screen = 1; screen < screens; ++screen) {
        const float place = crossing + float(screen) * step;
        const int node = min(max(int(place), 0), int(lattice.nodes) - 2);
        const float* own = delays + screen * lattice.nodes + node;
        delay += own[0] + (place - float(node)) * (own[1] - own[0]);
    }
    return delay;
}

// Finds where Snell's law holds near the node that `best` names.
template <bool ANISOTROPIC>
__device__ inline Ray refine(const Lattice& lattice, const Surface& surface, const Element* elements,
                             const float* face_delays, u32 element, Layer layer, float x, float z, u32 best) {
    const Arrival* arrivals = surface.arrivals + u64(element) * lattice.nodes;
    auto node_at = [&](u32 node) {
        const float2 parts = __ldg(reinterpret_cast<const float2*>(surface.nodes + node));
        return Node{parts.x, parts.y};
    };
    auto arrival_at = [&](u32 node) {
        const float4 parts = __ldg(reinterpret_cast<const float4*>(arrivals + node));
        return Arrival{parts.x, parts.y, parts.z, parts.w};
    };
    auto mismatch = [&](int node) {
        const Node at = node_at(node);
        const Leg leg(x - node_x(lattice, node), z - at.z);
        return __ldg(&arrivals[u32(node)].slope) -
               layer.time_slope<ANISOTROPIC>(leg.along_x, leg.along_z, at.slope, at.slope);
    };
    int node = 2 * int(best & ((1u << lattice.key_shift) - 1));
    int cell = min(node, int(lattice.nodes) - 2);
    float low = float(node - cell), high = low, at_low = -1.0f, at_high = 1.0f;
    float here = mismatch(node);
    const bool leftwards = here > 0.0f;
#pragma unroll 1
    for (int step = 0; step < WALK; ++step) {
        const int next = leftwards ? node - 1 : node + 1;
        if (u32(next) >= lattice.nodes) break;
        const float there = mismatch(next);
        if ((there > 0.0f) != leftwards) {
            cell = min(node, next);
            low = 0.0f, high = 1.0f;
            at_low = leftwards ? there : here, at_high = leftwards ? here : there;
            break;
        }
        node = next, here = there;
    }
    const Node left = node_at(cell), right = node_at(cell + 1);
    const Arrival from = arrival_at(cell), to = arrival_at(cell + 1);
#pragma unroll 1
    for (int step = 1;; ++step) {
        const float u = low + (high - low) * (at_low / (at_low - at_high));
        const float2 depth = hermite(left.z, left.slope, right.z, right.slope, u);
        const float2 time = hermite(from.time, from.slope, to.time, to.slope, u);
        const Leg leg(x - node_x(lattice, cell) - NODE_SPACING * u, z - depth.x);
        if (step >= (leg.length < SHORT_LEG ? 8 : 2)) {
            const float slowness = layer.ray_slowness<ANISOTROPIC>(leg.along_x, leg.along_z, depth.y);
            Ray ray = {time.x + slowness * leg.length,
                       leg.along_x,
                       leg.along_z,
                       from.sine + u * (to.sine - from.sine),
                       from.grazing + u * (to.grazing - from.grazing),
                       depth.y};
            if (layer.screens)
                ray.time += screen_delay(lattice, face_delays, layer.screens, elements[element].x, cell, u);
            if (layer.water) ray.sine = sine_to_normal(elements[element], leg);
            if (layer.bone && leg.length >= SHORTEST_GRAZING_LEG)
                ray.grazing = squared_sine(leg.along_x, leg.along_z, depth.y);
            return ray;
        }
        const float miss = time.y - layer.time_slope<ANISOTROPIC>(leg.along_x, leg.along_z, depth.y, depth.y);
        if (miss > 0.0f) {
            high = u, at_high = miss;
        } else {
            low = u, at_low = miss;
        }
    }
}
