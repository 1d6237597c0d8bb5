// Moves images by a little. `src/backend/warp.rs` describes the types, and `src/backend/cpu/warp.rs` does the same.

#include "images.cuh"

constexpr int TAPS = 8;
constexpr u32 LEAVES = 2;
constexpr int WARPED_IMAGES = 4;  // that a thread makes its pixel of

struct Carrier {
    float place[3];
    float wave[3];
    float phase, stretch;
    u32 part;
};

struct Shifts {
    float parts[2][3][4];
    float sinking[4];
};

struct Pass {
    u32 axis, stride, length, turned;
    float phases;
};

struct WarpParams {
    const float* from;  // [image][plane][pixel]
    float* to;
    const Carrier* carriers;
    const Shifts* shifts;  // one for every `kept` images
    Pass pass;
    u32 pixels, images, planes, kept;
};

__device__ inline float affine(const float (&row)[4], const float (&place)[3]) {
    return fmaf(row[0], place[0], fmaf(row[1], place[1], fmaf(row[2], place[2], row[3])));
}

// Grid: (run of pixels, run of images).
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) warp_images(WarpParams p) {
    const u32 pixel = blockIdx.x * FLOW_THREADS + threadIdx.x, axis = p.pass.axis, stride = p.pass.stride;
    if (pixel >= p.pixels) return;
    const Carrier carrier = p.carriers[pixel];
    const int own = pixel / stride % p.pass.length, last = p.pass.length - 1;
    const u32 start = pixel - own * stride;
    const int before = max(own - 1, 0), after = min(own + 1, last);
    const float apart =
        p.carriers[start + after * stride].place[axis] - p.carriers[start + before * stride].place[axis];
    const float pitch = last > 0 ? apart / float(after - before) : 1.0f;
    const float turn = last > 0 && axis != 2 ? p.carriers[pixel].wave[axis] * pitch : 0.0f;
    const float2 step = unit_phasor(-turn);

    for (u32 image = blockIdx.y * WARPED_IMAGES; image < min((blockIdx.y + 1) * WARPED_IMAGES, p.images); ++image) {
        const u64 first_value = u64(image) * p.planes * p.pixels;
        float2 sum = {0.0f, 0.0f};
        if (carrier.part < LEAVES || axis != 2) {
            const Shifts& shifts = p.shifts[image / p.kept];
            float angle = p.pass.phases * carrier.phase, steps = 0.0f;
#pragma unroll
            for (u32 k = 0; k < 3; ++k) {
                float shift = affine(shifts.parts[carrier.part % LEAVES][k], carrier.place);
                if (k == 2) shift = fmaf(carrier.stretch, affine(shifts.sinking, carrier.place), shift);
                if (p.pass.turned >> k & 1) angle = fmaf(carrier.wave[k], shift, angle);
                if (k == axis && last > 0) steps = fminf(fmaxf(shift / pitch, float(-own - 1)), float(last + 1 - own));
            }
            const float whole = floorf(steps), fraction = fminf(fmaxf(steps - whole, 1e-6f), 1.0f - 1e-6f);
            const int first = own + int(whole) + 1 - TAPS / 2;
            float weights[TAPS], total = 0.0f;
#pragma unroll
            for (int tap = 0; tap < TAPS; ++tap) {
                const float off = fraction + float(TAPS / 2 - 1 - tap),
                            window = 1.0f - off * off * (4.0f / (TAPS * TAPS));
                weights[tap] = __fdividef(window * window, tap % 2 == 0 ? off : -off);
                total += weights[tap];
            }
            total = 1.0f / total;
            int index = min(max(first + TAPS - 1, 0), last);
#pragma unroll
            for (int tap = TAPS - 1; tap >= 0; --tap) {
                const int next = min(max(first + tap, 0), last);
                const float* value = p.from + first_value + start + next * stride;
                if (next != index) sum = turned(sum, step);
                sum.x = fmaf(value[0], weights[tap] * total, sum.x);
                if (p.planes > 1) sum.y = fmaf(value[p.pixels], weights[tap] * total, sum.y);
                index = next;
            }
            sum = turned(sum, unit_phasor(fmaf(turn, steps - float(index - own), angle)));
        }
        p.to[first_value + pixel] = p.planes > 1 ? sum.x : fmaxf(sum.x, 0.0f);
        if (p.planes > 1) p.to[first_value + p.pixels + pixel] = sum.y;
    }
}
