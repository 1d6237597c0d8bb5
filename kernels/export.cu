// The elements' times and weights, as images.

#include "times.cuh"

struct ExportParams {
    TimesParams times;
    float* images;  // [element][seconds, weight][pixel]
};

// Grid: (tile, batch of elements).
extern "C" __global__ void __launch_bounds__(TILE_PIXELS) export_times(ExportParams p) {
    const u32 first = blockIdx.y * BATCH, count = min(u32(BATCH), p.times.lattice.elements - first);
    const Pixel pixel(p.times.scan, blockIdx.x, threadIdx.x);
    const u64 pixels = p.times.scan.shape.pixels();
    for_each_time<true>(p.times, pixel, first, count, [&](u32 k, float time, float weight) {
        if (!pixel.inside) return;
        float* out = p.images + 2 * (first + k) * pixels + pixel.index(p.times.scan.shape);
        out[0] = time / p.times.center_hz;
        out[pixels] = weight;
    });
}
