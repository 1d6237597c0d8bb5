// Adds the groups' partial images in order, undoes the scaling, and lays the result out as an image.
#pragma once

#include "scene.cuh"

struct FinishParams {
    float2* partial;  // [frame][kept][group][tile][pixel]
    const u32* peaks;
    float* images;  // [frame][kept][plane][pixel]
    Scan scan;
    u32 first_tile;  // in the scan, of those that were summed
    u32 tiles, kept, groups, planes;
    int gain_exponent;
};

__device__ inline void store_sum(const FinishParams& p, const Pixel& pixel, u32 kept, u32 frame, u32 peak, float2 sum) {
    if (!pixel.inside) return;
    const u64 image = u64(frame) * p.kept + kept, pixels = p.scan.shape.pixels();
    store_pixel(p.images + image * p.planes * pixels + pixel.index(p.scan.shape), pixels, p.planes, sum,
                p.gain_exponent - scale_exponent(peak));
}

// Whether a frame's sums are whole, stay complex, and have a scale that one multiplication undoes.
__device__ inline bool is_usual(const FinishParams& p, u32 peak) {
    return p.groups == 1 && p.planes == 2 && abs(p.gain_exponent - scale_exponent(peak)) < 126;
}

// What `store_sum` gives for `count` such frames, with no branch. Their sums lie a tile apart.
__device__ inline void store_usual_sums(const FinishParams& p, const Pixel& pixel, u32 kept, u32 first_frame, int count,
                                        const u32* peaks, const float2* sums) {
    if (!pixel.inside) return;
    const u64 pixels = p.scan.shape.pixels();
    float* out = p.images + (u64(first_frame) * p.kept + kept) * 2 * pixels + pixel.index(p.scan.shape);
#pragma unroll 4
    for (int k = 0; k < count; ++k, out += 2 * pixels * p.kept) {
        const float factor = __int_as_float((127 + p.gain_exponent - scale_exponent(peaks[k])) << 23);
        const float2 sum = sums[k * TILE_PIXELS];
        out[0] = sum.x * factor, out[pixels] = sum.y * factor;
    }
}

// `groups` is `p.groups`, which a caller may know when it is compiled.
__device__ inline void finish_pixel(const FinishParams& p, u32 groups, u32 tile, u32 kept, u32 frame) {
    const u64 image = u64(frame) * p.kept + kept;
    float2 sum = {0.0f, 0.0f};
    for (u32 group = 0; group < groups; ++group) {
        const float2 part = p.partial[((image * groups + group) * p.tiles + tile) * TILE_PIXELS + threadIdx.x];
        sum.x += part.x;
        sum.y += part.y;
    }
    store_sum(p, Pixel(p.scan, p.first_tile + tile, threadIdx.x), kept, frame, p.peaks[frame], sum);
}
