// A warp's sums on tensor cores.
//
// For one trace, interpolating and turning is a product of matrices, whose weights serve every frame:
//
//   [ 8 pixels, real and imaginary ] x [ 8 samples, real and imaginary ]  times  [ 8 samples ] x [ 8 frames ]
//
// Each lane finds one pixel's delay, and offers it to the lanes that hold that pixel's weights. The warp takes windows
// of 8 samples until every delay is covered.
#pragma once

#include "intrinsics.cuh"

constexpr int WINDOW_ROWS = 8;
constexpr int ONE_ROW = 1 << FRACTION_BITS;
constexpr int LAST_ROW = (WINDOW_ROWS - 1) * ONE_ROW;
// The product of two small weights must stay within half precision, so it is made 2 to this power greater.
constexpr int WEIGHT_EXPONENT = 14;

// What a pixel has yet to take from a trace.
struct Tap {
    int delay;
    u32 real, imaginary;  // what a sample's two parts are multiplied by, for each part of the sum

    __device__ bool is_heard() const { return delay < UNHEARD; }

    // The rest, after a window from the sample `start` on.
    __device__ Tap after(int start) const {
        return {delay > start * ONE_ROW + LAST_ROW ? delay : UNHEARD, real, imaginary};
    }
};

// A transmit's entry, ready to be joined with each receiver's.
struct Outward {
    int delay;
    u32 by_real, by_imaginary;

    __device__ explicit Outward(Entry entry) : delay(entry.phasor ? entry.delay : UNHEARD) {
        const float2 phasor = unpack_halves(entry.phasor);
        const float x = phasor.x * (1 << WEIGHT_EXPONENT), y = phasor.y * (1 << WEIGHT_EXPONENT);
        by_real = pack_halves(x, -y), by_imaginary = pack_halves(-y, -x);
    }

    // For a receiver that has weight, and a delay within the record.
    __device__ Tap and_back(Entry back) const {
        const u32 part = multiply_halves(spread_half(back.phasor, false), by_real),
                  real = add_product_halves(part, spread_half(back.phasor, true), by_imaginary);
        return {delay + back.delay, real, swap_halves(real) ^ 0x00008000};
    }

    __device__ Tap and_back(Entry back, u32 last_delay) const {
        const Tap tap = and_back(back);
        return {back.phasor != 0 && u32(tap.delay) <= last_delay ? tap.delay : UNHEARD, tap.real, tap.imaginary};
    }
};

// Where a trace's samples lie: `step` apart, as if sample 0 were at `origin`. A window starts at the sample `first`, or
// within `reach` after it.
struct Rows {
    int first;
    u32 reach, origin, step;
};

// A pixel's share of one window.
struct alignas(16) Offer {
    u32 within;  // its delay from the window's start, in the low half
    u32 real, imaginary, place;
};

// What that half is multiplied by, to count in pairs of rows. An integer under 2048 is a half as it is, in steps of
// 2^-24.
constexpr float OF_HALF = 0.5f / ONE_ROW, OF_INTEGER = OF_HALF * (1 << 24);

// A warp's 32 pixels in so many OCTETS of frames. Each run of so many LANES has a window of its own. The windows of so
// many TRACES can be on offer at once.
template <int OCTETS, int LANES, int TRACES>
struct Sums {
    float values[4][OCTETS][4] = {};

    __device__ static Offer* offers(int trace) {
        __shared__ Offer all[TRACES][TILE_PIXELS];
        return all[trace];
    }

    template <int COUNT>
    __device__ static void offer(const Offer (&own)[COUNT]) {
        __syncwarp();
#pragma unroll
        for (int trace = 0; trace < COUNT; ++trace) offers(trace)[threadIdx.x] = own[trace];
        __syncwarp();
    }

    // Offers the next windows, from the sample `floor` on, and gives the start of this lane's.
    __device__ static int offer_next(Tap tap, int floor, Rows rows) {
        const int wanted = max(least_of_lanes<LANES>(tap.delay >> FRACTION_BITS), floor);
        const int start = rows.first + min(u32(wanted - rows.first), rows.reach);
        // Half precision is exact within the window, and no more is needed.
        const float within = tap.delay - start * ONE_ROW;
        offer<1>({{pack_halves(within, within), tap.real, tap.imaginary, rows.origin + start * rows.step}});
        return start;
    }

    // The first window of a trace that every lane hears, with an integer `within`. It is the only one if none of those
    // is past LAST_ROW.
    __device__ static Offer first_offer(Tap tap, u32 origin, u32 step) {
        const int start = least_of_lanes<LANES>(tap.delay) >> FRACTION_BITS;
        return {u32(tap.delay - start * ONE_ROW), tap.real, tap.imaginary, origin + start * step};
    }

    // Adds the windows of one trace on offer. `load(samples, place)` may give anything finite where no pixel reaches.
    template <typename Load>
    __device__ void add(int trace, float scale, Load load) {
        const float column = threadIdx.x % 4;
        const u32 minus_rows = pack_halves(-0.5f * column, -0.5f * column - 2.0f), scales = pack_halves(scale, scale);
        Offer offered[4];
#pragma unroll
        for (int pixels = 0; pixels < 4; ++pixels)
            offered[pixels] = offers(trace)[threadIdx.x / 32 * 32 + pixels * 8 + threadIdx.x % 32 / 4];
        u32 samples[OCTETS][2];
#pragma unroll
        for (int pixels = 0; pixels < 4; ++pixels) {
            const Offer own = offered[pixels];
            if (pixels * 8 % LANES == 0) load(samples, own.place);
            const u32 tents = tent_halves(add_product_halves(minus_rows, spread_half(own.within, false), scales));
            u32 weights[4];
#pragma unroll
            for (int k = 0; k < 4; ++k)
                weights[k] = multiply_halves(k % 2 ? own.imaginary : own.real, spread_half(tents, k / 2));
            add_matrix_products(values[pixels], weights, samples);
        }
    }
};
