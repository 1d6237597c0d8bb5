// Compares images and compounds them. `src/backend/cpu/shots.rs` does the same.

#include "images.cuh"

struct PairParams {
    Stack own, other;
    const int* peak;  // the bits of a value whose scale they all take, so that their products stay in range
    float2* sums;
    int offset;
};

// For each pixel, the sum over the images of the conjugate of its own value, times the other's `offset` pixels later.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) correlate_images(PairParams p) {
    const u64 pixel = u64(blockIdx.x) * FLOW_THREADS + threadIdx.x, later = pixel + p.offset;
    if (pixel >= p.own.pixels) return;
    const float scale = ldexpf(1.0f, scale_exponent(*p.peak));
    const u32 count = later < p.own.pixels ? p.own.count : 0;
    float2 total = {0.0f, 0.0f};
    for (u32 first = 0; first < count; first += STRETCH) {
        float2 sum = {0.0f, 0.0f};
#pragma unroll 4
        for (u32 image = first; image < min(first + STRETCH, count); ++image) {
            float2 a = p.own.at(image, pixel), b = p.other.at(image, later);
            a = {a.x * scale, a.y * scale};
            b = {b.x * scale, b.y * scale};
            sum.x = fmaf(a.x, b.x, fmaf(a.y, b.y, sum.x));
            sum.y = fmaf(a.x, b.y, fmaf(-a.y, b.x, sum.y));
        }
        total = {total.x + sum.x, total.y + sum.y};
    }
    p.sums[pixel] = total;
}

struct CompoundParams {
    Stack frames;
    Stack apart;         // [shot][frame]
    const float* turns;  // [pixel], or null for none
    u32 shots;
};

// Grid: (run of pixels and frame), with the frames the slower.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) compound_shots(CompoundParams p) {
    const u32 runs = gridDim.x / p.frames.count, frame = blockIdx.x / runs;
    const u64 pixel = u64(blockIdx.x % runs) * FLOW_THREADS + threadIdx.x;
    if (pixel >= p.frames.pixels) return;
    const float turn = p.turns ? p.turns[pixel] : 0.0f;
    float2 sum = {0.0f, 0.0f};
    for (u32 shot = 0; shot < p.shots; ++shot) {
        const float2 phasor = unit_phasor(-turn * (float(shot) - 0.5f * float(p.shots - 1)));
        const float2 value = turned(p.apart.at(shot * p.frames.count + frame, pixel), phasor);
        sum = {sum.x + value.x, sum.y + value.y};
    }
    float* result = p.frames.real(frame, pixel);
    result[0] = sum.x;
    result[p.frames.pixels] = sum.y;
}
