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

constexpr int JOIN_THREADS = 256;

// Planes of traces that came up in two parts, in vectors of 16 bytes.
struct JoinParams {
    const uint4 *heads, *tails;
    uint4* whole;
    u32 planes, head_vectors, tail_vectors;
};

// A warp joins one plane.
extern "C" __global__ void __launch_bounds__(JOIN_THREADS) join_traces(JoinParams p) {
    const u64 plane = u64(blockIdx.x) * (JOIN_THREADS / 32) + threadIdx.x / 32;
    if (plane >= p.planes) return;
    const u32 vectors = p.head_vectors + p.tail_vectors;
#pragma unroll 4
    for (u32 k = threadIdx.x % 32; k < vectors; k += 32) {
        p.whole[plane * vectors + k] =
            __ldg(k < p.head_vectors ? p.heads + plane * p.head_vectors + k
                                     : p.tails + plane * p.tail_vectors + (k - p.head_vectors));
    }
}

constexpr int DEMODULATE_THREADS = 128;
constexpr int CHUNK = 512;        // outputs of one phase that a block makes, of a frame alone
constexpr int OCTET_CHUNK = 256;  // and of each of 8 frames

struct DemodulateParams {
    const void* samples;  // [frame][recorded trace][plane][plane_stride]
    const u32* peaks;
    const Acquisitions* acquisitions;
    const float4* taps;
    const float4* rotor;  // [phase][rotor_pitch], two in each; zero past the baseband's end
    u32* baseband;        // [frame][trace][stride], or as ensemble.cu reads it
    u32 recorded_traces, traces, count, plane_stride, planes, stride, chunks;
    u32 frames, interleave, rotor_pitch;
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

// The recorded traces that add into one of baseband, in a block's frames. Past the last frame they repeat that one.
template <typename Sample, int FRAMES>
class Recorded {
    const DemodulateParams& p;
    const Acquisitions source;
    const Sample* frames[FRAMES];
    float scales[FRAMES];

  public:
    __device__ Recorded(const DemodulateParams& params, u32 trace) : p(params), source(params.acquisitions[trace]) {
#pragma unroll
        for (int k = 0; k < FRAMES; ++k) {
            const u32 frame = min(blockIdx.z * FRAMES + k, p.frames - 1);
            frames[k] =
                static_cast<const Sample*>(p.samples) + u64(frame) * p.recorded_traces * p.planes * p.plane_stride;
            scales[k] = __int_as_float((127 + scale_exponent(p.peaks[frame])) << 23);
        }
    }

    __device__ bool is_pair() const { return source.gains[1] != 0.0f; }

    // Puts `count` samples of a plane into shared memory: from `first` on, and `down` apart.
    template <bool PAIR, int ROUNDS>
    __device__ void load(float* inputs, u32 plane, int first, u32 count) const {
        const u64 own = (u64(source.traces[0]) * p.planes + plane) * p.plane_stride,
                  partner = (u64(source.traces[1]) * p.planes + plane) * p.plane_stride;
#pragma unroll 1
        for (u32 begin = threadIdx.x; begin < count; begin += ROUNDS * DEMODULATE_THREADS) {
            // All of these loads are under way before the first is used.
            Sample values[ROUNDS][FRAMES][2];
#pragma unroll
            for (int round = 0; round < ROUNDS; ++round) {
                const u32 k = min(begin + round * DEMODULATE_THREADS, count - 1);
                const u32 index = min(max(first + int(k * p.down), 0), int(p.count) - 1);
#pragma unroll
                for (int frame = 0; frame < FRAMES; ++frame) {
                    values[round][frame][0] = __ldg(frames[frame] + (own + index));
                    values[round][frame][1] = PAIR ? __ldg(frames[frame] + (partner + index)) : 0;
                }
            }
#pragma unroll
            for (int round = 0; round < ROUNDS; ++round) {
                const u32 k = begin + round * DEMODULATE_THREADS;
                if (k >= count) break;
                const bool counts = u32(first + int(k * p.down)) < p.count || p.holds_ends;
#pragma unroll
                for (int frame = 0; frame < FRAMES; ++frame) {
                    const float other =
                        PAIR ? float(values[round][frame][1]) * (source.gains[1] * scales[frame]) : 0.0f;
                    const float value = fmaf(float(values[round][frame][0]), source.gains[0] * scales[frame], other);
                    inputs[frame * p.pitch + k] = counts ? value : 0.0f;
                }
            }
        }
    }
};

// A block makes OUTPUTS of one trace in so many FRAMES. Neighbouring threads have one place of several frames.
// Grid: (trace and chunk, phase, frame / FRAMES).
template <typename Sample, int FRAMES, int OUTPUTS>
__device__ void demodulate(const DemodulateParams& p) {
    constexpr int RUN = FRAMES * OUTPUTS / DEMODULATE_THREADS, ROUNDS = OUTPUTS / DEMODULATE_THREADS + 1;
    float* inputs = reinterpret_cast<float*>(launch_shared);
    const u32 trace = blockIdx.x / p.chunks, first = blockIdx.x % p.chunks * OUTPUTS, phase = blockIdx.y;
    const u32 offset = threadIdx.x / FRAMES * RUN;

    float2 sums[RUN] = {};
    const float4* taps = p.taps + phase * p.planes * p.down * (p.length / 2);
#pragma unroll 1
    for (u32 plane = 0; plane < p.planes; ++plane) {
#pragma unroll 1
        for (u32 stream = 0; stream < p.down; ++stream, taps += p.length / 2) {
            if (plane + stream > 0) __syncthreads();
            const Recorded<Sample, FRAMES> recorded(p, opaque(trace));
            const int wanted = first * p.down + stream - p.lead;
            if (recorded.is_pair()) {
                recorded.template load<true, FRAMES == 1 ? ROUNDS : 1>(inputs, plane, wanted, OUTPUTS + p.length);
            } else {
                recorded.template load<false, ROUNDS>(inputs, plane, wanted, OUTPUTS + p.length);
            }
            __syncthreads();
            filter(sums, reinterpret_cast<const float4*>(inputs + threadIdx.x % FRAMES * p.pitch + offset), taps,
                   p.length);
        }
    }

    const u32 frame = blockIdx.z * FRAMES + threadIdx.x % FRAMES, interleave = FRAMES == 1 ? 1 : p.interleave;
    const u32 start = (first + offset) * p.up + phase, step = p.up * interleave;
    // Of two neighbouring frames, one thread writes both real parts and the other both imaginary parts.
    const u32 word = FRAMES == 1 ? 0 : frame % interleave / 8 * 8 + frame % 2 * 4 + frame % 8 / 2;
    u32* out = p.baseband + ((u64(frame / interleave) * p.traces + trace) * p.stride + start) * interleave + word;
    const float4* rotor = p.rotor + (phase * p.rotor_pitch + first + offset) / 2;
    u32 mixed[RUN];
#pragma unroll
    for (int k = 0; k < RUN; k += 2) {
        const float4 turn = __ldg(rotor + k / 2);
        const float2 a = sums[k], b = sums[k + 1];
        mixed[k] = pack_halves(fmaf(a.x, turn.x, -a.y * turn.y), fmaf(a.x, turn.y, a.y * turn.x));
        mixed[k + 1] = pack_halves(fmaf(b.x, turn.z, -b.y * turn.w), fmaf(b.x, turn.w, b.y * turn.z));
    }
    if (FRAMES == 1 && p.up == 1) {
        if (start < p.stride) *reinterpret_cast<uint4*>(out) = make_uint4(mixed[0], mixed[1], mixed[2], mixed[3]);
        return;
    }
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
        if (FRAMES > 1) mixed[k] = pick_bytes(mixed[k], from_lane_apart(mixed[k], 1), frame % 2 ? 0x3276 : 0x5410);
        if (start + k * p.up < p.stride) out[k * step] = mixed[k];
    }
}

#define DEMODULATE_KERNELS(NAME, SAMPLE)                                                                        \
    extern "C" __global__ void __launch_bounds__(DEMODULATE_THREADS) demodulate_##NAME(DemodulateParams p) {    \
        demodulate<SAMPLE, 1, CHUNK>(p);                                                                        \
    }                                                                                                           \
    extern "C" __global__ void __launch_bounds__(DEMODULATE_THREADS, 5) interleave_##NAME(DemodulateParams p) { \
        demodulate<SAMPLE, 8, OCTET_CHUNK>(p);                                                                  \
    }

DEMODULATE_KERNELS(int16, short)
DEMODULATE_KERNELS(float, float)
