// Each element's time and weight at a thread's pixel, from any medium. src/cpu/times.rs is its twin.
#pragma once

#include "rays.cuh"
#include "weights.cuh"

struct TimesParams {
    Surface surfaces[LEVELS];
    const Element* elements;
    const float* face_delays;    // [node]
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
    const int cell = min(int(nodes_along), int(p.lattice.nodes) - 2);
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

// The least and greatest x of the pixels in this one's warp.
__device__ inline float2 warp_span(const Scan& scan, const Pixel& pixel) {
    if (!scan.listed)
        return {scan.columns[pixel.column / 8 * 8].x, scan.columns[min(pixel.column | 7, scan.shape.columns - 1)].x};
    float2 span = {scan.listed[pixel.slot].x, scan.listed[pixel.slot].x};
#pragma unroll 8
    for (u32 lane = 0; lane < 32; ++lane) {
        const float x = scan.listed[min(pixel.slot / 32 * 32 + lane, scan.shape.rows - 1)].x;
        span = {fminf(span.x, x), fmaxf(span.y, x)};
    }
    return span;
}

// Calls `use(k, time, weight)` for the `count` elements from `first` on, which are one batch at most.
// Unless ANISOTROPIC, the layering must have no such bone.
template <bool ANISOTROPIC, typename Use>
__device__ inline void for_each_time(const TimesParams& p, const Pixel& pixel, u32 first, u32 count, Use use) {
    __shared__ u32 best_keys[BATCH][TILE_PIXELS];
    const Place at = place_of(p, pixel);
    const Layer layer(p.layering, at.layer);
    const bool anisotropic = ANISOTROPIC && layer.is_anisotropic();
    const Surface surface = at.layer == 3 ? p.surfaces[2] : at.layer == 2 ? p.surfaces[1] : p.surfaces[0];
    if (at.layer > 0) {
        // The whole warp searches the same nodes, so that it reads each key once.
        float2 span = warp_span(p.scan, pixel);
        for (u32 k = 0; k < count; ++k)
            span = {fminf(span.x, p.elements[first + k].x), fmaxf(span.y, p.elements[first + k].x)};
        u32 best[BATCH];
        const float left = span.x - p.layering.reach, right = span.y + p.layering.reach;
        if (anisotropic) {
            search_nodes<true>(p.lattice, surface, first, layer, at.x, at.z, left, right, best);
        } else {
            search_nodes<false>(p.lattice, surface, first, layer, at.x, at.z, left, right, best);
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
