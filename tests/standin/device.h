// Enough of CUDA C++ to compile the real kernels for the host. It stands in for kernels/intrinsics.cuh too.
// Blocks run one after another, and a block's threads are fibers that take turns at each barrier.
// The lanes of a warp meet in the same way, for the instructions that they share.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>

#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct alignas(8) float2 {
    float x, y;
};
struct alignas(16) float4 {
    float x, y, z, w;
};
struct alignas(16) double2 {
    double x, y;
};
struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct dim3 {
    unsigned x, y, z;
};

inline dim3 threadIdx, blockIdx, gridDim;
void __syncthreads();
// Waits for the other lanes. The last one to come runs `together` first.
void meet_warp(void (*together)());

using std::abs;
using std::fma;
using std::max;
using std::min;
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }
template <typename T>
T __ldg(const T* pointer) {
    return *pointer;
}
inline int __float_as_int(float value) { return std::bit_cast<int>(value); }
inline float __int_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline int __float2int_rn(float value) { return int(std::lrintf(value)); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline float __fdividef(float a, float b) { return a / b; }
inline void atomicMax(int* word, int value) { *word = max(*word, value); }
inline void atomicMin(unsigned* word, unsigned value) { *word = min(*word, value); }
inline void atomicAdd(unsigned long long* word, unsigned long long value) { *word += value; }
inline unsigned atomicAdd(unsigned* word, unsigned value) { return (*word += value) - value; }
#define __cosf cosf
#define __sinf sinf
// The C library's are calls, across which no float stays in a register.
inline float lesser(float a, float b) { return a < b || b != b ? a : b; }
inline float greater(float a, float b) { return a > b || b != b ? a : b; }
#define fminf lesser
#define fmaxf greater

#include "../../kernels/scene.cuh"

#define TUI_INTRINSICS

constexpr unsigned LAUNCH_SHARED_BYTES = 99 << 10;
alignas(16) inline u32 launch_shared[LAUNCH_SHARED_BYTES / 4];

// Two halves as the first two of four floats, on which the host works at once.
#ifdef __F16C__
inline __m128 widened(u32 pair) { return _mm_cvtph_ps(_mm_cvtsi32_si128(pair)); }
inline u32 narrowed(__m128 wide) { return _mm_cvtsi128_si32(_mm_cvtps_ph(wide, _MM_FROUND_TO_NEAREST_INT)); }
#else
inline __m128 widened(u32 pair) {
    return __m128{float(std::bit_cast<_Float16>(uint16_t(pair))), float(std::bit_cast<_Float16>(uint16_t(pair >> 16)))};
}
inline u32 narrowed(__m128 wide) {
    return std::bit_cast<uint16_t>(_Float16(wide[0])) | u32(std::bit_cast<uint16_t>(_Float16(wide[1]))) << 16;
}
#endif

inline u32 pack_halves(float low, float high) { return narrowed(__m128{low, high}); }
inline float2 unpack_halves(u32 pair) { return {widened(pair)[0], widened(pair)[1]}; }
inline u32 subtract_halves(u32 a, u32 b) { return narrowed(widened(a) - widened(b)); }
inline u32 multiply_halves(u32 a, u32 b) { return narrowed(widened(a) * widened(b)); }
inline u32 add_product_halves(u32 sum, u32 a, u32 b) { return narrowed(widened(sum) + widened(a) * widened(b)); }

inline u32 beyond_half(u32 a) { return subtract_halves(a & 0x7fff7fff, 0x38003800); }

inline u32 tent_halves(u32 a) {
    auto tent = [](float distance) { return max(1.0f - 2.0f * abs(distance), 0.0f); };
    return pack_halves(tent(unpack_halves(a).x), tent(unpack_halves(a).y));
}

inline u32 spread_half(u32 pair, bool high) { return (high ? pair >> 16 : pair & 0xffff) * 0x10001; }

inline u32 opaque(u32 value) { return value; }
inline u32 mask_and_set(u32 bits, u32 mask, u32 set) { return (bits & mask) | set; }

inline u32 dot_bytes(u32 a, u32 b, u32 sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
}

// Shared memory is static data, so all of it is within 2 GB of any part.
inline u32 shared_address(const void* pointer) { return u32(intptr_t(pointer) - intptr_t(launch_shared)); }
inline void* shared_pointer(u32 address) { return reinterpret_cast<void*>(intptr_t(launch_shared) + int32_t(address)); }

inline void start_copy(u32 address, const u32* source, bool wanted) {
    *reinterpret_cast<uint4*>(shared_pointer(address)) = wanted ? *reinterpret_cast<const uint4*>(source) : uint4{};
}

inline void start_copy_if(bool wanted, u32 address, const u32* source) {
    if (wanted) start_copy(address, source, true);
}

inline u32 load_if(bool wanted, const u32* source) { return wanted ? *source : 0; }

inline void commit_copies() {}
template <int PENDING>
void await_copies() {}
inline float rough_sqrt(float value) { return std::sqrt(value); }
inline float usual_sqrt(float value) { return std::sqrt(value); }
inline float usual_inverse(float value) { return 1.0f / value; }
inline void raise_to(int* word, int value) { atomicMax(word, value); }

inline u32 pick_bytes(u32 low, u32 high, u32 choice) {
    u32 picked = 0;
    for (int k = 0; k < 4; ++k) picked |= u32((u64(high) << 32 | low) >> 8 * (choice >> 4 * k & 7) & 255) << 8 * k;
    return picked;
}

inline void __syncwarp() {
    meet_warp([] {});
}

// Every lane's value. One warp runs at a time, and a lane reads this before it next waits.
inline const u32* of_all_lanes(u32 value) {
    static u32 given[32], all[32];
    given[threadIdx.x % 32] = value;
    meet_warp([] { std::memcpy(all, given, sizeof all); });
    return all;
}

inline u32 from_lane(u32 value, u32 lane) { return of_all_lanes(value)[lane]; }

inline u32 from_lane_apart(u32 value, u32 distance) { return of_all_lanes(value)[threadIdx.x % 32 ^ distance]; }

template <int LANES>
int least_of_lanes(int value) {
    const int* values = reinterpret_cast<const int*>(of_all_lanes(value)) + threadIdx.x % 32 / LANES * LANES;
    return *std::min_element(values, values + LANES);
}

inline bool any_lane(bool vote) { return least_of_lanes<32>(-vote) < 0; }

inline u32 lanes_that(bool vote) {
    const u32* bits = of_all_lanes(u32(vote) << threadIdx.x % 32);
    return std::accumulate(bits, bits + 32, 0u);
}

inline u32 transposed(u32 pair) {
    const uint16_t* column = reinterpret_cast<const uint16_t*>(of_all_lanes(pair)) + threadIdx.x % 32 / 4;
    return column[threadIdx.x % 4 * 16] | u32(column[threadIdx.x % 4 * 16 + 8]) << 16;
}

template <int COUNT>
void load_matrices(u32 (&b)[COUNT][4], u32 address) {
    const u32* rows = of_all_lanes(address) + threadIdx.x % 4 * 2;
    for (int k = 0; k < 4 * COUNT; ++k) {
        auto half = [&](int row) {
            return static_cast<const uint16_t*>(
                shared_pointer(rows[k % 4 * 8 + row] + k / 4 * 32))[threadIdx.x % 32 / 4];
        };
        b[k / 4][k % 4] = half(0) | u32(half(1)) << 16;
    }
}

constexpr bool has_sparse_products() { return true; }

template <int COUNT>
void add_sparse_products(float (&sums)[COUNT][4], const u32 (&a)[4], u32 picks, const u32 (&b)[COUNT][4]) {
    static float left[16][16], right[32][8 * COUNT], product[16][8 * COUNT];
    static u32 all_picks[8][4];
    const u32 g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    all_picks[g][t] = picks;
    for (int k = 0; k < 4; ++k) {
        const float2 pair = unpack_halves(a[k]);
        std::memcpy(&left[g + k % 2 * 8][2 * t + k / 2 * 8], &pair, sizeof pair);
    }
    for (int k = 0; k < 4 * COUNT; ++k) {
        const float2 pair = unpack_halves(b[k / 4][k % 4]);
        const u32 row = 2 * t + k % 4 * 8, column = k / 4 * 8 + g;
        right[row][column] = pair.x, right[row + 1][column] = pair.y;
    }
    meet_warp([] {
        for (int row = 0; row < 16; ++row) {
            float own[8 * COUNT] = {};
            for (int k = 0; k < 16; ++k) {
                const u32 pick = all_picks[row % 8][k / 8] >> (row / 8 * 16 + k % 8 * 2) & 3;
                const float* taken = right[k / 2 * 4 + pick];
                for (int column = 0; column < 8 * COUNT; ++column) own[column] += left[row][k] * taken[column];
            }
            std::memcpy(product[row], own, sizeof own);
        }
    });
    for (int k = 0; k < 4 * COUNT; ++k) sums[k / 4][k % 4] += product[g + k % 4 / 2 * 8][k / 4 * 8 + 2 * t + k % 2];
}
