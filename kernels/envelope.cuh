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
