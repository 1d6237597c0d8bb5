// Delay-and-sum. A block is one tile of pixels and one group of transmits, and loops over the receivers.
//
// The usual path brings a window of every trace into shared memory. A block whose delays spread wider than the
// window reads global memory instead. Both do the same arithmetic in the same order, so they give the same bits.

#include "intrinsics.cuh"

struct SumParams {
    const Entry* table;
    const Span* spans;
    const u32* transmit_rows;
    const u32* baseband;  // [frame][trace][stride]
    float2* partial;      // [frame][group][tile][pixel]
    u32 table_rows, receivers, transmits, traces, stride, folded, tiles, frames;
};

// What a block works on. Grid: (tile and frame, group).
template <int GROUP>
struct Work {
    const SumParams& p;
    u32 tile, frame, group, first_transmit;
    const Entry* entries;  // this thread's, in row 0
    const Span* spans;
    const u32* baseband;

    // Frames of one tile run together and share its table. Folded groups grow with their index, so the longest go first.
    __device__ Work(const SumParams& params)
        : p(params), tile(blockIdx.x / params.frames), frame(blockIdx.x % params.frames), group(gridDim.y - 1 - blockIdx.y), first_transmit(group * GROUP) {
        entries = p.table + u64(tile) * p.table_rows * TILE_PIXELS + threadIdx.x;
        spans = p.spans + u64(tile) * p.table_rows;
        baseband = p.baseband + u64(frame) * p.traces * p.stride;
    }

    __device__ bool fires(int k) const { return first_transmit + k < p.transmits; }
    __device__ u32 row(int k) const { return p.transmit_rows[first_transmit + k]; }
    __device__ Entry transmit_entry(int k) const { return fires(k) ? entries[row(k) * TILE_PIXELS] : Entry{0, 0}; }

    // The receivers that a transmit has traces for.
    __device__ u32 receivers(int k) const { return !fires(k) ? 0 : p.folded ? first_transmit + k + 1 : p.receivers; }

    __device__ const u32* first_trace(int k) const {
        const u64 transmit = first_transmit + k;
        return baseband + (p.folded ? transmit * (transmit + 1) / 2 : transmit * p.receivers) * p.stride;
    }

    __device__ void store(float2 sum) const { p.partial[((u64(frame) * gridDim.y + group) * p.tiles + tile) * TILE_PIXELS + threadIdx.x] = sum; }
};

// The low byte of each half of `delays` as a fraction in half precision: the last 8 bits of 4.0 count in 1/256.
__device__ inline u32 fractions(u32 delays) { return subtract_halves(mask_and_set(delays, 0x00ff00ff, 0x44004400), 0x44004400); }

// One receiver's sum over a group of transmits, in half precision. Samples are multiplied by each part of the
// transmit's phasor apart, which needs no swap of halves.
struct Echo {
    u32 by_real = 0, by_imaginary = 0;

    __device__ void add(u32 before, u32 after, u32 fraction_pair, bool high, u32 phasor) {
        const u32 sample = add_scaled_halves(before, subtract_halves(after, before), fraction_pair, high);
        by_real = add_scaled_halves(by_real, sample, phasor, false);
        by_imaginary = add_scaled_halves(by_imaginary, sample, phasor, true);
    }

    __device__ void add_to(float2& sum, u32 receiver_phasor) const {
        const float2 a = unpack_halves(by_real), b = unpack_halves(by_imaginary), turn = unpack_halves(receiver_phasor);
        const float re = a.x - b.y, im = a.y + b.x;
        sum.x = fmaf(re, turn.x, fmaf(-im, turn.y, sum.x));
        sum.y = fmaf(re, turn.y, fmaf(im, turn.x, sum.y));
    }
};

template <int GROUP>
__device__ float2 sum_from_global(const Work<GROUP>& work, int begin, int end) {
    float2 sum = {0.0f, 0.0f};
#pragma unroll 1
    for (int receiver = begin; receiver < end; ++receiver) {
        const Entry back = work.entries[receiver * TILE_PIXELS];
        if (back.phasor == 0) continue;
        Echo echo;
        const u32* trace = work.first_trace(0) + u64(receiver) * work.p.stride;
        // Unrolled any further, this would take the registers of the usual path.
#pragma unroll 2
        for (int k = 0; k < GROUP; ++k) {
            const Entry out = work.transmit_entry(k);
            const int delay = out.delay + back.delay, index = delay >> FRACTION_BITS;
            const u32 length = u32(receiver) < work.receivers(k) ? work.p.stride : 0;
            echo.add(u32(index) < length ? __ldg(trace + index) : 0, u32(index + 1) < length ? __ldg(trace + index + 1) : 0, fractions(delay), false, out.phasor);
            trace += u64(work.receivers(k)) * work.p.stride;
        }
        echo.add_to(sum, back.phasor);
    }
    return sum;
}

// Where a row's share of a window starts: its least delay, rounded down to the 16 bytes that a copy moves.
__device__ inline int window_start(Span span) { return span.low <= span.high ? (span.low >> FRACTION_BITS) & ~3 : 0; }

// A delay from the window's start: 8 bits of sample and 8 of fraction.
__device__ inline u32 in_window(Entry entry, int start) { return entry.phasor ? entry.delay - start * (1 << FRACTION_BITS) : 0; }

constexpr int STAGES = 3;
constexpr int COPIERS = TILE_PIXELS / 16;  // threads that copy one trace's window

// `starts` has each receiver's share of the window's start, and `width` is the samples needed of a window.
template <int GROUP, int WINDOW>
__device__ float2 sum_from_shared(const Work<GROUP>& work, int begin, int end, const int* starts, const int* transmit_starts, int width) {
    // Receivers between two barriers: as many as 30 KB holds.
    constexpr int DEPTH = 2560 / (GROUP * WINDOW) < 4 ? 2560 / (GROUP * WINDOW) : 4;
    constexpr u32 TRACE_BYTES = 4 * WINDOW, RECEIVER_BYTES = GROUP * TRACE_BYTES, STAGE_BYTES = DEPTH * RECEIVER_BYTES;
    __shared__ __align__(16) u32 windows[STAGES * STAGE_BYTES / 4];
    const u32 base = shared_address(windows);

    // Two transmits share a register, so one addition and one conversion serve both.
    u32 delays[GROUP / 2] = {}, phasors[GROUP];
#pragma unroll
    for (int k = 0; k < GROUP; ++k) {
        const Entry entry = work.transmit_entry(k);
        delays[k / 2] |= in_window(entry, transmit_starts[k]) << (k % 2 * 16);
        phasors[k] = entry.phasor;
    }

    const int copied = threadIdx.x / COPIERS, offset = threadIdx.x % COPIERS * 4;
    const bool copies = copied < GROUP && offset < width;
    const int copy_start = copies ? transmit_starts[copied] + offset : 0, copy_end = min(end, int(work.receivers(copied)));
    const u32* copy_source = work.first_trace(copied);
    const u32 copy_target = base + copied * TRACE_BYTES + offset * 4;
    auto fetch = [&](int first, u32 stage) {
#pragma unroll
        for (int d = 0; d < DEPTH; ++d) {
            const int receiver = first + d;
            if (!copies || receiver >= end) break;
            const int start = copy_start + starts[receiver];
            const u32* source = copy_source + u64(u32(receiver)) * work.p.stride + start;
#pragma unroll
            for (int more = 0; more < WINDOW; more += 4 * COPIERS) {
                if (more > 0 && offset + more >= width) break;
                const bool recorded = receiver < copy_end && u32(start + more) < work.p.stride;
                start_copy(copy_target + stage + d * RECEIVER_BYTES + more * 4, recorded ? source + more : work.baseband, recorded);
            }
        }
        commit_copies();
    };

    Entry coming[DEPTH];
    auto read_ahead = [&](int first) {
#pragma unroll
        for (int d = 0; d < DEPTH; ++d) coming[d] = work.entries[min(first + d, end - 1) * TILE_PIXELS];
    };
    read_ahead(begin);
    fetch(begin, 0);
    fetch(begin + DEPTH, STAGE_BYTES);
    u32 reading = 0, filling = 2 * STAGE_BYTES;
    float2 sum = {0.0f, 0.0f};
#pragma unroll 1
    for (int first = begin; first < end; first += DEPTH) {
        Entry back[DEPTH];
#pragma unroll
        for (int d = 0; d < DEPTH; ++d) back[d] = coming[d];
        read_ahead(first + DEPTH);
        await_copies<STAGES - 2>();
        __syncthreads();
        fetch(first + 2 * DEPTH, filling);
#pragma unroll
        for (int d = 0; d < DEPTH; ++d) {
            if (first + d >= end) break;
            const u32 both = in_window(back[d], starts[first + d]) * 0x10001;
            Echo echo;
#pragma unroll
            for (int k = 0; k < GROUP; ++k) {
                const u32 pair = delays[k / 2] + both;
                // 4 times the delay's upper byte, which is its sample.
                const u32 address = dot_bytes(pair, k % 2 ? 0x04000000 : 0x00000400, base + reading) + d * RECEIVER_BYTES + k * TRACE_BYTES;
                echo.add(load_shared(address), load_shared(address + 4), fractions(pair), k % 2, phasors[k]);
            }
            echo.add_to(sum, back[d].phasor);
        }
        filling = reading;
        reading = reading == (STAGES - 1) * STAGE_BYTES ? 0 : reading + STAGE_BYTES;
    }
    return sum;
}

// WINDOW 0 is the general kernel.
template <int GROUP, int WINDOW>
__device__ void sum(const SumParams& p) {
    const Work<GROUP> work(p);
    int* starts = reinterpret_cast<int*>(launch_shared);
    __shared__ int transmit_starts[GROUP];
    // Over what has weight in this tile: minus the first receiver, the last, and the farthest sample of each half.
    enum { MINUS_FIRST, LAST, RECEIVER_REACH, TRANSMIT_REACH };
    __shared__ int extent[4];
    if (threadIdx.x < 4) extent[threadIdx.x] = -GREATEST_INT;
    __syncthreads();

    int seen[4] = {-GREATEST_INT, -GREATEST_INT, -GREATEST_INT, -GREATEST_INT};
    const int heard = p.folded ? min(work.first_transmit + GROUP, p.receivers) : p.receivers;
    for (int receiver = threadIdx.x; receiver < heard; receiver += TILE_PIXELS) {
        const Span span = work.spans[receiver];
        starts[receiver] = window_start(span);
        if (span.low > span.high) continue;
        seen[MINUS_FIRST] = max(seen[MINUS_FIRST], -receiver);
        seen[LAST] = receiver;
        seen[RECEIVER_REACH] = max(seen[RECEIVER_REACH], (span.high >> FRACTION_BITS) - window_start(span));
    }
    if (threadIdx.x < GROUP) {
        const Span span = work.fires(threadIdx.x) ? work.spans[work.row(threadIdx.x)] : Span{1, 0};
        transmit_starts[threadIdx.x] = window_start(span);
        if (span.low <= span.high) seen[TRANSMIT_REACH] = (span.high >> FRACTION_BITS) - window_start(span);
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) raise_to(&extent[k], seen[k]);
    __syncthreads();

    if (extent[LAST] < 0 || extent[TRANSMIT_REACH] < 0) return work.store({0.0f, 0.0f});
    const int begin = -extent[MINUS_FIRST], end = extent[LAST] + 1;
    if constexpr (WINDOW > 0) {
        // One for the carry of the two fractions, one for the sample after, and one because samples count from 0.
        const int width = extent[RECEIVER_REACH] + extent[TRANSMIT_REACH] + 3;
        if (width <= WINDOW) return work.store(sum_from_shared<GROUP, WINDOW>(work, begin, end, starts, transmit_starts, width));
    }
    work.store(sum_from_global(work, begin, end));
}

#define SUM_KERNEL(GROUP, WINDOW) \
    extern "C" __global__ void __launch_bounds__(TILE_PIXELS, 4) sum_##GROUP##_##WINDOW(SumParams p) { sum<GROUP, WINDOW>(p); }
#define SUM_KERNELS(GROUP) SUM_KERNEL(GROUP, 0) SUM_KERNEL(GROUP, 80) SUM_KERNEL(GROUP, 160)
SUM_KERNELS(2)
SUM_KERNELS(6)
SUM_KERNELS(12)
SUM_KERNELS(16)
