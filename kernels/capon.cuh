// Capon's minimum variance beamformer at one pixel, by one thread. src/backend/cpu/receivers.rs gives the formula.
#pragma once

#include "scene.cuh"

// A thread's own array in global memory. Those of a block are interleaved, so that a warp reads whole lines.
struct Scratch {
    float2* first;

    __device__ float2& operator[](u32 index) const { return first[index * TILE_PIXELS]; }
    __device__ Scratch from(u32 index) const { return {&(*this)[index]}; }
    // A row of a lower triangle that starts here.
    __device__ Scratch row(u32 index) const { return from(index * (index + 1) / 2); }
};

__device__ inline float squared_magnitude(float2 value) { return fmaf(value.x, value.x, value.y * value.y); }

__device__ inline float2 scaled(float2 value, float factor) { return {value.x * factor, value.y * factor}; }

// sum + a * conj(b).
__device__ inline float2 add_correlation(float2 sum, float2 a, float2 b) {
    return {fmaf(a.x, b.x, fmaf(a.y, b.y, sum.x)), fmaf(a.y, b.x, fmaf(-a.x, b.y, sum.y))};
}

// The lower triangle of the subarrays' summed outer products. Along a diagonal, each entry is the one before it with
// one product fewer and one more.
__device__ inline void fill_covariance(Scratch values, u32 length, u32 subarrays, Scratch matrix) {
    for (u32 lag = 0; lag < length; ++lag) {
        float2 sum = {0.0f, 0.0f};
#pragma unroll 8
        for (u32 k = 0; k < subarrays; ++k) sum = add_correlation(sum, values[k + lag], values[k]);
        matrix.row(lag)[0] = sum;
        for (u32 j = 0; j + lag + 1 < length; ++j) {
            sum = add_correlation(sum, values[subarrays + j + lag], values[subarrays + j]);
            sum = add_correlation(sum, scaled(values[j + lag], -1.0f), values[j]);
            matrix.row(j + lag + 1)[j + 1] = sum;
        }
    }
}

// Replaces the first `length` rows by Cholesky's factor of the matrix plus `loading` on its diagonal. The same steps
// solve that factor for the rows from there to `rows`.
__device__ inline void factor(Scratch matrix, u32 length, u32 rows, float loading) {
    constexpr u32 TOGETHER = 4;  // rows that share each load of the pivot's
    constexpr u32 AHEAD = 8;     // columns whose loads are under way before the first is used
    for (u32 j = 0; j < length; ++j) {
        const Scratch pivot_row = matrix.row(j);
        float pivot = pivot_row[j].x + loading;
#pragma unroll 8
        for (u32 k = 0; k < j; ++k) pivot -= squared_magnitude(pivot_row[k]);
        // Only rounding can take a pivot below the loading.
        const float inverse = 1.0f / sqrtf(fmaxf(pivot, loading));
        for (u32 first = j + 1; first < rows; first += TOGETHER) {
            Scratch below[TOGETHER];
            float2 known[TOGETHER];
#pragma unroll
            for (u32 i = 0; i < TOGETHER; ++i) {
                below[i] = matrix.row(min(first + i, rows - 1));
                known[i] = scaled(below[i][j], -1.0f);
            }
#pragma unroll 1
            for (u32 begin = 0; begin < j; begin += AHEAD) {
                float2 pivots[AHEAD] = {}, others[AHEAD][TOGETHER] = {};
#pragma unroll
                for (u32 k = 0; k < AHEAD; ++k) {
                    if (begin + k >= j) continue;
                    pivots[k] = pivot_row.from(begin)[k];
#pragma unroll
                    for (u32 i = 0; i < TOGETHER; ++i) others[k][i] = below[i].from(begin)[k];
                }
#pragma unroll
                for (u32 k = 0; k < AHEAD; ++k) {
#pragma unroll
                    for (u32 i = 0; i < TOGETHER; ++i) known[i] = add_correlation(known[i], others[k][i], pivots[k]);
                }
            }
#pragma unroll
            for (u32 i = 0; i < TOGETHER; ++i) below[i][j] = scaled(known[i], -inverse);
        }
    }
}

// `matrix` has room for a triangle of `length + 2` rows. `values` is spoilt.
__device__ inline float2 capon(Scratch values, u32 count, u32 length, float loading, Scratch matrix) {
    float power = 0.0f;
    for (u32 k = 0; k < count; ++k) power += squared_magnitude(values[k]);
    if (power == 0.0f) return {0.0f, 0.0f};
    const float norm = sqrtf(power);
    for (u32 k = 0; k < count; ++k) values[k] = scaled(values[k], 1.0f / norm);

    const u32 subarrays = count - length + 1;
    fill_covariance(values, length, subarrays, matrix);
    // Two more rows: the steering vector of ones, and the conjugate of the subarrays' sum.
    const Scratch steering = matrix.row(length), summed = matrix.row(length + 1);
    float2 sum = {0.0f, 0.0f};
    for (u32 k = 0; k + 1 < subarrays; ++k) sum = {sum.x + values[k].x, sum.y + values[k].y};
    float trace = 0.0f;
    for (u32 j = 0; j < length; ++j) {
        const float2 entering = values[subarrays - 1 + j], leaving = values[j];
        sum = {sum.x + entering.x, sum.y + entering.y};
        steering[j] = {1.0f, 0.0f}, summed[j] = {sum.x, -sum.y};
        sum = {sum.x - leaving.x, sum.y - leaving.y};
        trace += matrix.row(j)[j].x;
    }
    factor(matrix, length, length + 2, loading * trace / float(length));

    float2 passed = {0.0f, 0.0f};
    float gain = 0.0f;
    for (u32 j = 0; j < length; ++j) {
        passed = add_correlation(passed, steering[j], summed[j]);
        gain += squared_magnitude(steering[j]);
    }
    return scaled(passed, norm * float(count) / (gain * float(subarrays)));
}
