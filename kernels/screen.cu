// The sums of one round of refinement, so that only their results go to the host. src/backend/cpu/screen.rs is its
// twin. In double precision no square overflows or vanishes.

#include "scene.cuh"

constexpr double BRIGHTEST = 4.0;
// Products are added as whole numbers, whose sum is the same in any order. A pixel's weight keeps its products under 4
// for each receiver, and so all of them together under 2^31.
constexpr double PRODUCT_SCALE = 1073741824.0;
// The receivers take turns among this many sets of sums, so that few wait for the same word.
constexpr u32 PRODUCT_SETS = 16;
constexpr u32 SCREEN_THREADS = 64;
constexpr float NO_CROSSING = -1.0f;

struct Binned {
    u32 receiver, bin[2];
};

struct CrossParams {
    const float* times;  // [receiver][seconds, weight][pixel]
    float* crossings;    // [receiver][pixel], along one axis
    u32 pixels;
    float seconds_per_knot;  // 0 for times with no ramp, which are kept for a ramp's to be compared with
    float last_knot;
};

// Grid: (pixels, receiver).
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) find_crossings(CrossParams p) {
    const u32 pixel = blockIdx.x * SCREEN_THREADS + threadIdx.x;
    if (pixel >= p.pixels) return;
    const float* ray = p.times + 2 * u64(blockIdx.y) * p.pixels + pixel;
    float& crossing = p.crossings[u64(blockIdx.y) * p.pixels + pixel];
    if (p.seconds_per_knot == 0.0f) {
        crossing = ray[0];
    } else {
        const float knots = fminf(fmaxf((ray[0] - crossing) / p.seconds_per_knot, 0.0f), p.last_knot);
        crossing = ray[p.pixels] > 0.0f ? knots : NO_CROSSING;
    }
}

struct ScreenParams {
    const float* values;     // [receiver][real, imaginary][pixel]
    const float* crossings;  // [axis][receiver][pixel]
    const Binned* binned;
    const u32* bin_starts;  // how many receivers come before each bin, and then all of them
    double2* running;       // [k][pixel]: the sum of the first k receivers, in the order of the bins
    double* usual;          // the median energy in each row
    double* energies;       // [pixel]
    double* coherent;       // [pixel]
    u64* products;          // [set][knot][real, imaginary], zeroed
    u32 receivers, pixels, rows;
    u32 bins[2], reach[2], knots[2];
};

__device__ inline double2 receiver_value(const ScreenParams& p, u32 receiver, u32 pixel) {
    const float* value = p.values + 2 * u64(receiver) * p.pixels + pixel;
    return {__ldg(value), __ldg(value + p.pixels)};
}

// Grid: (pixels).
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) add_receivers(ScreenParams p) {
    // There are few threads, so each has many loads under way.
    constexpr u32 AHEAD = 16;
    const u32 pixel = blockIdx.x * SCREEN_THREADS + threadIdx.x;
    if (pixel >= p.pixels) return;
    double2 sum = {0.0, 0.0};
    double energy = 0.0;
    p.running[pixel] = sum;
#pragma unroll 1
    for (u32 first = 0; first < p.receivers; first += AHEAD) {
        double2 values[AHEAD];
#pragma unroll
        for (u32 k = 0; k < AHEAD; ++k)
            values[k] = receiver_value(p, __ldg(&p.binned[min(first + k, p.receivers - 1)].receiver), pixel);
#pragma unroll
        for (u32 k = 0; k < AHEAD; ++k) {
            if (first + k >= p.receivers) break;
            sum = {sum.x + values[k].x, sum.y + values[k].y};
            energy += values[k].x * values[k].x + values[k].y * values[k].y;
            p.running[u64(first + k + 1) * p.pixels + pixel] = sum;
        }
    }
    p.energies[pixel] = energy;
    p.coherent[pixel] = sum.x * sum.x + sum.y * sum.y;
}

// Each pixel counts those of its row that come before it. Their bits are in the energies' order, and give NaN a place
// too, so exactly one is in the middle. Grid: (pixels).
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) find_usual(ScreenParams p) {
    const u32 pixel = blockIdx.x * SCREEN_THREADS + threadIdx.x;
    if (pixel >= p.pixels) return;
    const u64* bits = reinterpret_cast<const u64*>(p.energies);
    const u64 own = bits[pixel];
    u32 before = 0;
#pragma unroll 8
    for (u32 other = pixel % p.rows; other < p.pixels; other += p.rows) before += bits[other] < own + (other < pixel);
    if (before == p.pixels / p.rows / 2) p.usual[pixel % p.rows] = p.energies[pixel];
}

// The sum of the receivers in the bins within reach of one.
__device__ inline double2 sum_around(const ScreenParams& p, u32 column, u32 row, u32 pixel) {
    const u32 left = column - min(column, p.reach[0]), right = min(column + p.reach[0] + 1, p.bins[0]);
    const u32 top = row - min(row, p.reach[1]), bottom = min(row + p.reach[1] + 1, p.bins[1]);
    double2 sum = {0.0, 0.0};
    for (u32 first = top * p.bins[0]; first < bottom * p.bins[0]; first += p.bins[0]) {
        const double2 before = p.running[u64(p.bin_starts[first + left]) * p.pixels + pixel],
                      after = p.running[u64(p.bin_starts[first + right]) * p.pixels + pixel];
        sum = {sum.x + (after.x - before.x), sum.y + (after.y - before.y)};
    }
    return sum;
}

// Shares each ray's product among the knots around its crossing. Grid: (pixels, receiver in the order of the bins).
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) gather_products(ScreenParams p) {
    const u32 pixel = blockIdx.x * SCREEN_THREADS + threadIdx.x;
    if (pixel >= p.pixels) return;
    const Binned binned = p.binned[blockIdx.y];
    const u64 ray = u64(binned.receiver) * p.pixels + pixel;
    const double energy = p.energies[pixel], usual = p.usual[pixel % p.rows];
    const float x = p.crossings[ray], y = p.knots[1] > 1 ? p.crossings[u64(p.receivers) * p.pixels + ray] : 0.0f;
    if (x == NO_CROSSING || !(usual > 0.0 && energy > 0.0)) return;

    const double2 own = receiver_value(p, binned.receiver, pixel),
                  all = sum_around(p, binned.bin[0], binned.bin[1], pixel), near = {all.x - own.x, all.y - own.y};
    const double weight = PRODUCT_SCALE / fmax(usual, energy / BRIGHTEST);
    const double2 product = {(own.x * near.x + own.y * near.y) * weight, (own.y * near.x - own.x * near.y) * weight};
    u64* sums = p.products + 2 * u64(blockIdx.y % PRODUCT_SETS) * p.knots[0] * p.knots[1];
#pragma unroll
    for (u32 corner = 0; corner < 4; ++corner) {
        const u32 column = u32(x) + corner % 2, row = u32(y) + corner / 2;
        if (column >= p.knots[0] || row >= p.knots[1]) continue;
        const double share = (1.0 - fabs(double(x) - column)) * (1.0 - fabs(double(y) - row));
        atomicAdd(sums + 2 * (row * p.knots[0] + column), u64(llrint(product.x * share)));
        atomicAdd(sums + 2 * (row * p.knots[0] + column) + 1, u64(llrint(product.y * share)));
    }
}
