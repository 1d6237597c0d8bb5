// Finds and fits the bubbles of filtered frames. src/ulm does the same in double precision, and explains it.
//
// A frame's bubbles are taken from the strongest, and each depends on those before it. So one warp searches a frame,
// and a launch has many frames.

#include "arranged.cuh"
#include "gaussian.cuh"

constexpr float SIDE_LOBE = 0.4f;
constexpr float FAR_LOBE = 0.02f;
constexpr float LOBE_MARGIN = 0.7f;
constexpr float BOX_FLANK = 0.6f;
constexpr int BOX_REACH = 24;
constexpr float LOBE_FLANK = 0.4f;
constexpr float LOBE_FLOOR = 1.7f;
constexpr float LOBE_RISE = 3.0f;
constexpr u32 LARGEST_LOBE = 1 << 15;

struct Marked {
    u32 index;
    float value;
};

struct NoiseFactors {
    float floor, rms[2], threshold[2], lift, least;
};

struct Haul {
    u32 relief;
    NoiseFactors factors;
    u32 tops, first_found, found;
};

struct BubbleParams {
    Stack frames;  // the magnitudes, and in the second plane the last lobe to reach each voxel
    Arrangement array;
    const float* reliefs;  // [relief][2][pixel], of which the first plane has the levels
    Haul* hauls;
    Marked* tops;   // [frame][most_tops]
    Marked* lobes;  // [frame][lobe_room]. A voxel that a lobe spreads from has the least value on the way to it
    Gaussian* found;
    u32 most_tops, lobe_room;
};

// A thread's frame and pixel, in a grid that has a run of pixels for each frame.
struct Spread {
    u32 frame, pixel;

    __device__ explicit Spread(const Stack& frames) {
        const u32 runs = (frames.pixels + FLOW_THREADS - 1) / FLOW_THREADS;
        frame = blockIdx.x / runs, pixel = blockIdx.x % runs * FLOW_THREADS + threadIdx.x;
    }
};

extern "C" __global__ void __launch_bounds__(FLOW_THREADS) take_magnitudes(Stack frames) {
    const Spread own(frames);
    if (own.pixel >= frames.pixels) return;
    float* value = frames.real(own.frame, own.pixel);
    value[0] = hypotf(value[0], value[frames.pixels]);
    value[frames.pixels] = 0.0f;
}

// One frame, as the array that is searched.
struct Searched {
    const BubbleParams& p;
    const float *values, *levels;
    Haul& haul;

    __device__ Searched(const BubbleParams& params, u32 frame)
        : p(params), values(params.frames.real(frame, 0)), haul(params.hauls[frame]) {
        levels = p.reliefs + 2 * haul.relief * p.frames.pixels;
    }

    __device__ float at(u32 index) const { return values[p.array.pixel_of(index)]; }

    __device__ float rms(u32 index) const {
        return levels[index] * haul.factors.rms[levels[index] > haul.factors.floor];
    }

    __device__ float threshold(u32 index) const {
        const NoiseFactors& own = haul.factors;
        return fmaxf(levels[index] * own.threshold[levels[index] > own.floor] + own.lift, own.least);
    }

    __device__ Subscripts place_of(u32 index) const {
        const u32 line = index / p.array.shape[0];
        return {int(index % p.array.shape[0]), int(line % p.array.shape[1]), int(line / p.array.shape[1])};
    }

    __device__ u32 index_of(Subscripts place) const {
        return place.at[0] + p.array.shape[0] * (place.at[1] + p.array.shape[1] * place.at[2]);
    }

    __device__ bool has(Subscripts place) const {
        return u32(place.at[0]) < p.array.shape[0] && u32(place.at[1]) < p.array.shape[1] &&
               u32(place.at[2]) < p.array.shape[2];
    }
};

// The `k`th of the places around one, in the order of their indices.
__device__ inline Subscripts around(Subscripts place, int k) {
    return {place.at[0] + k % 3 - 1, place.at[1] + k / 3 % 3 - 1, place.at[2] + k / 9 - 1};
}

// Lists, in any order, the pixels that are over their threshold and brighter than all around them.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) find_tops(BubbleParams p) {
    const Spread own(p.frames);
    if (own.pixel >= p.frames.pixels) return;
    const Searched frame(p, own.frame);
    const float value = frame.at(own.pixel);
    if (!(value > frame.threshold(own.pixel))) return;
    const Subscripts place = frame.place_of(own.pixel);
    const int first = p.array.first_around(), last = AROUND - 1 - first;
    if (!frame.has(around(place, first)) || !frame.has(around(place, last))) return;
    for (int k = first; k <= last; ++k) {
        // Of two equal neighbours, the first counts.
        const float other = frame.at(frame.index_of(around(place, k)));
        if (!(k < int(AROUND) / 2 ? value > other : value >= other)) return;
    }
    const u32 slot = atomicAdd(&frame.haul.tops, 1u);
    if (slot < p.most_tops) p.tops[u64(own.frame) * p.most_tops + slot] = {own.pixel, value};
}

// The strongest top after the `last`. Magnitudes are in the order of their bits.
__device__ inline Marked next_top(const Marked* tops, u32 count, Marked last) {
    Marked best = {GREATEST_INT, 0.0f};
    auto precedes = [](Marked a, Marked b) { return a.value > b.value || (a.value == b.value && a.index < b.index); };
    for (u32 k = threadIdx.x; k < count; k += 32) {
        if (precedes(last, tops[k]) && precedes(tops[k], best)) best = tops[k];
    }
    const float value = __int_as_float(-least_of_lanes<32>(-__float_as_int(best.value)));
    return {u32(least_of_lanes<32>(best.value == value ? best.index : GREATEST_INT)), value};
}

// Whether a top has more to `spare` than the side lobe of any stronger bubble could explain.
__device__ inline bool is_clear(const Gaussian* stronger, u32 count, Subscripts place, float spare) {
    bool clear = true;
    for (u32 k = threadIdx.x; k < count; k += 32)
        clear &= stronger[k].amplitude * fmaxf(SIDE_LOBE / stronger[k].widths_to(place), FAR_LOBE) < spare;
    return !any_lane(!clear);
}

// Fits a top of a plane, within a box that reaches down its flanks.
__device__ inline bool fit_box(const Searched& frame, Marked top, Gaussian& bubble) {
    const Subscripts middle = frame.place_of(top.index);
    auto shifted = [&](int down, int across) { return Subscripts{middle.at[0] + down, middle.at[1] + across, 0}; };
    auto reach = [&](int down, int across) {
        const int steps = 1 + threadIdx.x;
        const Subscripts here = shifted(down * steps, across * steps),
                         next = shifted(down * (steps + 1), across * (steps + 1));
        bool falls_on = steps < BOX_REACH && frame.has(next);
        if (falls_on) {
            const float value = frame.at(frame.index_of(here));
            falls_on = value > BOX_FLANK * top.value && frame.at(frame.index_of(next)) < value;
        }
        return __ffs(lanes_that(!falls_on));
    };
    const int up = reach(-1, 0), rows = up + 1 + reach(1, 0), left = reach(0, -1), columns = left + 1 + reach(0, 1);
    auto sample = [&](u32 k) {
        const int down = int(k) % rows - up, across = int(k) / rows - left;
        return Sampled{{down, across, 0}, frame.at(frame.index_of(shifted(down, across))) / top.value};
    };
    if (!fit_gaussian<2>(rows * columns, sample, 0.0f, frame.haul.factors.floor / top.value, middle, top.value, bubble))
        return false;
    bubble.bend[3] = 0.0f;
    auto is_near = [&](int axis) {
        return fabsf(bubble.place[axis] - float(middle.at[axis])) <=
               fmaxf(0.5f * sqrtf(WIDTH_SQUARED / bubble.bend[axis]), 1.0f);
    };
    return is_near(0) && is_near(1);
}

// Grows the lobe of a volume's top downhill, and gives its size. The lanes take the voxels around one.
__device__ inline u32 grow_lobe(const Searched& frame, u32* owners, u32 owner, Marked top, float rms, Marked* lobe) {
    const float edge = fmaxf(LOBE_FLANK * top.value, LOBE_FLOOR * rms);
    if (threadIdx.x == 0) lobe[0] = top, owners[top.index] = owner;
    __syncwarp();
    u32 size = 1;
    for (u32 first = 0, end; first < size && size < LARGEST_LOBE; first = end) {
        end = min(first + 32, size);
        u32 spreading = lanes_that(first + threadIdx.x < end && lobe[first + threadIdx.x].value >= 0.0f);
        for (; spreading && size < LARGEST_LOBE; spreading &= spreading - 1) {
            const Marked from = lobe[first + __ffs(spreading) - 1];
            const Subscripts place = around(frame.place_of(from.index), threadIdx.x);
            const bool exists = threadIdx.x < AROUND && frame.has(place);
            const u32 index = exists ? frame.index_of(place) : from.index, before = owners[index];
            const float value = frame.at(index);
            const bool joins = before != owner && value <= from.value + LOBE_RISE * rms;
            const u32 joining = lanes_that(joins);
            if (joins) {
                owners[index] = owner;
                lobe[size + __popc(joining & ((1u << threadIdx.x) - 1))] = {
                    index, value > edge && before == 0 ? fminf(from.value, value) : -1.0f};
            }
            size += __popc(joining);
            __syncwarp();
        }
    }
    return size;
}

// Fits a top of a volume, unless an earlier lobe has reached it.
__device__ inline bool fit_lobe(const Searched& frame, Marked top, u32 owner, Gaussian& bubble) {
    const BubbleParams& p = frame.p;
    u32* owners = reinterpret_cast<u32*>(p.frames.real(blockIdx.x, p.frames.pixels));
    if (any_lane(owners[top.index] != 0)) return false;
    const float rms = frame.rms(top.index);
    Marked* lobe = p.lobes + u64(blockIdx.x) * p.lobe_room;
    const u32 size = grow_lobe(frame, owners, owner, top, rms, lobe);
    const Subscripts middle = frame.place_of(top.index);
    auto sample = [&](u32 k) {
        const Subscripts place = frame.place_of(lobe[k].index);
        return Sampled{{place.at[0] - middle.at[0], place.at[1] - middle.at[1], place.at[2] - middle.at[2]},
                       frame.at(lobe[k].index) / top.value};
    };
    if (!fit_gaussian<3>(size, sample, rms / top.value, frame.haul.factors.floor / top.value, middle, top.value,
                         bubble))
        return false;
    bool is_next = true, is_within = bubble.amplitude < __int_as_float(0x7f800000);
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
        is_next &= fabsf(bubble.place[axis] - float(middle.at[axis])) <= 1.0f;
        is_within &= bubble.place[axis] >= 0.0f && bubble.place[axis] <= float(p.array.shape[axis] - 1);
    }
    return is_within && (is_next || bubble.widths_to(middle) <= 0.5f);
}

// Grid: (frame), of one warp. All of its lanes come to the same verdicts.
template <typename Fit>
__device__ inline void fit_tops(const BubbleParams& p, Fit fit) {
    const Searched frame(p, blockIdx.x);
    const u32 tops = frame.haul.tops;
    Gaussian* found = p.found + frame.haul.first_found;
    u32 count = 0;
    Marked top = {0, __int_as_float(0x7f800000)};
#pragma unroll 1
    for (u32 rank = 1; rank <= tops; ++rank) {
        top = next_top(p.tops + u64(blockIdx.x) * p.most_tops, tops, top);
        if (top.index == GREATEST_INT) break;
        const float spare = top.value - LOBE_MARGIN * frame.threshold(top.index);
        Gaussian bubble;
        if (!is_clear(found, count, frame.place_of(top.index), spare) || !fit(frame, top, rank, bubble)) continue;
        if (threadIdx.x == 0) found[count] = bubble;
        ++count;
        __syncwarp();
    }
    if (threadIdx.x == 0) frame.haul.found = count;
}

extern "C" __global__ void __launch_bounds__(32) fit_in_plane(BubbleParams p) {
    fit_tops(p, [](const Searched& frame, Marked top, u32, Gaussian& bubble) { return fit_box(frame, top, bubble); });
}

extern "C" __global__ void __launch_bounds__(32) fit_in_volume(BubbleParams p) {
    fit_tops(p, [](const Searched& frame, Marked top, u32 rank, Gaussian& bubble) {
        return fit_lobe(frame, top, rank, bubble);
    });
}
