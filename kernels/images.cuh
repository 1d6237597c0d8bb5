// Runs of complex images, as the stages of flow read them.

#pragma once

#include "intrinsics.cuh"

// `count` images, [slot][plane][pixel], in a ring that begins at slot `first`.
struct Stack {
    float* images;
    u64 pixels;
    u32 count, first;

    __device__ float* real(u32 image, u64 pixel) const {
        const u32 slot = first + image;
        return images + 2 * pixels * (slot < count ? slot : slot - count) + pixel;
    }

    __device__ float2 at(u32 image, u64 pixel) const {
        const float* value = real(image, pixel);
        return {value[0], value[pixels]};
    }
};

constexpr int FLOW_THREADS = 128;
constexpr int STRETCH = 16;  // a long sum adds this many terms by themselves, and then to its total

// The quick sine is exact enough within half a turn of 0.
__device__ inline float2 unit_phasor(float angle) {
    angle = fmaf(-6.2831853f, rintf(angle * 0.15915494f), angle);
    return {__cosf(angle), __sinf(angle)};
}

__device__ inline float2 turned(float2 value, float2 phasor) {
    return {fmaf(value.x, phasor.x, -value.y * phasor.y), fmaf(value.x, phasor.y, value.y * phasor.x)};
}
