// Adds the groups' partial images in order, undoes the scaling, and lays the result out as an image.

#include "scene.cuh"

struct FinishParams {
    const float2* partial;  // [frame][group][tile][pixel]
    const u32* peaks;
    float* images;  // [frame][plane][column][row]: the envelope, or the real and imaginary parts
    Shape shape;
    u32 groups, planes;
    int gain_exponent;
};

// Grid: (tile, frame).
extern "C" __global__ void __launch_bounds__(TILE_PIXELS) finish(FinishParams p) {
    const Pixel pixel(p.shape, blockIdx.x, threadIdx.x);
    if (!pixel.inside) return;
    float2 sum = {0.0f, 0.0f};
    for (u32 group = 0; group < p.groups; ++group) {
        const float2 part =
            p.partial[((u64(blockIdx.y) * p.groups + group) * gridDim.x + blockIdx.x) * TILE_PIXELS + threadIdx.x];
        sum.x += part.x;
        sum.y += part.y;
    }
    const int exponent = p.gain_exponent - scale_exponent(p.peaks[blockIdx.y]);
    const u64 pixels = u64(p.shape.columns) * p.shape.rows;
    float* out = p.images + blockIdx.y * p.planes * pixels + pixel.column * p.shape.rows + pixel.row;
    if (p.planes == 1) {
        out[0] = ldexpf(hypotf(sum.x, sum.y), exponent);
    } else {
        out[0] = ldexpf(sum.x, exponent);
        out[pixels] = ldexpf(sum.y, exponent);
    }
}
