// Reads and fills arrays that the caller keeps on the device.
// No thread here waits for another, and the caller's arrays need no more alignment than their numbers do.

#include "scene.cuh"

constexpr int RESIDENT_THREADS = 128;
constexpr int RESIDENT_RUN = 4;  // values per thread
constexpr int RESIDENT_CHUNK = RESIDENT_THREADS * RESIDENT_RUN;
constexpr int PICKED_RUNS = 64;

// In the order of `Class` in src/model/resident.rs.
enum class NumberClass : u32 { DOUBLE, SINGLE, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64 };

// Some frames of RfData.
struct Recording {
    const void* values;  // the two parts of a complex value lie side by side
    const u64* columns;  // of a scanner's buffer, and null for packed traces
    const u64* first_rows;
    u64 rows, frame_values;
    u32 samples, receivers, transmits, parts;
    NumberClass number_class;

    // The index of a trace's first value. Shots count through transmits, then frames.
    __device__ u64 start(u32 shot, u32 receiver) const {
        if (!columns) return (u64(shot) * receivers + receiver) * samples;
        return shot / transmits * frame_values + columns[receiver] * rows + first_rows[shot % transmits];
    }

    template <typename From, typename To, int COUNT>
    __device__ void read_as(const u64 (&indices)[COUNT], To (&to)[COUNT]) const {
#pragma unroll
        for (int k = 0; k < COUNT; ++k) to[k] = To(static_cast<const From*>(values)[indices[k]]);
    }

    // Several numbers at once, so that their loads overlap.
    template <typename To, int COUNT>
    __device__ void read(const u64 (&indices)[COUNT], To (&to)[COUNT]) const {
        switch (number_class) {
            case NumberClass::DOUBLE:
                return read_as<double>(indices, to);
            case NumberClass::SINGLE:
                return read_as<float>(indices, to);
            case NumberClass::INT8:
                return read_as<signed char>(indices, to);
            case NumberClass::UINT8:
                return read_as<unsigned char>(indices, to);
            case NumberClass::INT16:
                return read_as<short>(indices, to);
            case NumberClass::UINT16:
                return read_as<unsigned short>(indices, to);
            case NumberClass::INT32:
                return read_as<int>(indices, to);
            case NumberClass::UINT32:
                return read_as<u32>(indices, to);
            case NumberClass::INT64:
                return read_as<long long>(indices, to);
            case NumberClass::UINT64:
                return read_as<u64>(indices, to);
        }
    }
};

// What the host would have noticed in copying the arrays. It is zeroed when a call begins.
struct Tally {
    u64 saturated;
    u32 bad_sample, bad_pixel, lit_pixel, padding;
};

__device__ inline bool is_finite_single(float value) { return (__float_as_int(value) & 0x7fffffff) < 0x7f800000; }

struct ConvertParams {
    Recording from;
    void* to;  // [trace][part][stride]
    Tally* tally;
    u32 stride, chunks;
    u32 narrow;  // int16, or else float
};

// Lays traces out as src/backend/cuda/staging.rs does. Grid: (trace and chunk).
extern "C" __global__ void __launch_bounds__(RESIDENT_THREADS) convert_traces(ConvertParams p) {
    const u32 trace = blockIdx.x / p.chunks, first = blockIdx.x % p.chunks * RESIDENT_CHUNK + threadIdx.x;
    const u64 start = p.from.start(trace / p.from.receivers, trace % p.from.receivers);
    for (u32 part = 0; part < p.from.parts; ++part) {
        u64 indices[RESIDENT_RUN];
#pragma unroll
        for (int k = 0; k < RESIDENT_RUN; ++k) {
            indices[k] = (start + min(first + k * RESIDENT_THREADS, p.from.samples - 1)) * p.from.parts + part;
        }
        float run[RESIDENT_RUN] = {};
        p.from.read(indices, run);
#pragma unroll
        for (int k = 0; k < RESIDENT_RUN; ++k) {
            const u32 sample = first + k * RESIDENT_THREADS;
            if (sample >= p.stride) break;
            // The call will fail at its end. Until then the stages get only numbers.
            if (!is_finite_single(run[k])) p.tally->bad_sample = 1;
            const float value = sample < p.from.samples && is_finite_single(run[k]) ? run[k] : 0.0f;
            const u64 index = (u64(trace) * p.from.parts + part) * p.stride + sample;
            if (p.narrow) {
                static_cast<short*>(p.to)[index] = short(value);
            } else {
                static_cast<float*>(p.to)[index] = value;
            }
        }
    }
}

struct EchoParams {
    Recording from;
    u32* has_echo;  // for each shot, zeroed before the launch
};

// Notes each shot that has a value other than 0. That is most often among the first that are read. Grid: (shot).
extern "C" __global__ void __launch_bounds__(RESIDENT_THREADS) find_echoes(EchoParams p) {
    volatile u32* has_echo = p.has_echo + blockIdx.x;
    const u32 count = p.from.samples * p.from.parts;
    for (u32 receiver = 0; receiver < p.from.receivers; ++receiver) {
        const u64 start = p.from.start(blockIdx.x, receiver) * p.from.parts;
        for (u32 first = threadIdx.x; first < count; first += RESIDENT_CHUNK) {
            u64 indices[RESIDENT_RUN];
#pragma unroll
            for (int k = 0; k < RESIDENT_RUN; ++k) indices[k] = start + min(first + k * RESIDENT_THREADS, count - 1);
            const bool is_known = *has_echo;
            double run[RESIDENT_RUN] = {};
            p.from.read(indices, run);
            bool found = false;
            for (double value : run) found |= value != 0.0;
            if (found) *has_echo = 1;
            if (found || is_known) return;
        }
    }
}

struct PickParams {
    Recording from;
    double2* to;
    u64 starts[PICKED_RUNS];
    u32 offsets[PICKED_RUNS + 1];  // of each run in `to`, and of the end
};

// Copies some runs of values end to end. Grid: (run).
extern "C" __global__ void __launch_bounds__(RESIDENT_THREADS) pick_samples(PickParams p) {
    const u64 start = p.starts[blockIdx.x];
    const u32 offset = p.offsets[blockIdx.x], count = p.offsets[blockIdx.x + 1] - offset, parts = p.from.parts;
    double2* to = p.to + offset;
    for (u32 k = threadIdx.x; k < count; k += RESIDENT_THREADS) {
        const u64 indices[2] = {(start + k) * parts, (start + k) * parts + parts - 1};
        double value[2] = {};
        p.from.read(indices, value);
        to[k] = {value[0], parts == 2 ? value[1] : 0.0};
    }
}

struct DeliverParams {
    const float* from;  // [image][plane][pixel]
    void* to;           // [image][pixel][part]
    Tally* tally;
    u32 pixels, chunks, planes;
    u32 parts;    // the first planes, which are delivered
    u32 rounded;  // int32, or else float
};

// Writes images as `Image::write` in src/beamform/output.rs does. Grid: (image and chunk).
extern "C" __global__ void __launch_bounds__(RESIDENT_THREADS) deliver_images(DeliverParams p) {
    const u64 image = blockIdx.x / p.chunks;
    const float* from = p.from + image * p.planes * p.pixels;
    const u32 first = blockIdx.x % p.chunks * RESIDENT_CHUNK + threadIdx.x, count = p.pixels * p.parts;
    float run[RESIDENT_RUN];
#pragma unroll
    for (int k = 0; k < RESIDENT_RUN; ++k) {
        const u32 index = min(first + k * RESIDENT_THREADS, count - 1);
        run[k] = from[p.parts == 2 ? index % 2 * p.pixels + index / 2 : index];
    }
    bool lit = false;
    u64 saturated = 0;
#pragma unroll
    for (int k = 0; k < RESIDENT_RUN; ++k) {
        const u32 index = first + k * RESIDENT_THREADS;
        if (index >= count) break;
        if (!is_finite_single(run[k])) p.tally->bad_pixel = 1;
        if (p.rounded) {
            const bool fits = run[k] < 2147483648.0f;
            const int whole = fits ? int(roundf(run[k])) : GREATEST_INT;
            static_cast<int*>(p.to)[image * count + index] = whole;
            saturated += !fits;
            lit |= whole != 0;
        } else {
            static_cast<float*>(p.to)[image * count + index] = run[k];
            lit |= run[k] != 0.0f;
        }
    }
    if (lit && !p.tally->lit_pixel) p.tally->lit_pixel = 1;
    if (saturated > 0) atomicAdd(&p.tally->saturated, saturated);
}
