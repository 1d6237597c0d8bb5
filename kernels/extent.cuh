// Where a tile's delays lie, which says what a summation must bring into shared memory.
#pragma once

#include "intrinsics.cuh"

// What has weight in a tile, for one half of the round trip. Every member is a maximum.
struct Extent {
    int minus_first, last;  // receivers
    int minus_low, high;    // delays
    int reach;              // samples from a window's start

    __device__ void clear() { minus_first = last = minus_low = high = reach = -GREATEST_INT; }

    // The source's window begins at the sample `start`.
    __device__ void include(int index, Span span, int start) {
        if (span.low > span.high) return;
        minus_first = max(minus_first, -index), last = max(last, index);
        minus_low = max(minus_low, -span.low), high = max(high, span.high);
        reach = max(reach, (span.high >> FRACTION_BITS) - start);
    }

    __device__ void merge_into(Extent& all) const {
        raise_to(&all.minus_first, minus_first), raise_to(&all.last, last);
        raise_to(&all.minus_low, minus_low), raise_to(&all.high, high);
        raise_to(&all.reach, reach);
    }
};
