// The instructions that C++ cannot name. Two halves are one u32: the real part low, the imaginary part high.
// tests/standin/device.h defines the guard, and all that is within it for the host.
#pragma once

#include "scene.cuh"

#ifndef TUI_INTRINSICS

__device__ constexpr bool has_sparse_products() { return __CUDA_ARCH__ >= 800; }

// The shared memory that the launch asked for.
extern __shared__ __align__(16) u32 launch_shared[];

__device__ inline u32 pack_halves(float low, float high) {
    u32 pair;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
#else
    asm("{.reg .f16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
        : "=r"(pair)
        : "f"(low), "f"(high));
#endif
    return pair;
}

__device__ inline float2 unpack_halves(u32 pair) {
    float2 value;
    asm("{.reg .f16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}"
        : "=f"(value.x), "=f"(value.y)
        : "r"(pair));
    return value;
}

__device__ inline u32 subtract_halves(u32 a, u32 b) {
    u32 difference;
    asm("sub.rn.f16x2 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    return difference;
}

__device__ inline u32 multiply_halves(u32 a, u32 b) {
    u32 product;
    asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    return product;
}

// 1 - 2 |a|, and 0 where that is less: the weight of linear interpolation, at a distance in pairs of samples.
__device__ inline u32 tent_halves(u32 a) {
    asm("{abs.f16x2 %0, %0; fma.rn.sat.f16x2 %0, %0, %1, %2;}" : "+r"(a) : "r"(0xc000c000), "r"(0x3c003c00));
    return a;
}

// |a| - 1/2.
__device__ inline u32 beyond_half(u32 a) {
    asm("{abs.f16x2 %0, %0; sub.rn.f16x2 %0, %0, %1;}" : "+r"(a) : "r"(0x38003800));
    return a;
}

// sum + a * b, half by half.
__device__ inline u32 add_product_halves(u32 sum, u32 a, u32 b) {
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

// One half of a pair, twice: the low one, or the high one. The instruction that uses it selects for free.
__device__ inline u32 spread_half(u32 pair, bool high) {
    if (high) {
        asm("{.reg .f16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {h, h};}" : "+r"(pair));
    } else {
        asm("{.reg .f16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {l, l};}" : "+r"(pair));
    }
    return pair;
}

// The same value, which the compiler cannot move out of a loop.
__device__ inline u32 opaque(u32 value) {
    asm volatile("" : "+r"(value));
    return value;
}

// Four of the eight bytes of `low` and `high`, each named by a digit of `choice`.
__device__ inline u32 pick_bytes(u32 low, u32 high, u32 choice) { return __byte_perm(low, high, choice); }

// (bits & mask) | set, in one instruction.
__device__ inline u32 mask_and_set(u32 bits, u32 mask, u32 set) {
    asm("lop3.b32 %0, %0, %1, %2, 0xea;" : "+r"(bits) : "r"(mask), "r"(set));
    return bits;
}

// sum + the dot product of four bytes with four bytes.
__device__ inline u32 dot_bytes(u32 a, u32 b, u32 sum) {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

// Shared memory is addressed by 32-bit offsets, so that `dot_bytes` can make an address in one instruction.
__device__ inline u32 shared_address(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }

__device__ inline void* shared_pointer(u32 address) { return __cvta_shared_to_generic(address); }

// Starts to copy 16 bytes into shared memory; zeros unless `wanted`, and then `source` may point anywhere.
__device__ inline void start_copy(u32 address, const u32* source, bool wanted) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(source), "r"(wanted ? 16 : 0)
                 : "memory");
#else
    *static_cast<uint4*>(shared_pointer(address)) =
        wanted ? *reinterpret_cast<const uint4*>(source) : make_uint4(0, 0, 0, 0);
#endif
}

// The same, or nothing.
__device__ inline void start_copy_if(bool wanted, u32 address, const u32* source) {
#if __CUDA_ARCH__ >= 800
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16;}" ::"r"(address),
                 "l"(source), "r"(u32(wanted))
                 : "memory");
#else
    if (wanted) start_copy(address, source, true);
#endif
}

// A word that no kernel is writing; 0 unless `wanted`, and then `source` may point anywhere.
__device__ inline u32 load_if(bool wanted, const u32* source) {
    u32 word = 0;
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u32 %0, [%1];}"
                 : "+r"(word)
                 : "l"(source), "r"(u32(wanted)));
    return word;
}

// Closes a group of copies.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all of this thread's groups but the latest PENDING.
template <int PENDING>
__device__ inline void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

__device__ inline float rough_sqrt(float value) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
}

// The bits of `sqrtf` and of `1 / value`, from 2^-100 to 2^100, without their branches for other numbers. The root of 0
// is 0.
__device__ inline float usual_sqrt(float value) {
    float inverse = fmaxf(value, 0x1p-100f);
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(inverse));
    const float root = value * inverse;
    return fmaf(fmaf(-root, root, value), 0.5f * inverse, root);
}

__device__ inline float usual_inverse(float value) {
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    return fmaf(inverse, fmaf(-value, inverse, 1.0f), inverse);
}

// From here to `add_sparse_products`, every lane of the warp must take part.
__device__ inline u32 from_lane_apart(u32 value, u32 distance) { return __shfl_xor_sync(~0u, value, distance); }

__device__ inline u32 from_lane(u32 value, u32 lane) { return __shfl_sync(~0u, value, lane); }

__device__ inline bool any_lane(bool vote) { return __any_sync(~0u, vote); }

// A bit for each lane's vote.
__device__ inline u32 lanes_that(bool vote) { return __ballot_sync(~0u, vote); }

// The least value in this lane's run of so many LANES.
template <int LANES>
__device__ inline int least_of_lanes(int value) {
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value = min(value, int(from_lane_apart(value, distance)));
    return value;
}

#if __CUDA_ARCH__ >= 800
template <>
__device__ inline int least_of_lanes<32>(int value) {
    return __reduce_min_sync(~0u, value);
}
#endif

// Of 8 x 8 halves, a lane has row lane / 4 and the pair of columns lane % 4. This gives it the same of the transpose.
__device__ inline u32 transposed(u32 pair) {
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(pair));
    return pair;
}

// Loads each `b` of a product: 32 x 8 halves, of which the lane 4 g + t has the pairs of rows t, t + 4, t + 8 and t +
// 12 of column g. Lane r names row r of b[0], and the next `b` lies 32 bytes on.
template <int COUNT>
__device__ inline void load_matrices(u32 (&b)[COUNT][4], u32 address) {
#pragma unroll
    for (int k = 0; k < COUNT; ++k) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(b[k][0]), "=r"(b[k][1]), "=r"(b[k][2]), "=r"(b[k][3])
                     : "r"(address + 32 * k));
    }
}

// sums[k] += a * (8 rows of b[k], from 8 `part` on), for 16 x 8 halves in `a`. That lane has:
//
//   upper, lower   the pair of columns t of `a`, in the rows g and g + 8
//   sums           the columns 2 t and 2 t + 1, of row g and then of row g + 8
template <int COUNT>
__device__ inline void add_dense_products(float (&sums)[COUNT][4], u32 upper, u32 lower, const u32 (&b)[COUNT][4],
                                          int part) {
#pragma unroll
    for (int k = 0; k < COUNT; ++k) {
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                     : "+f"(sums[k][0]), "+f"(sums[k][1]), "+f"(sums[k][2]), "+f"(sums[k][3])
                     : "r"(upper), "r"(lower), "r"(b[k][part]));
    }
}

// The same with all of b[k], for 16 x 16 halves in `a`: the lane's upper and lower pair t, and then its pairs t + 4.
// Pair j takes the first or the second pair of the four rows of `b` from 4 j on, as its digit of `picks` is 4 or 14.
// The lanes with t = 0 and 1 have the digits of the first and of the last four pairs, with row g's in the low half.
template <int COUNT>
__device__ inline void add_sparse_products(float (&sums)[COUNT][4], const u32 (&a)[4], u32 picks,
                                           const u32 (&b)[COUNT][4]) {
#pragma unroll
    for (int k = 0; k < COUNT; ++k) {
        asm volatile(
            "mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9,%10,%11}, "
            "{%0,%1,%2,%3}, %12, 0;"
            : "+f"(sums[k][0]), "+f"(sums[k][1]), "+f"(sums[k][2]), "+f"(sums[k][3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[k][0]), "r"(b[k][1]), "r"(b[k][2]), "r"(b[k][3]),
              "r"(picks));
    }
}

// Raises a shared or global word to the greatest value of the threads that call this. They all name the same word.
// The driver's compiler does not always rejoin a warp that has branched, so this asks who is there.
__device__ inline void raise_to(int* word, int value) {
    const u32 present = __activemask();
#if __CUDA_ARCH__ >= 800
    value = __reduce_max_sync(present, value);
#else
    if (present != ~0u) return void(atomicMax(word, value));
    for (int distance = 16; distance > 0; distance /= 2) value = max(value, __shfl_xor_sync(~0u, value, distance));
#endif
    if (threadIdx.x % 32 == __ffs(present) - 1) atomicMax(word, value);
}

#endif

// sum + a * b, of complex numbers.
__device__ inline float2 add_product(float2 sum, float2 a, float2 b) {
    return {fmaf(a.x, b.x, fmaf(-a.y, b.y, sum.x)), fmaf(a.x, b.y, fmaf(a.y, b.x, sum.y))};
}

__device__ inline u32 swap_halves(u32 pair) { return pair << 16 | pair >> 16; }

__device__ inline u32 load_shared(u32 address) { return *static_cast<const u32*>(shared_pointer(address)); }
