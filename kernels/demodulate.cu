// Recorded traces into half-precision baseband. src/backend/band.rs gives the filter's formula.

#include "intrinsics.cuh"

struct PeakParams {
    const uint4* samples;
    int* peaks;  // per frame, zeroed before the launch: the bits of its largest magnitude
    u64 frame_vectors;
    u32 narrow;  // int16, or else float
};

extern "C" __global__ void __launch_bounds__(256) find_peak(PeakParams p) {
    const uint4* frame = p.samples + blockIdx.y * p.frame_vectors;
    int peak = 0;
#pragma unroll 4
    for (u64 k = blockIdx.x * 256 + threadIdx.x; k < p.frame_vectors; k += gridDim.x * 256) {
        const uint4 vector = frame[k];
        const u32 words[4] = {vector.x, vector.y, vector.z, vector.w};
        for (u32 word : words) {
            peak = max(peak, p.narrow ? max(abs(int(short(word))), abs(int(word) >> 16)) : int(word & 0x7fffffff));
        }
    }
    __shared__ int block_peak;
    if (threadIdx.x == 0) block_peak = 0;
    __syncthreads();
    raise_to(&block_peak, p.narrow ? __float_as_int(float(peak)) : peak);
    __syncthreads();
    if (threadIdx.x == 0) atomicMax(&p.peaks[blockIdx.y], block_peak);
}

constexpr int DEMODULATE_THREADS = 128;
constexpr int CHUNK = 512;        // outputs of one phase that a block makes, of a frame alone
constexpr int OCTET_CHUNK = 256;  // and of each of 8 frames

struct DemodulateParams {
    const void* samples;  // [frame][recorded trace][plane][plane_stride]
    const u32* peaks;
    const Acquisitions* acquisitions;
    const float4* taps;
    const float2* rotor;  // zero past the baseband's end
    u32* baseband;        // [frame / abreast][trace][stride][frame % abreast]
    u32 recorded_traces, traces, count, plane_stride, planes, stride, chunks;
    u32 frames, abreast;
    u32 up, down, lead, length;
    u32 pitch;       // of a frame's inputs in shared memory
    u32 holds_ends;  // whether a trace's end samples go on beyond it, or else zeros
};

// Adds one stream's taps into a RUN of outputs.
template <int RUN>
__device__ inline void filter(float2 (&sums)[RUN], const float4* window, const float4* taps, u32 length) {
#pragma unroll 2
    for (u32 k = 0; k < length / 4; ++k, taps += 2) {
        float values[RUN + 4];
#pragma unroll
        for (int v = 0; v <= RUN / 4; ++v) {
            const float4 four = window[k + v];
            values[4 * v] = four.x, values[4 * v + 1] = four.y, values[4 * v + 2] = four.z, values[4 * v + 3] = four.w;
        }
        const float4 early = taps[0], late = taps[1];
        const float2 weights[4] = {{early.x, early.y}, {early.z, early.w}, {late.x, late.y}, {late.z, late.w}};
#pragma unroll
        for (int tap = 0; tap < 4; ++tap) {
#pragma unroll
            for (int out = 0; out < RUN; ++out) {
                sums[out].x = fmaf(weights[tap].x, values[out + tap], sums[out].x);
                sums[out].y = fmaf(weights[tap].y, values[out + tap], sums[out].y);
            }
        }
    }
}

// A block makes OUTPUTS of one trace in so many FRAMES. Past the last frame it repeats that one.
// Grid: (trace and chunk, phase, frame / FRAMES).
template <typename Sample, int FRAMES, int OUTPUTS>
__device__ void demodulate(const DemodulateParams& p) {
    constexpr int RUN = FRAMES * OUTPUTS / DEMODULATE_THREADS, LOADERS = DEMODULATE_THREADS / FRAMES;
    float* inputs = reinterpret_cast<float*>(launch_shared);
    const u32 trace = blockIdx.x / p.chunks, first = blockIdx.x % p.chunks * OUTPUTS, phase = blockIdx.y;
    const Acquisitions source = p.acquisitions[trace];

    // Neighbouring threads load one frame's samples, and then filter one place of several frames.
    const u32 loaded = min(blockIdx.z * FRAMES + threadIdx.x / LOADERS, p.frames - 1);
    const Sample* samples =
        static_cast<const Sample*>(p.samples) + u64(loaded) * p.recorded_traces * p.planes * p.plane_stride;
    const float scale = __int_as_float((127 + scale_exponent(p.peaks[loaded])) << 23);
    const float own_scale = source.gains[0] * scale, partner_scale = source.gains[1] * scale;
    float* row = inputs + threadIdx.x / LOADERS * p.pitch;
    const u32 offset = threadIdx.x / FRAMES * RUN;

    float2 sums[RUN] = {};
    const float4* taps = p.taps + phase * p.planes * p.down * (p.length / 2);
    for (u32 plane = 0; plane < p.planes; ++plane) {
        const Sample* own = samples + (u64(source.traces[0]) * p.planes + plane) * p.plane_stride;
        const Sample* partner = samples + (u64(source.traces[1]) * p.planes + plane) * p.plane_stride;
        for (u32 stream = 0; stream < p.down; ++stream, taps += p.length / 2) {
            if (plane + stream > 0) __syncthreads();
#pragma unroll 6
            for (u32 k = threadIdx.x % LOADERS; k < OUTPUTS + p.length; k += LOADERS) {
                const int wanted = int((first + k) * p.down + stream - p.lead);
                const int index = min(max(wanted, 0), int(p.count) - 1);
                const float other = source.gains[1] != 0.0f ? float(partner[index]) * partner_scale : 0.0f;
                const float value = fmaf(float(own[index]), own_scale, other);
                row[k] = index == wanted || p.holds_ends ? value : 0.0f;
            }
            __syncthreads();
            filter(sums, reinterpret_cast<const float4*>(inputs + threadIdx.x % FRAMES * p.pitch + offset), taps,
                   p.length);
        }
    }

    const u32 frame = blockIdx.z * FRAMES + threadIdx.x % FRAMES, abreast = FRAMES == 1 ? 1 : p.abreast;
    u32* out = p.baseband + (u64(frame / abreast) * p.traces + trace) * p.stride * abreast + frame % abreast;
    const u32 start = (first + offset) * p.up + phase;
    auto mixed = [&](int k) {
        const float2 turn = p.rotor[start + k * p.up], sum = sums[k];
        return pack_halves(fmaf(sum.x, turn.x, -sum.y * turn.y), fmaf(sum.x, turn.y, sum.y * turn.x));
    };
    if (FRAMES == 1 && p.up == 1) {
        if (start < p.stride)
            *reinterpret_cast<uint4*>(out + start) = make_uint4(mixed(0), mixed(1), mixed(2), mixed(3));
        return;
    }
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
        if (start + k * p.up < p.stride) out[(start + k * p.up) * abreast] = mixed(k);
    }
}

#define DEMODULATE_KERNELS(NAME, SAMPLE)                                                                     \
    extern "C" __global__ void __launch_bounds__(DEMODULATE_THREADS) demodulate_##NAME(DemodulateParams p) { \
        demodulate<SAMPLE, 1, CHUNK>(p);                                                                     \
    }                                                                                                        \
    extern "C" __global__ void __launch_bounds__(DEMODULATE_THREADS) interleave_##NAME(DemodulateParams p) { \
        demodulate<SAMPLE, 8, OCTET_CHUNK>(p);                                                               \
    }

DEMODULATE_KERNELS(int16, short)
DEMODULATE_KERNELS(float, float)
