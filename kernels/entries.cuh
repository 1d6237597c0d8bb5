// Where a summation finds each source's delay and phasor: in a table, or along a straight ray.
#pragma once

#include "intrinsics.cuh"
#include "weights.cuh"

__device__ inline Entry packed(DelayScale scale, float time, float weight, float turn = 0.0f) {
    const int delay =
        __float2int_rn(fminf(fmaxf((time - scale.half_start) * scale.per_period, -DELAY_LIMIT), DELAY_LIMIT));
    const float angle = 4.0f * HALF_PI * (time - rintf(time) + turn);
    // A weight that is too small for half precision becomes the least that it has, so that its receiver counts.
    const u32 phasor = max(pack_halves(weight * __cosf(angle), weight * __sinf(angle)), 1u);
    return {delay, weight != 0.0f ? phasor : 0};
}

// An element of a volume whose rays are straight.
struct alignas(16) Emitter {
    float place[4], normal[4];
};

// The entries of a launch's tiles.
struct Lookup {
    const Entry* table;       // [tile][source][pixel], without the elements if they have `emitters`
    const Span* spans;        // [tile][source]
    const Emitter* emitters;  // or null
    const ListedPixel* voxels;
    Aperture aperture;
    DelayScale delay_scale;
    float slowness;
    u32 sources, elements, voxel_count;
};

// One pixel's entries, from the table. A source's `Record` is all that must be read from memory for its entry.
class TabledRays {
    const Entry* entries;

  public:
    using Record = Entry;
    static constexpr int RECORD_BYTES = sizeof(Entry) * TILE_PIXELS;  // of a whole tile
    static constexpr int AT_ONCE = 2;                                 // the records that are worth taking together

    __device__ TabledRays(const Lookup& p, u32 tile, u32 pixel)
        : entries(p.table + u64(tile) * p.sources * TILE_PIXELS + pixel) {}

    __device__ static const Record* records(const Lookup& p, u32 tile, u32 element) {
        return p.table + (u64(tile) * p.sources + element) * TILE_PIXELS;
    }
    __device__ static u32 record_of(u32 pixel) { return pixel; }

    // From now on, elements are counted from so many later.
    __device__ void skip(u32 count) { entries += count * TILE_PIXELS; }

    template <int COUNT>
    __device__ void of_records(const Record (&records)[COUNT], Entry (&found)[COUNT]) const {
#pragma unroll
        for (int k = 0; k < COUNT; ++k) found[k] = records[k];
    }

    __device__ Entry of_element(u32 element) const { return entries[element * TILE_PIXELS]; }
    __device__ Entry of_source(u32 source) const { return of_element(source); }
};

// The same, with the elements' worked out as they are needed. That is quicker than a volume's table is made.
class StraightRays {
    const Lookup& p;
    const Emitter* emitters;
    const Entry* waves;
    ListedPixel voxel;

  public:
    using Record = Emitter;
    static constexpr int RECORD_BYTES = sizeof(Emitter);
    static constexpr int AT_ONCE = 4;

    __device__ StraightRays(const Lookup& lookup, u32 tile, u32 pixel)
        : p(lookup),
          emitters(lookup.emitters),
          waves(lookup.table + u64(tile) * (lookup.sources - lookup.elements) * TILE_PIXELS + pixel),
          voxel(lookup.voxels[min(tile * TILE_PIXELS + pixel, lookup.voxel_count - 1)]) {}

    __device__ static const Record* records(const Lookup& p, u32, u32 element) { return p.emitters + element; }
    __device__ static u32 record_of(u32) { return 0; }

    __device__ void skip(u32 count) { emitters += count; }

    // Several at once hide each other's latency.
    template <int COUNT>
    __device__ void of_records(const Emitter (&from)[COUNT], Entry (&found)[COUNT]) const {
        float times[COUNT], squared_sines[COUNT], weights[COUNT];
#pragma unroll
        for (int k = 0; k < COUNT; ++k) {
            const float *place = from[k].place, *normal = from[k].normal;
            const float x = voxel.x - place[0], y = voxel.y - place[1], z = voxel.z - place[2];
            const float square = fmaf(x, x, fmaf(y, y, z * z));
            const float inverse = rough_inverse_sqrt(fmaxf(square, SHORTEST_LEG * SHORTEST_LEG));
            const float length = square * inverse, limit = p.aperture.sine_limit;
            const float cosine = fmaf(x, normal[0], fmaf(y, normal[1], z * normal[2])) * inverse;
            // A voxel on the element has a sine of 0.
            times[k] = p.slowness * length, squared_sines[k] = fmaf(-cosine, cosine, length * inverse);
            weights[k] = (cosine >= -1e-6f) & (squared_sines[k] <= limit * limit) ? 1.0f : 0.0f;
        }
        if (p.aperture.window != RECTANGULAR) {
#pragma unroll
            for (int k = 0; k < COUNT; ++k)
                weights[k] *= window_at(p.aperture, rough_sqrt(fmaxf(squared_sines[k], 0.0f)));
        }
#pragma unroll
        for (int k = 0; k < COUNT; ++k) found[k] = packed(p.delay_scale, times[k], weights[k]);
    }

    __device__ Entry of_element(u32 element) const {
        const Emitter from[1] = {emitters[element]};
        Entry found[1];
        of_records(from, found);
        return found[0];
    }

    __device__ Entry of_source(u32 source) const {
        return source < p.elements ? of_element(source) : waves[(source - p.elements) * TILE_PIXELS];
    }
};
