// Each element's time and weight at a thread's pixel, from any medium. src/backend/cpu/times.rs is its twin.
#pragma once

#include "rays.cuh"
#include "weights.cuh"

struct TimesParams {
    Surface surfaces[LEVELS];
    const Element* elements;
    const float* face_delays;    // [screen][node]
    const float* given_weights;  // Dir, or null
    const float* given_seconds;  // [element][pixel], or null
    const float* given_shares;   // the same
    Scan scan;
    Lattice lattice;
    Layering layering;
    Aperture aperture;
    float center_hz;
};

// Where a pixel lies in this frame.
struct Place {
    float x, z, tangent_x, tangent_z;
    u32 layer;
};

__device__ inline Place place_of(const TimesParams& p, const Pixel& pixel) {
    if (!p.scan.listed) {
        const Column column = p.scan.columns[pixel.column];
        return {column.x, p.scan.row_z[pixel.row] + column.z_offset, column.tangent[0], column.tangent[1],
                u32(column.layer(pixel.row))};
    }
    const ListedPixel at = p.scan.listed[pixel.slot];
    const float nodes_along = (at.x - p.lattice.first_node_x) * (1.0f / NODE_SPACING);
    // A head that moves can take a point past either end.
    const int cell = int(fminf(fmaxf(nodes_along, 0.0f), float(p.lattice.nodes - 2)));
    const float u = (at.x - node_x(p.lattice, cell)) * (1.0f / NODE_SPACING);
    u32 layer = 0;
#pragma unroll
    for (u32 level = 0; level < LEVELS; ++level) {
        if (level >= p.layering.surfaces || layer < level) break;
        const Node left = p.surfaces[level].nodes[cell], right = p.surfaces[level].nodes[cell + 1];
        layer += at.z > hermite(left.z, left.slope, right.z, right.slope, u).x + p.lattice.on_surface;
    }
    return {at.x, at.z, 1.0f, 0.0f, layer};
}

__device__ inline Surface surface_over(const TimesParams& p, u32 layer) {
    return layer == 3 ? p.surfaces[2] : layer == 2 ? p.surfaces[1] : p.surfaces[0];
}

// A box and a circle around a block's pixels, and the layers that they are in. Every thread must take part.
struct Surround {
    float left, right, x, z, radius;
    int first_layer, last_layer;

    __device__ Surround(const Place& at) {
        constexpr float STEP = 0.125f;
        __shared__ int most[6];
        if (threadIdx.x < 6) most[threadIdx.x] = -GREATEST_INT;
        __syncthreads();
        const int own[3] = {__float2int_rn(at.x * (1.0f / STEP)), __float2int_rn(at.z * (1.0f / STEP)), int(at.layer)};
#pragma unroll
        for (int k = 0; k < 3; ++k) raise_to(&most[2 * k], -own[k]), raise_to(&most[2 * k + 1], own[k]);
        __syncthreads();
        const float top = -STEP * float(most[2]), bottom = STEP * float(most[3]);
        left = -STEP * float(most[0]), right = STEP * float(most[1]);
        x = 0.5f * (left + right), z = 0.5f * (top + bottom);
        radius = rough_sqrt((right - x) * (right - x) + (bottom - z) * (bottom - z)) + STEP;
        first_layer = -most[4], last_layer = most[5];
    }
};

// Those of some `nodes` at which the least time to a pixel in the circle can cross, from a batch of elements into an
// even layer. Every thread must take part.
//
// Let m be the best node for the centre, and n another. As a pixel moves, its legs from the two change their difference
// no faster than their directions differ, which is by 2 |n - m| over the sum of their lengths at most (the inequality
// of Dunkl and Williams). So if n is further behind at the centre than the radius can make up, it is best nowhere.
__device__ inline NodeRun contenders(const TimesParams& p, const Surround& circle, u32 layer, u32 first,
                                     NodeRun nodes) {
    constexpr float ROUNDING = 16.0f;             // of the keys
    constexpr int SHARERS = TILE_PIXELS / BATCH;  // threads that share the nodes of one element
    __shared__ u32 leaders[LEVELS][BATCH];
    __shared__ int ends[LEVELS][2];
    const Surface surface = surface_over(p, layer);
    const float slowness = Layer(p.layering, layer).slowness;
    const u32 own = threadIdx.x % BATCH, shift = p.lattice.key_shift;
    u32& leader = leaders[layer - 1][own];
    int* end = ends[layer - 1];
    if (threadIdx.x < BATCH) leader = ~0u, end[own % 2] = -GREATEST_INT;
    __syncthreads();

    auto place = [&](int node) { return float2{node_x(p.lattice, 2 * node), __ldg(&surface.nodes[2 * node].z)}; };
    auto distance = [](float2 a, float2 b) {
        return rough_sqrt(fmaf(a.x - b.x, a.x - b.x, (a.y - b.y) * (a.y - b.y)));
    };
    const float2 centre = {circle.x, circle.z};
    auto key_at_centre = [&](int node, float length) {
        return __ldg(surface.keys + u32(node) * padded_elements(p.lattice) + first + own) +
               key(p.lattice, slowness * length);
    };
    const int begin = nodes.first + threadIdx.x / BATCH;
    u32 best = ~0u;
#pragma unroll 4
    for (int node = begin; node <= nodes.last; node += SHARERS)
        best = min(best, key_at_centre(node, distance(place(node), centre)));
    atomicMin(&leader, best);
    __syncthreads();

    best = leader;
    const float2 best_at = place(best & ((1u << shift) - 1));
    const float shortening = distance(best_at, centre) - 2.0f * circle.radius;
    const float most_gain = 2.0f * circle.radius * slowness * p.lattice.key_scale;
    int minus_first = -GREATEST_INT, last = -GREATEST_INT;
#pragma unroll 4
    for (int node = begin; node <= nodes.last; node += SHARERS) {
        const float length = distance(place(node), centre), apart = distance(place(node), best_at);
        const u32 sum = key_at_centre(node, length);
        const float behind = float((sum >> shift) - (best >> shift)) - ROUNDING;
        const bool contends = behind * fmaxf(length + shortening, apart) <= most_gain * apart || sum == best;
        minus_first = contends ? max(minus_first, -node) : minus_first, last = contends ? node : last;
    }
    raise_to(&end[0], minus_first), raise_to(&end[1], last);
    __syncthreads();
    return {-end[0], end[1]};
}

// The nodes that this thread searches. They are the same for all of a block's pixels in one layer, so that a warp reads
// each key once.
template <bool ANISOTROPIC>
__device__ inline NodeRun nodes_to_search(const TimesParams& p, const Place& at, u32 first, u32 count) {
    const Surround surround(at);
    float left = surround.left, right = surround.right;
    for (u32 k = 0; k < count; ++k)
        left = fminf(left, p.elements[first + k].x), right = fmaxf(right, p.elements[first + k].x);
    const NodeRun all = nodes_between(p.lattice, left - p.layering.reach, right + p.layering.reach);
    NodeRun own = all;
#pragma unroll 1
    for (int layer = max(surround.first_layer, 1); layer <= surround.last_layer; ++layer) {
        if (ANISOTROPIC && Layer(p.layering, layer).is_anisotropic()) continue;
        const NodeRun found = contenders(p, surround, layer, first, all);
        if (u32(layer) == at.layer) own = found;
    }
    return own;
}

// Calls `use(k, time, weight)` for the `count` elements from `first` on, which are one batch at most.
// Unless ANISOTROPIC, the layering must have no such bone. Every thread must take part.
template <bool ANISOTROPIC, typename Use>
__device__ inline void for_each_time(const TimesParams& p, const Pixel& pixel, u32 first, u32 count, Use use) {
    __shared__ u32 best_keys[BATCH][TILE_PIXELS];
    const Place at = place_of(p, pixel);
    const Layer layer(p.layering, at.layer);
    const bool anisotropic = ANISOTROPIC && layer.is_anisotropic();
    const Surface surface = surface_over(p, at.layer);
    const NodeRun nodes = p.layering.surfaces > 0 ? nodes_to_search<ANISOTROPIC>(p, at, first, count) : NodeRun{};
    if (at.layer > 0) {
        u32 best[BATCH];
        if (anisotropic) {
            search_nodes<true>(p.lattice, surface, first, layer, at.x, at.z, nodes, best);
        } else {
            search_nodes<false>(p.lattice, surface, first, layer, at.x, at.z, nodes, best);
        }
#pragma unroll
        for (int k = 0; k < BATCH; ++k) best_keys[k][threadIdx.x] = best[k];
    }
    const Shape shape = p.scan.shape;
#pragma unroll 1
    for (u32 k = 0; k < count; ++k) {
        const u32 element = first + k;
        const u32& best = best_keys[k][threadIdx.x];
        Ray ray = at.layer == 0 ? direct(p.elements[element], layer.slowness, at.x, at.z)
                  : anisotropic
                      ? refine<true>(p.lattice, surface, p.elements, p.face_delays, element, layer, at.x, at.z, best)
                      : refine<false>(p.lattice, surface, p.elements, p.face_delays, element, layer, at.x, at.z, best);
        float weight;
        if (p.given_weights) {
            weight = p.given_weights[(u64(element) * shape.rows + pixel.row) * shape.columns + pixel.column];
        } else if (p.aperture.follows) {
            weight = taper(p.aperture, fabsf(ray.along_x * at.tangent_x + ray.along_z * at.tangent_z));
        } else {
            weight = taper(p.aperture, fabsf(ray.sine));
            if (ray.grazing > GRAZING_START) weight *= grazing_share(ray.grazing);
        }
        if (p.given_seconds) {
            const u64 index = element * shape.pixels() + pixel.index(shape);
            ray.time = p.given_seconds[index] * p.center_hz;
            if (p.given_shares) weight *= p.given_shares[index];
        }
        use(k, ray.time, weight);
    }
}
