// Reads the noise among bubbles from a sample of frames. src/ulm does the same on the host, and explains it.
//
// A grid is (run of pixels), or (run of pixels, frame of the sample).

#include "arranged.cuh"

constexpr int SAMPLED_FRAMES = 32;
constexpr int LONGEST_GAP = 6;
constexpr int MEDIAN_REACH = 12;
constexpr float BEYOND_END = 0.6f;
constexpr int END_PARTS = 5;
constexpr int LONGEST_END = 8;
constexpr float SEEN_NOISE = 1.5f;
constexpr u32 READING_RING = 2;
constexpr float LOUDEST_AROUND = 4.5f;
constexpr float LASTING_SHARE = 0.5f;
constexpr double HEIGHT_BIN = 0.025;
constexpr int HEIGHT_BINS = 800;
constexpr double HEIGHTS_UNDER = 1.0;
constexpr u32 FAINTEST_RUN = 16;  // the pixels of a thread

struct Grading {
    float blank, floor, step;
};

struct Raising {
    u32 reach;
    float share;
};

struct Probed {
    u32 frame, pixel;
    float level;
};

struct Reading {
    float value, loudness;
    u32 is_peak;
};

struct SampledFrames {
    const float* magnitudes;  // [image][2][pixel], of which the first plane has them
    Arrangement array;
    u32 images[SAMPLED_FRAMES];
    u32 frames, pixels;

    __device__ const float* frame(u32 own) const { return magnitudes + 2 * u64(images[own]) * pixels; }
};

__device__ inline u32 thread_place() { return blockIdx.x * FLOW_THREADS + threadIdx.x; }

struct FaintestParams {
    SampledFrames sample;
    u32* faintest;  // [frame][rank]
    u32 rank;
};

// Each frame's least magnitude over that of the rank before. Magnitudes are in the order of their bits.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) find_faintest(FaintestParams p) {
    const float* frame = p.sample.frame(blockIdx.y);
    u32* own = p.faintest + 3 * blockIdx.y + p.rank;
    const int over = p.rank > 0 ? int(own[-1]) : -1;
    int least = GREATEST_INT;
#pragma unroll
    for (u32 k = 0; k < FAINTEST_RUN; ++k) {
        const u32 pixel = (blockIdx.x * FAINTEST_RUN + k) * FLOW_THREADS + threadIdx.x;
        const int bits = __float_as_int(frame[min(pixel, p.sample.pixels - 1)]);
        least = min(least, bits > over ? bits : GREATEST_INT);
    }
    least = least_of_lanes<32>(least);
    if (threadIdx.x % 32 == 0) atomicMin(own, u32(least));
}

struct NoiseParams {
    SampledFrames sample;
    Grading grading;
    float *levels, *inner;
    const Probed* probed;
    Reading* readings;
    u32* counts;  // [hidden, visible][fleeting, lasting][height], and then that of the values that are shown
    float* shown;
    u32 reading_count;

    __device__ float at(u32 frame, u32 index) const {
        const float value = sample.frame(frame)[sample.array.pixel_of(index)];
        return value > grading.blank ? value : 0.0f;
    }
};

// The mean of the fainter half of a pixel's magnitudes.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) quiet_levels(NoiseParams p) {
    const u32 pixel = thread_place(), half = (p.sample.frames + 1) / 2;
    if (pixel >= p.sample.pixels) return;
    float sorted[SAMPLED_FRAMES / 2], highest = 0.0f, mean = 0.0f;
#pragma unroll
    for (float& kept : sorted) kept = __int_as_float(0x7f800000);
    for (u32 frame = 0; frame < p.sample.frames; ++frame) {
        float value = p.at(frame, pixel);
        highest = fmaxf(highest, value);
#pragma unroll
        for (float& kept : sorted) {
            const float less = fminf(kept, value);
            value = fmaxf(kept, value), kept = less;
        }
    }
#pragma unroll
    for (u32 rank = 0; rank < SAMPLED_FRAMES / 2; ++rank) mean += rank < half ? sorted[rank] / float(half) : 0.0f;
    p.inner[pixel] = highest > 0.0f ? fmaxf(mean, p.grading.floor) : 0.0f;
}

struct LineParams {
    const float* from;
    float* to;
    u32 pixels, stride, length;
    float floor;
    Raising raising;
};

// The line through a thread's pixel. A 0 lies outside the beam.
struct Line {
    const float* own;
    int stride, before, after;

    __device__ float at(int apart) const { return own[apart * stride]; }

    __device__ int room(int way) const { return way < 0 ? before : after; }

    // How many pixels in a row, up to the `most`, are in the beam or out of it as the thread's is.
    __device__ int alike(int way, int most) const {
        int count = 0;
        while (count < min(most, room(way)) && (at(way * (count + 1)) == 0.0f) == (at(0) == 0.0f)) ++count;
        return count;
    }
};

template <typename Filter>
__device__ inline void filter_lines(const LineParams& p, Filter filter) {
    const u32 pixel = thread_place(), before = pixel / p.stride % p.length;
    if (pixel < p.pixels)
        p.to[pixel] = filter(Line{p.from + pixel, int(p.stride), int(before), int(p.length - 1 - before)});
}

extern "C" __global__ void __launch_bounds__(FLOW_THREADS) fill_gaps(LineParams p) {
    filter_lines(p, [&](Line line) {
        if (line.at(0) != 0.0f) return line.at(0);
        const int before = line.alike(-1, LONGEST_GAP), after = line.alike(1, LONGEST_GAP);
        return before + 1 + after <= LONGEST_GAP && before < line.before && after < line.after ? p.floor : 0.0f;
    });
}

constexpr int MEDIAN_WINDOW = 2 * MEDIAN_REACH + 1;

// That of a window's levels which has so many under it.
template <typename Level>
__device__ inline float level_of_rank(int rank, Level level) {
    float levels[MEDIAN_WINDOW], found = 0.0f;
#pragma unroll
    for (int k = 0; k < MEDIAN_WINDOW; ++k) levels[k] = level(k);
#pragma unroll 1
    for (int k = 0; k < MEDIAN_WINDOW; ++k) {
        const float own = level(k);
        int under = 0;
#pragma unroll
        for (float other : levels) under += other < own;
        if (under <= rank) found = fmaxf(found, own);
    }
    return found;
}

extern "C" __global__ void __launch_bounds__(FLOW_THREADS) take_medians(LineParams p) {
    filter_lines(p, [](Line line) {
        if (line.at(0) == 0.0f) return 0.0f;
        const int before = line.alike(-1, MEDIAN_WINDOW - 1), after = line.alike(1, MEDIAN_WINDOW - 1),
                  near = min(before + 1 + after, MEDIAN_WINDOW);
        auto beyond = [&](int end, int inwards) {
            if (abs(end) >= MEDIAN_REACH) return 0.0f;
            auto inside = [&](int k) { return k < near ? line.at(end + inwards * k) : __int_as_float(0x7f800000); };
            return fmaxf(line.at(end), level_of_rank(int(BEYOND_END * float(near)), inside));
        };
        const float first = beyond(-before, 1), last = beyond(after, -1);
        return level_of_rank(MEDIAN_REACH, [&](int k) {
            const int apart = k - MEDIAN_REACH;
            return apart < -before ? first : apart > after ? last : line.at(apart);
        });
    });
}

extern "C" __global__ void __launch_bounds__(FLOW_THREADS) take_maxima(LineParams p) {
    filter_lines(p, [&](Line line) {
        float level = line.at(0);
        if (level == 0.0f) return level;
        const int before = line.alike(-1, p.raising.reach), after = line.alike(1, p.raising.reach);
        for (int apart = -before; apart <= after; ++apart) level = fmaxf(level, p.raising.share * line.at(apart));
        return level;
    });
}

extern "C" __global__ void __launch_bounds__(FLOW_THREADS) clear_ends(LineParams p) {
    filter_lines(p, [](Line line) {
        if (line.at(0) == 0.0f) return 0.0f;
        const int before = line.alike(-1, END_PARTS * LONGEST_END), after = line.alike(1, END_PARTS * LONGEST_END);
        return min(before, after) < min((before + 1 + after) / END_PARTS, LONGEST_END) ? 0.0f : line.at(0);
    });
}

extern "C" __global__ void __launch_bounds__(FLOW_THREADS) hide_levels(NoiseParams p) {
    const u32 pixel = thread_place();
    if (pixel < p.sample.pixels && !(p.levels[pixel] > SEEN_NOISE * p.grading.floor))
        p.levels[pixel] = p.grading.floor, p.inner[pixel] = 0.0f;
}

// Counts the peaks, and lists what shows where the noise is hidden.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) count_peaks(NoiseParams p) {
    const u32 pixel = thread_place(), frame = blockIdx.y, frames = p.sample.frames;
    if (pixel >= p.sample.pixels) return;
    const float value = p.at(frame, pixel), level = p.levels[pixel];
    if (value == 0.0f) return;
    const float over_relief = (value - p.grading.step / 2.0f) / level;
    const bool is_visible = level > p.grading.floor;
    if (!is_visible) p.shown[atomicAdd(p.counts + 4 * HEIGHT_BINS, 1u)] = over_relief;

    const Arrangement& array = p.sample.array;
    const int last = AROUND - 1 - array.first_around();
    auto apart = [&](int k) { return k % 3 - 1 + array.shape[0] * (k / 3 % 3 - 1 + array.shape[1] * (k / 9 - 1)); };
    if (pixel < apart(last) || pixel + apart(last) >= p.sample.pixels) return;
    for (int k = AROUND / 2 + 1; k <= last; ++k) {
        if (!(value > p.at(frame, pixel - apart(k)) && value >= p.at(frame, pixel + apart(k)))) return;
    }
    const u32 partner = (frame ^ 1) < frames ? frame ^ 1 : max(frame, 1u) - 1;
    const bool lasts = frames > 1 && p.at(partner, pixel) > LASTING_SHARE * value;
    const float bin = fmaxf((logf(over_relief) + float(HEIGHTS_UNDER)) * float(1.0 / HEIGHT_BIN), 0.0f);
    if (bin < float(HEIGHT_BINS)) atomicAdd(p.counts + (2 * is_visible + lasts) * HEIGHT_BINS + int(bin), 1u);
}

// Grid: (run of readings).
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) take_readings(NoiseParams p) {
    if (thread_place() >= p.reading_count) return;
    const Probed own = p.probed[thread_place()];
    const Arrangement& array = p.sample.array;
    const u32 pixels = p.sample.pixels, frames = p.sample.frames, rows = array.shape[0];
    const float value = p.at(own.frame, own.pixel);
    float loudness = 0.0f;
    auto hear = [&](u32 frame, u32 pixel) { loudness += fminf(p.at(frame, pixel) / own.level, LOUDEST_AROUND); };
    const u32 ring[] = {1, rows - 1, rows, rows + 1, rows * array.shape[1]};
#pragma unroll
    for (int k = 0; k < 5; ++k) {
        if (k == 4 && !array.is_volume()) break;
        const u32 apart = READING_RING * ring[k] % pixels;
        hear(own.frame, (own.pixel + apart) % pixels), hear(own.frame, (own.pixel + pixels - apart) % pixels);
    }
    if (frames > 1) hear((own.frame + 1) % frames, own.pixel), hear((own.frame + frames - 1) % frames, own.pixel);
    auto is_over = [&](u32 apart) {
        return own.pixel >= apart && own.pixel + apart < pixels && value > p.at(own.frame, own.pixel - apart) &&
               value > p.at(own.frame, own.pixel + apart);
    };
    p.readings[thread_place()] = {value, loudness, is_over(1) && is_over(rows)};
}
