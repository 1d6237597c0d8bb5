// Enough of CUDA C++ to compile the real kernels for the host. It stands in for kernels/intrinsics.cuh too.
// Blocks run one after another, and a block's threads are fibers that take turns at each barrier.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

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
inline float __fdividef(float a, float b) { return a / b; }
inline void atomicMax(int* word, int value) { *word = max(*word, value); }
inline void atomicMin(unsigned* word, unsigned value) { *word = min(*word, value); }
inline void atomicAdd(unsigned long long* word, unsigned long long value) { *word += value; }
#define __cosf cosf
#define __sinf sinf

#include "../../kernels/scene.cuh"

#define TUI_INTRINSICS

constexpr unsigned LAUNCH_SHARED_BYTES = 48 << 10;
alignas(16) inline u32 launch_shared[LAUNCH_SHARED_BYTES / 4];

inline u32 pack_halves(float low, float high) {
    return std::bit_cast<uint16_t>(_Float16(low)) | u32(std::bit_cast<uint16_t>(_Float16(high))) << 16;
}

inline float2 unpack_halves(u32 pair) {
    return {float(std::bit_cast<_Float16>(uint16_t(pair))), float(std::bit_cast<_Float16>(uint16_t(pair >> 16)))};
}

inline u32 subtract_halves(u32 a, u32 b) {
    return pack_halves(unpack_halves(a).x - unpack_halves(b).x, unpack_halves(a).y - unpack_halves(b).y);
}

inline u32 add_product_halves(u32 sum, u32 a, u32 b) {
    const float2 s = unpack_halves(sum), x = unpack_halves(a), y = unpack_halves(b);
    return pack_halves(s.x + x.x * y.x, s.y + x.y * y.y);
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
inline u32* shared_pointer(u32 address) { return reinterpret_cast<u32*>(intptr_t(launch_shared) + int32_t(address)); }
inline u32 load_shared(u32 address) { return *shared_pointer(address); }

inline void start_copy(u32 address, const u32* source, bool wanted) {
    *reinterpret_cast<uint4*>(shared_pointer(address)) = wanted ? *reinterpret_cast<const uint4*>(source) : uint4{};
}

inline void commit_copies() {}
template <int PENDING>
void await_copies() {}
inline float rough_sqrt(float value) { return std::sqrt(value); }
inline void raise_to(int* word, int value) { atomicMax(word, value); }
