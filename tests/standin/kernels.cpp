// Runs the real kernels on the host, a block at a time.

#include "kernels.h"

#include <ucontext.h>

#include <map>
#include <string>

#include "all_kernels.h"

struct Kernel {
    void (*thread)(const void* params);
};

namespace {

template <auto function>
constexpr Kernel kernel_of() {
    return {[](const void* params) {
        [&]<typename Params>(void (*)(Params)) { function(*static_cast<const Params*>(params)); }(function);
    }};
}

#define KERNEL(name) {#name, kernel_of<name>()}
#define SUMS(name, group) KERNEL(name##_general_##group), KERNEL(name##_shared_##group)
#define ENSEMBLES(octets) \
    KERNEL(ensemble_tabled_##octets), KERNEL(ensemble_straight_##octets), KERNEL(ensemble_coarse_##octets)
const std::map<std::string, Kernel> KERNELS = {
    KERNEL(find_peak),
    KERNEL(join_traces),
    KERNEL(demodulate_int16),
    KERNEL(demodulate_float),
    KERNEL(interleave_int16),
    KERNEL(interleave_float),
    KERNEL(arrive),
    KERNEL(tabulate_elements),
    KERNEL(tabulate_anisotropic),
    KERNEL(tabulate_waves),
    KERNEL(export_times),
    KERNEL(trace_anchors_1),
    KERNEL(trace_anchors_2),
    KERNEL(trace_anchors_3),
    KERNEL(tabulate_patches),
    KERNEL(tabulate_plainly),
    KERNEL(tabulate_fronts),
    KERNEL(keep_straight),
    KERNEL(export_patches),
    SUMS(sum, 2),
    KERNEL(sum_pairs_2),
    SUMS(sum, 5),
    KERNEL(sum_pairs_5),
    SUMS(sum, 8),
    KERNEL(sum_pairs_8),
    SUMS(sum, 9),
    KERNEL(sum_pairs_9),
    SUMS(sum, 11),
    KERNEL(sum_pairs_11),
    SUMS(sum, 16),
    KERNEL(sum_pairs_16),
    SUMS(straight, 2),
    SUMS(straight, 5),
    SUMS(straight, 9),
    ENSEMBLES(2),
    ENSEMBLES(3),
    ENSEMBLES(4),
    ENSEMBLES(5),
    ENSEMBLES(8),
    ENSEMBLES(9),
    SUMS(hear, 2),
    SUMS(hear, 11),
    SUMS(hear, 16),
    KERNEL(keep_receivers),
    KERNEL(weigh_receivers),
    KERNEL(minimum_variance),
    KERNEL(star_echoes),
    KERNEL(take_traces),
    KERNEL(put_back),
    KERNEL(transform_traces),
    KERNEL(transform_back),
    KERNEL(multiply_spectra),
    KERNEL(form_beams),
    KERNEL(correlate_beams),
    KERNEL(subtract_predictions),
    KERNEL(finish),
    KERNEL(covariance_slabs),
    KERNEL(covariance_rows),
    KERNEL(survey_block),
    KERNEL(mix_images),
    KERNEL(estimate_flow),
    KERNEL(sample_block),
    KERNEL(correlate_images),
    KERNEL(compound_shots),
    KERNEL(warp_images),
    KERNEL(take_magnitudes),
    KERNEL(find_faintest),
    KERNEL(quiet_levels),
    KERNEL(fill_gaps),
    KERNEL(take_medians),
    KERNEL(take_maxima),
    KERNEL(clear_ends),
    KERNEL(hide_levels),
    KERNEL(count_peaks),
    KERNEL(take_readings),
    KERNEL(find_tops),
    KERNEL(fit_in_plane),
    KERNEL(fit_in_volume),
    KERNEL(convert_traces),
    KERNEL(find_echoes),
    KERNEL(pick_samples),
    KERNEL(deliver_images),
};

constexpr unsigned MOST_THREADS = 1024;

// ucontext makes a fiber. The compiler's own jump switches between them, since swapcontext costs a system call.
using Place = void* [5];
// It may not be in the function that marks a place.
[[gnu::noipa]] void jump(Place place) { __builtin_longjmp(place, 1); }

struct Fiber {
    Place place;
    bool made, done;
    alignas(16) char stack[32 << 10];
};

Fiber fibers[MOST_THREADS];
Place scheduler;
const Kernel* running;
const void* running_params;
// The lanes that wait for their warp, and whether they have all met.
unsigned lanes_waiting;
bool have_met;

void fiber_main() {
    for (;;) {
        running->thread(running_params);
        fibers[threadIdx.x].done = true;
        __syncthreads();
    }
}

[[gnu::noipa]] void resume(Fiber& fiber) {
    if (__builtin_setjmp(scheduler)) return;
    if (fiber.made) jump(fiber.place);
    fiber.made = true;
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = {fiber.stack, 0, sizeof fiber.stack};
    makecontext(&start, fiber_main, 0);
    setcontext(&start);
}

void run_block(unsigned threads, unsigned shared_bytes) {
    // As a float or a half this is NaN, so reading what was never written shows in the image.
    std::memset(launch_shared, 0xff, shared_bytes);
    for (unsigned thread = 0; thread < threads; ++thread) fibers[thread].done = false;
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (unsigned first = 0; first < threads; first += have_met ? 0 : 32) {
            have_met = false;
            for (threadIdx.x = first; threadIdx.x < min(first + 32, threads); ++threadIdx.x) {
                if (!fibers[threadIdx.x].done) resume(fibers[threadIdx.x]);
                waiting |= !fibers[threadIdx.x].done;
            }
            // A GPU would hang, or worse.
            if (lanes_waiting > 0) std::abort();
        }
    }
}

}  // namespace

[[gnu::noipa]] void __syncthreads() {
    if (!__builtin_setjmp(fibers[threadIdx.x].place)) jump(scheduler);
}

void meet_warp(void (*together)()) {
    if (++lanes_waiting == 32) together(), lanes_waiting = 0, have_met = true;
    __syncthreads();
}

const Kernel* find_kernel(const char* name) {
    const auto found = KERNELS.find(name);
    return found == KERNELS.end() ? nullptr : &found->second;
}

bool run_kernel(const Kernel& kernel, const unsigned blocks[3], unsigned threads, unsigned shared_bytes,
                const void* params) {
    if (min({blocks[0], blocks[1], blocks[2], threads}) == 0 || blocks[0] > 0x7fffffff ||
        max(blocks[1], blocks[2]) > 65535)
        return false;
    if (threads > MOST_THREADS || shared_bytes > LAUNCH_SHARED_BYTES) return false;
    running = &kernel;
    running_params = params;
    gridDim = {blocks[0], blocks[1], blocks[2]};
    for (blockIdx.z = 0; blockIdx.z < gridDim.z; ++blockIdx.z) {
        for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y) {
            for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) run_block(threads, shared_bytes);
        }
    }
    return true;
}
