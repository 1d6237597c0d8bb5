// The stacks in which reverberation is predicted. src/backend/stacks.rs describes them, and src/backend/cpu/stacks.rs
// is the twin of this file.
//
// Traces are [row][column][sample] and spectra [row][column][bin], so neighbouring threads always take neighbouring
// samples or bins, and nothing is transposed.

#include "intrinsics.cuh"

constexpr int PREDICTIONS = 2;
constexpr int FILTER_TAPS = 7;
constexpr int FILTER_REACH = FILTER_TAPS / 2;
constexpr int REGRESSORS = PREDICTIONS * FILTER_TAPS + 1;
constexpr int SEGMENT = 8;
constexpr int SINC_TAPS = 8;
constexpr float GATE_SAMPLES = 4.0f;
// A block of this many threads works on one trace.
constexpr int TRACE_THREADS = 128;
// The baseband's peak is near 256. At this scale, products of three spectra and their squares stay finite.
constexpr float STACK_SCALE = 1.0f / 4096;

struct Blend {
    u32 traces[2];
    float weights[2];
    float opens, scalp[2];
};

struct Portion {
    float shares[2], early;
};

__device__ inline float gate(float samples) {
    const float share = samples * (1.0f / GATE_SAMPLES) + 0.5f, sine = __sinf(1.57079633f * share);
    return share <= 0.0f ? 0.0f : share < 1.0f ? sine * sine : 1.0f;
}

__device__ inline float2 add_scaled(float2 sum, float2 value, float weight) {
    return {fmaf(value.x, weight, sum.x), fmaf(value.y, weight, sum.y)};
}

// Between the baseband and the stacks, either way.
struct ExchangeParams {
    u32* baseband;  // [trace][stride]
    const Blend* blends;
    float2* recorded;
    const float2* cleaned;
    float* energies;
    const float* sinc;
    u32 stride, length, samples, step;
};

// Grid: (trace of the stack).
extern "C" __global__ void __launch_bounds__(TRACE_THREADS) take_traces(ExchangeParams p) {
    __shared__ float parts[TRACE_THREADS];
    const Blend blend = p.blends[blockIdx.x];
    const u32* source = p.baseband + u64(blend.traces[0]) * p.stride;
    float energy = 0.0f;
    for (u32 k = threadIdx.x; k < p.samples; k += TRACE_THREADS) {
        const float2 value = add_scaled({}, unpack_halves(source[k * p.step]), blend.weights[0] * STACK_SCALE);
        p.recorded[u64(blockIdx.x) * p.samples + k] = value;
        energy += gate(float(k) - blend.scalp[1]) * (value.x * value.x + value.y * value.y);
    }
    parts[threadIdx.x] = energy;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int k = 1; k < TRACE_THREADS; ++k) energy += parts[k];
    p.energies[blockIdx.x] = energy;
}

// Grid: (trace of the baseband). Shared memory: samples + SINC_TAPS values.
extern "C" __global__ void __launch_bounds__(TRACE_THREADS) put_back(ExchangeParams p) {
    float2* removed = reinterpret_cast<float2*>(launch_shared);
    const Blend blend = p.blends[blockIdx.x];
    for (u32 k = threadIdx.x; k < p.samples + SINC_TAPS; k += TRACE_THREADS) {
        const u32 sample = k + 1 - SINC_TAPS / 2;
        float2 sum = {};
#pragma unroll
        for (int part = 0; part < 2; ++part) {
            if (sample >= p.samples) break;
            const u64 at = u64(blend.traces[part]) * p.samples + sample;
            sum = add_scaled(sum, add_scaled(p.recorded[at], p.cleaned[at], -1.0f), blend.weights[part] / STACK_SCALE);
        }
        removed[k] = sum;
    }
    __syncthreads();
    u32* trace = p.baseband + u64(blockIdx.x) * p.stride;
    for (u32 k = threadIdx.x; k < p.length; k += TRACE_THREADS) {
        float2 value = unpack_halves(trace[k]);
#pragma unroll
        for (int tap = 0; tap < SINC_TAPS; ++tap) {
            value = add_scaled(value, removed[k / p.step + tap], -__ldg(p.sinc + k % p.step * SINC_TAPS + tap));
        }
        trace[k] = pack_halves(value.x, value.y);
    }
}

// A transform works in place, in `size` values of shared memory. Its frequencies then lie in bit-reversed order.
struct TransformParams {
    float2* traces;
    float2* spectra;
    const Blend* blends;
    const float* is_live;  // or null, if all are
    const float2* turns;   // exp(-2 pi i k / size)
    const u32* places;     // of the bins
    u32 samples, size, bins;
    Portion portion;
    u32 first;  // the value that becomes sample 0, on the way back
    u32 side;   // the rows of a matrix that is its own transpose, or else 0
};

// Where a value lies in shared memory, so that the threads of any stage use different banks. It is linear in the bits.
__device__ inline u32 spread(u32 k) { return k ^ (((k >> 4 & 3) * 5 ^ k >> 6 ^ k >> 10) & 15); }

// One stage of radix 4, on groups of 4 * `quarter` values. Its outputs are in the order of two stages of radix 2.
template <bool BACK>
__device__ inline void butterflies(float2* values, const TransformParams& p, u32 quarter, u32 stride) {
    constexpr float SIGN = BACK ? -1.0f : 1.0f;
    for (u32 k = threadIdx.x; k < p.size / 4; k += TRACE_THREADS) {
        const u32 offset = k & (quarter - 1);
        const u32 first_place = spread(4 * (k - offset) + offset);
        const auto own = [&](u32 part) -> float2& { return values[first_place ^ spread(part * quarter)]; };
        const auto turned = [&](float2 value, u32 times) {
            const float2 turn = __ldg(p.turns + times * offset * stride);
            return add_product({}, value, {turn.x, SIGN * turn.y});
        };
        const float2 a = own(0), b = BACK ? turned(own(2), 1) : own(1), c = BACK ? turned(own(1), 2) : own(2),
                     d = BACK ? turned(own(3), 3) : own(3);
        const float2 even = add_scaled(a, c, 1.0f), odd = add_scaled(b, d, 1.0f), first = add_scaled(a, c, -1.0f),
                     second = {SIGN * (b.y - d.y), SIGN * (d.x - b.x)};
        const float2 once = add_scaled(first, second, 1.0f), twice = add_scaled(even, odd, -1.0f),
                     thrice = add_scaled(first, second, -1.0f);
        own(0) = add_scaled(even, odd, 1.0f);
        own(1) = BACK ? once : turned(twice, 2);
        own(2) = BACK ? twice : turned(once, 1);
        own(3) = BACK ? thrice : turned(thrice, 3);
    }
    __syncthreads();
}

// The stage of radix 2 that a size which is no power of 4 has left over.
__device__ inline void pair_butterflies(float2* values, u32 size) {
    if (size & 0x55555555) return;
    for (u32 k = 2 * threadIdx.x; k < size; k += 2 * TRACE_THREADS) {
        const float2 a = values[spread(k)], b = values[spread(k + 1)];
        values[spread(k)] = add_scaled(a, b, 1.0f), values[spread(k + 1)] = add_scaled(a, b, -1.0f);
    }
    __syncthreads();
}

// Grid: (trace).
extern "C" __global__ void __launch_bounds__(TRACE_THREADS) transform_traces(TransformParams p) {
    float2* values = reinterpret_cast<float2*>(launch_shared);
    const u32 mirror = p.side ? blockIdx.x % p.side * p.side + blockIdx.x / p.side : blockIdx.x;
    if (mirror < blockIdx.x) return;
    const auto store = [&](u32 bin, float2 value) {
        p.spectra[u64(blockIdx.x) * p.bins + bin] = value;
        if (mirror != blockIdx.x) p.spectra[u64(mirror) * p.bins + bin] = value;
    };
    const Blend blend = p.blends[blockIdx.x];
    // Under a matrix, most of the response lies beyond the widest offset.
    if (blend.weights[0] == 0.0f && blend.weights[1] == 0.0f) {
        for (u32 bin = threadIdx.x; bin < p.bins; bin += TRACE_THREADS) store(bin, {});
        return;
    }
    const float2 *first = p.traces + u64(blend.traces[0]) * p.samples,
                 *second = p.traces + u64(blend.traces[1]) * p.samples;
    const float top = blend.scalp[0] - p.portion.early, scalp = blend.scalp[1] - blend.scalp[0];
    const float begin = top + p.portion.shares[0] * scalp, end = top + p.portion.shares[1] * scalp;
    for (u32 k = threadIdx.x; k < p.size; k += TRACE_THREADS) {
        const float share = gate(float(k) - begin) - gate(float(k) - end);
        const float window = k < p.samples ? share * gate(float(k) - blend.opens) : 0.0f;
        float2 value = {};
        if (window != 0.0f) {
            value =
                add_scaled(add_scaled({}, first[k], window * blend.weights[0]), second[k], window * blend.weights[1]);
        }
        values[spread(k)] = value;
    }
    __syncthreads();
    for (u32 quarter = p.size / 4, stride = 1; quarter > 0; quarter /= 4, stride *= 4) {
        butterflies<false>(values, p, quarter, stride);
    }
    pair_butterflies(values, p.size);
    for (u32 bin = threadIdx.x; bin < p.bins; bin += TRACE_THREADS) {
        store(bin, values[spread(__ldg(p.places + bin))]);
    }
}

extern "C" __global__ void __launch_bounds__(TRACE_THREADS) transform_back(TransformParams p) {
    float2* values = reinterpret_cast<float2*>(launch_shared);
    for (u32 k = threadIdx.x; k < p.size; k += TRACE_THREADS) values[k] = {};
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < p.bins; bin += TRACE_THREADS) {
        values[spread(__ldg(p.places + bin))] = p.spectra[u64(blockIdx.x) * p.bins + bin];
    }
    __syncthreads();
    pair_butterflies(values, p.size);
    for (u32 quarter = p.size & 0x55555555 ? 1 : 2; quarter < p.size; quarter *= 4) {
        butterflies<true>(values, p, quarter, p.size / 4 / quarter);
    }
    const float share = (p.is_live ? p.is_live[blockIdx.x] : 1.0f) / float(p.size);
    for (u32 k = threadIdx.x; k < p.samples; k += TRACE_THREADS) {
        p.traces[u64(blockIdx.x) * p.samples + k] = add_scaled({}, values[spread((p.first + k) & (p.size - 1))], share);
    }
}

// A thread makes a square of so many rows and columns at one bin, and a block so many squares each way at a warp of
// bins.
constexpr int PRODUCT_SIDE = 4;
constexpr int PRODUCT_SQUARES = 2;
constexpr int PRODUCT_BINS = 32;
constexpr int PRODUCT_THREADS = PRODUCT_BINS * PRODUCT_SQUARES * PRODUCT_SQUARES;

struct ProductParams {
    const float2 *left, *right;
    float2* to;
    u32 rows, inner, columns, bins;
    float conjugation;  // -1 conjugates the right factor
    float sign;
    u32 keeps;
};

// Grid: (block of columns, block of rows, run of bins). Blocks that run together share their bins in the cache.
extern "C" __global__ void __launch_bounds__(PRODUCT_THREADS, 4) multiply_spectra(ProductParams p) {
    constexpr int N = PRODUCT_SIDE;
    const u32 bin = blockIdx.z * PRODUCT_BINS + threadIdx.x % PRODUCT_BINS, square = threadIdx.x / PRODUCT_BINS;
    const u32 row = (blockIdx.y * PRODUCT_SQUARES + square / PRODUCT_SQUARES) * N,
              column = (blockIdx.x * PRODUCT_SQUARES + square % PRODUCT_SQUARES) * N;
    if (row >= p.rows || column >= p.columns) return;
    // Past the last row or column, a square repeats that one.
    u32 rows[N], columns[N];
#pragma unroll
    for (int k = 0; k < N; ++k) {
        rows[k] = min(row + k, p.rows - 1) * p.inner * p.bins + bin;
        columns[k] = min(column + k, p.columns - 1) * p.bins + bin;
    }
    float2 sums[N][N] = {};
    const float2 *left = p.left, *right = p.right;
#pragma unroll 4
    for (u32 step = 0; step < p.inner; ++step, left += p.bins, right += p.columns * p.bins) {
        float2 a[N], b[N];
#pragma unroll
        for (int k = 0; k < N; ++k) {
            a[k] = __ldg(left + rows[k]), b[k] = __ldg(right + columns[k]);
            b[k].y *= p.conjugation;
        }
#pragma unroll
        for (int k = 0; k < N * N; ++k) sums[k / N][k % N] = add_product(sums[k / N][k % N], a[k / N], b[k % N]);
    }
#pragma unroll
    for (int k = 0; k < N * N; ++k) {
        if (row + k / N >= p.rows || column + k % N >= p.columns) continue;
        float2& to = p.to[((row + k / N) * p.columns + column + k % N) * p.bins + bin];
        to = add_scaled(p.keeps ? to : float2{}, sums[k / N][k % N], p.sign);
    }
}

struct BeamParams {
    const float2* traces;
    const float* weights;  // [beam][element]
    const uint2* spans;    // each beam's first element that has weight, and the end of those
    float2* beams;         // [shot][beam][sample]
    u32 elements, samples;
};

// Grid: (beam, shot).
extern "C" __global__ void __launch_bounds__(TRACE_THREADS) form_beams(BeamParams p) {
    const uint2 span = p.spans[blockIdx.x];
    for (u32 k = threadIdx.x; k < p.samples; k += TRACE_THREADS) {
        float2 sum = {};
#pragma unroll 4
        for (u32 element = span.x; element < span.y; ++element) {
            sum = add_scaled(sum, __ldg(p.traces + (u64(blockIdx.y) * p.elements + element) * p.samples + k),
                             __ldg(p.weights + blockIdx.x * p.elements + element));
        }
        p.beams[(u64(blockIdx.y) * gridDim.x + blockIdx.x) * p.samples + k] = sum;
    }
}

// A thread correlates so many regressors with all of them, at one sample, in one of so many beams at a time.
constexpr int OWN_REGRESSORS = 3;
constexpr int BEAM_LANES = 8;
constexpr int CORRELATION_THREADS = 320;
constexpr int ADDED_THREADS = SEGMENT * BEAM_LANES;
static_assert(CORRELATION_THREADS * OWN_REGRESSORS == ADDED_THREADS * REGRESSORS);

struct CorrelationParams {
    const float2* beams;  // [prediction, or the recording][shot and beam][sample]
    const u32* firsts;
    float2* sums;  // [part][segment][a][b]
    u32 count, samples;
};

// Grid: (segment, part of the beams).
extern "C" __global__ void __launch_bounds__(CORRELATION_THREADS) correlate_beams(CorrelationParams p) {
    // The odd pitch keeps the threads that add in different banks.
    __shared__ float2 parts[REGRESSORS][CORRELATION_THREADS + 1];
    const u32 sample = blockIdx.x * SEGMENT + threadIdx.x % SEGMENT, own = threadIdx.x / ADDED_THREADS * OWN_REGRESSORS;
    const u64 stack = u64(p.count) * p.samples;
    const auto offset = [&](u32 index) {
        return index / FILTER_TAPS * stack + (index == REGRESSORS - 1 ? FILTER_REACH : index % FILTER_TAPS);
    };
    float2 sums[OWN_REGRESSORS][REGRESSORS] = {};
    const u32 end = sample >= FILTER_REACH && sample + FILTER_REACH < p.samples ? p.count : 0;
    for (u32 beam = blockIdx.y * BEAM_LANES + threadIdx.x % ADDED_THREADS / SEGMENT; beam < end;
         beam += gridDim.y * BEAM_LANES) {
        const float2* values = p.beams + u64(beam) * p.samples + (sample - FILTER_REACH);
        const float share = sample >= __ldg(p.firsts + beam) ? 1.0f : 0.0f;
        float2 left[OWN_REGRESSORS];
#pragma unroll
        for (int a = 0; a < OWN_REGRESSORS; ++a) {
            const float2 value = __ldg(values + offset(own + a));
            left[a] = {share * value.x, -share * value.y};
        }
#pragma unroll
        for (int b = 0; b < REGRESSORS; ++b) {
            const float2 right = __ldg(values + offset(b));
#pragma unroll
            for (int a = 0; a < OWN_REGRESSORS; ++a) sums[a][b] = add_product(sums[a][b], left[a], right);
        }
    }
#pragma unroll
    for (int a = 0; a < OWN_REGRESSORS; ++a) {
#pragma unroll
        for (int b = 0; b < REGRESSORS; ++b) parts[b][threadIdx.x] = sums[a][b];
        __syncthreads();
        const u32 group = threadIdx.x / REGRESSORS, b = threadIdx.x % REGRESSORS;
        if (group < REGRESSORS / OWN_REGRESSORS) {
            float2 sum = {};
            for (int k = 0; k < ADDED_THREADS; ++k) sum = add_scaled(sum, parts[b][group * ADDED_THREADS + k], 1.0f);
            const u32 segment = blockIdx.y * gridDim.x + blockIdx.x;
            p.sums[(segment * REGRESSORS + group * OWN_REGRESSORS + a) * REGRESSORS + b] = sum;
        }
        __syncthreads();
    }
}

struct SubtractionParams {
    const float2* predicted[PREDICTIONS];
    const float2* recorded;
    float2* cleaned;
    const float* gains;  // [sample][prediction]
    float filters[PREDICTIONS][FILTER_TAPS][2];
    u32 samples;
};

// Grid: (trace).
extern "C" __global__ void __launch_bounds__(TRACE_THREADS) subtract_predictions(SubtractionParams p) {
    const u64 start = u64(blockIdx.x) * p.samples;
    for (u32 k = threadIdx.x; k < p.samples; k += TRACE_THREADS) {
        float2 value = p.recorded[start + k];
#pragma unroll
        for (int kind = 0; kind < PREDICTIONS; ++kind) {
            float2 sum = {};
#pragma unroll
            for (int tap = 0; tap < FILTER_TAPS; ++tap) {
                const u32 at = k + tap - FILTER_REACH;
                const float2 predicted = at < p.samples ? __ldg(p.predicted[kind] + start + at) : float2{};
                sum = add_product(sum, {p.filters[kind][tap][0], p.filters[kind][tap][1]}, predicted);
            }
            value = add_scaled(value, sum, -__ldg(p.gains + k * PREDICTIONS + kind));
        }
        p.cleaned[start + k] = value;
    }
}
