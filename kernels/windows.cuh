// A warp's sums on tensor cores.
//
// For one trace, interpolating and turning is a product of matrices, whose weights serve every frame:
//
//   [ 8 pixels, real and imaginary ] x [ 8 samples, real and imaginary ]  times  [ 8 samples ] x [ 8 frames ]
//
// Each lane finds one pixel's delay, and offers it to the lanes that hold that pixel's weights. The warp takes windows
// of 8 samples until every delay is covered.
//
// Only two neighbouring samples have weight. So of the samples 0 and 2, 1 and 3, 4 and 6, and 5 and 7, a pixel picks
// the nearer, and one sparse product takes the windows of two traces.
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
    u32 turn;  // what a sample's two parts are multiplied by, for the real part of the sum

    __device__ bool is_heard() const { return delay < UNHEARD; }

    // The rest, after a window from the sample `start` on.
    __device__ Tap after(int start) const { return {delay > start * ONE_ROW + LAST_ROW ? delay : UNHEARD, turn}; }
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
        const u32 part = multiply_halves(spread_half(back.phasor, false), by_real);
        return {delay + back.delay, add_product_halves(part, spread_half(back.phasor, true), by_imaginary)};
    }

    __device__ Tap and_back(Entry back, u32 last_delay, bool is_there) const {
        const Tap tap = and_back(back);
        return {is_there && back.phasor != 0 && u32(tap.delay) <= last_delay ? tap.delay : UNHEARD, tap.turn};
    }
};

// Where a trace's samples lie: as if sample 0 were at `origin`. A window starts at the sample `first`, or within
// `reach` after it.
struct Rows {
    int first;
    u32 reach, origin;
};

// The two traces of a product.
template <typename Each>
struct Both {
    Each of[2];
};

__device__ inline bool any_is_heard(const Both<Tap>& taps) {
    return any_lane(taps.of[0].is_heard() | taps.of[1].is_heard());
}

// A pixel's share of two windows.
struct alignas(16) Offer {
    u32 within;  // its delay from the start of each, as a half
    u32 picks;   // a byte for each: its pick among the even samples, and that among the odd ones
    u32 turns[2];

    // `delays` are those within the windows as integers, and `halves` the same as they are offered.
    __device__ static Offer of(const Both<Tap>& taps, u32 delays, u32 halves) {
        const u32 befores = delays >> FRACTION_BITS & 0x30003;
        return {halves, pick_bytes(0xe4ee4e44, 0, befores | befores >> 12), {taps.of[0].turn, taps.of[1].turn}};
    }
};

// What such a half is multiplied by, to count in pairs of rows. An integer under 2048 is a half as it is, in steps of
// 2^-24.
constexpr float OF_HALF = 0.5f / ONE_ROW, OF_INTEGER = OF_HALF * (1 << 24);

// The sample of a window that a product has in some place.
__device__ inline u32 sample_at(u32 place) {
    return has_sparse_products() ? (place & 4) | place % 2 * 2 | place / 2 % 2 : place;
}

// A warp's 32 pixels in so many OCTETS of frames. Each run of so many LANES has a window of its own. The windows of so
// many PAIRS of traces can be on offer at once.
template <int OCTETS, int LANES, int PAIRS>
struct Sums {
    // For each octet, the two runs of four samples of one window and then of the other.
    using Samples = u32[OCTETS][4];

    float values[4][OCTETS][4] = {};

    __device__ static Offer* offers(int pair) {
        __shared__ Offer all[PAIRS][TILE_PIXELS];
        return all[pair];
    }

    template <int COUNT>
    __device__ static void offer(const Offer (&own)[COUNT]) {
        __syncwarp();
#pragma unroll
        for (int pair = 0; pair < COUNT; ++pair) offers(pair)[threadIdx.x] = own[pair];
        __syncwarp();
    }

    // Offers the next windows, from the samples `floors` on, and gives the starts of this lane's.
    __device__ static Both<int> offer_next(const Both<Tap>& taps, Both<int> floors, const Both<Rows>& rows) {
        Both<int> starts;
        int within[2];
#pragma unroll
        for (int k = 0; k < 2; ++k) {
            const int wanted = max(least_of_lanes<LANES>(taps.of[k].delay >> FRACTION_BITS), floors.of[k]);
            starts.of[k] = rows.of[k].first + min(u32(wanted - rows.of[k].first), rows.of[k].reach);
            within[k] = taps.of[k].delay - starts.of[k] * ONE_ROW;
        }
        // Half precision is exact within the window, and no more is needed.
        offer<1>({Offer::of(taps, pick_bytes(within[0], within[1], 0x5410), pack_halves(within[0], within[1]))});
        return starts;
    }

    // The first windows of traces that every lane hears, with integers for halves. It raises `furthest` to the delays
    // within them. They are the only ones if none of those is past LAST_ROW.
    __device__ static Offer first_offer(const Both<Tap>& taps, Both<int>& starts, u32& furthest) {
        u32 within[2];
#pragma unroll
        for (int k = 0; k < 2; ++k) {
            starts.of[k] = least_of_lanes<LANES>(taps.of[k].delay) >> FRACTION_BITS;
            within[k] = taps.of[k].delay - starts.of[k] * ONE_ROW;
            furthest = max(furthest, within[k]);
        }
        const u32 delays = pick_bytes(within[0], within[1], 0x5410);
        return Offer::of(taps, delays, delays);
    }

    // Adds the windows of one pair on offer. `load(samples, lane)` brings those of a lane, and may give anything finite
    // where no pixel reaches.
    template <typename Load>
    __device__ void add(int pair, float scale, Load load) {
        Samples samples;
#pragma unroll
        for (int pixels = 0; pixels < 4; ++pixels) {
            const Offer own = offers(pair)[threadIdx.x / 32 * 32 + pixels * 8 + threadIdx.x % 32 / 4];
            if (pixels * 8 % LANES == 0) load(samples, pixels * 8);
            add_windows(values[pixels], own, pack_halves(scale, scale), samples);
        }
    }

  private:
    __device__ static void add_windows(float (&sums)[OCTETS][4], Offer own, u32 scales, const Samples& samples) {
        const u32 column = threadIdx.x % 4;
        auto from = [&](float row) {
            return add_product_halves(pack_halves(-0.5f * row, -0.5f * row), own.within, scales);
        };
        auto real = [&](u32 tents, int trace) { return multiply_halves(own.turns[trace], spread_half(tents, trace)); };
        auto imaginary = [](u32 weight) { return swap_halves(weight) ^ 0x00008000; };
        if constexpr (has_sparse_products()) {
            // The lane's two samples lie on either side of this row.
            const u32 tents = tent_halves(beyond_half(from(column / 2 * 4 + column % 2 + 1)));
            const u32 one = real(tents, 0), other = real(tents, 1);
            add_sparse_products(sums, {one, imaginary(one), other, imaginary(other)},
                                pick_bytes(own.picks, 0, column % 2 * 0x1111), samples);
        } else {
#pragma unroll
            for (int four = 0; four < 4; ++four) {
                const u32 weight = real(tent_halves(from(column + four % 2 * 4)), four / 2);
                add_dense_products(sums, weight, imaginary(weight), samples, four);
            }
        }
    }
};
