// Flow from a block of complex images. All that is done for each pixel is in single precision, which every GPU has
// plenty of.

#include "images.cuh"

struct EstimateParams {
    Stack frames;
    float* estimates;  // three planes: power, the angle of the lag-one correlation, and the envelope
    int* peak;         // the bits of the largest value before the filter
    float share;       // of each frame in a mean
};

// The mean envelope, and the peak, which must have been zeroed.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) survey_block(EstimateParams p) {
    const u64 pixel = u64(blockIdx.x) * FLOW_THREADS + threadIdx.x;
    int peak = 0;
    if (pixel < p.frames.pixels) {
        float mean = 0.0f;
        for (u32 first = 0; first < p.frames.count; first += STRETCH) {
            // `hypotf` branches, so each load between two of them would be waited for alone.
            float2 values[STRETCH];
#pragma unroll
            for (u32 k = 0; k < STRETCH; ++k)
                values[k] = first + k < p.frames.count ? p.frames.at(first + k, pixel) : float2{0.0f, 0.0f};
            float part = 0.0f;
#pragma unroll
            for (const float2 value : values) {
                part = fmaf(hypotf(value.x, value.y), p.share, part);
                peak = max(peak, max(__float_as_int(value.x) & 0x7fffffff, __float_as_int(value.y) & 0x7fffffff));
            }
            mean += part;
        }
        p.estimates[2 * p.frames.pixels + pixel] = mean;
    }
    raise_to(p.peak, peak);
}

// The mean power and the angle. The values are scaled, so that their squares stay in range.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) estimate_flow(EstimateParams p) {
    const u64 pixel = u64(blockIdx.x) * FLOW_THREADS + threadIdx.x;
    if (pixel >= p.frames.pixels) return;
    const int exponent = scale_exponent(*p.peak);
    const float scale = ldexpf(1.0f, exponent);
    float power = 0.0f;
    float2 lag_one = {0.0f, 0.0f}, previous = {0.0f, 0.0f};
    for (u32 first = 0; first < p.frames.count; first += STRETCH) {
        float squares = 0.0f;
        float2 turns = {0.0f, 0.0f};
#pragma unroll
        for (u32 k = 0; k < STRETCH; ++k) {
            float2 value = first + k < p.frames.count ? p.frames.at(first + k, pixel) : float2{0.0f, 0.0f};
            value = {value.x * scale, value.y * scale};
            squares = fmaf(value.x, value.x, fmaf(value.y, value.y, squares));
            turns.x = fmaf(previous.x, value.x, fmaf(previous.y, value.y, turns.x));
            turns.y = fmaf(previous.x, value.y, fmaf(-previous.y, value.x, turns.y));
            previous = value;
        }
        power += squares;
        lag_one = {lag_one.x + turns.x, lag_one.y + turns.y};
    }
    p.estimates[pixel] = ldexpf(power * p.share, -2 * exponent);
    p.estimates[p.frames.pixels + pixel] = atan2f(lag_one.y, lag_one.x);
}

struct SampleParams {
    Stack frames;
    float2* values;  // [frame][sample]
    u32 samples, step;
};

// Every `step`th pixel of each frame. Grid: (frame, run of samples).
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) sample_block(SampleParams p) {
    const u32 sample = blockIdx.y * FLOW_THREADS + threadIdx.x;
    if (sample < p.samples)
        p.values[u64(blockIdx.x) * p.samples + sample] = p.frames.at(blockIdx.x, u64(sample) * p.step);
}

constexpr int MIX_ROWS = 8;  // images that a thread makes

struct MixParams {
    Stack from, base, to;   // `base` has no images if nothing is added to the result
    const float4* weights;  // [group of MIX_ROWS][image of `from`][row], complex, and 0 past the last row
    u32 groups;
};

// Each image of `to` is that of `base` plus a weighted sum of those of `from`. `to` may be `base`.
// Grid: (run of pixels and group). The groups of a run come together, so that they find it in the cache.
extern "C" __global__ void __launch_bounds__(FLOW_THREADS) mix_images(MixParams p) {
    const u32 group = blockIdx.x % p.groups;
    const u64 pixel = u64(blockIdx.x / p.groups) * FLOW_THREADS + threadIdx.x;
    if (pixel >= p.from.pixels) return;
    const float4* weights = p.weights + u64(group) * p.from.count * (MIX_ROWS / 2);
    float2 totals[MIX_ROWS];
#pragma unroll
    for (u32 row = 0; row < MIX_ROWS; ++row) {
        const u32 image = group * MIX_ROWS + row;
        totals[row] = image < p.base.count ? p.base.at(image, pixel) : float2{0.0f, 0.0f};
    }
    for (u32 first = 0; first < p.from.count; first += STRETCH) {
        float2 sums[MIX_ROWS] = {};
#pragma unroll 4
        for (u32 image = first; image < min(first + STRETCH, p.from.count); ++image) {
            const float2 value = p.from.at(image, pixel);
#pragma unroll
            for (u32 row = 0; row < MIX_ROWS; row += 2) {
                const float4 w = __ldg(weights + image * (MIX_ROWS / 2) + row / 2);
                sums[row].x = fmaf(w.x, value.x, fmaf(-w.y, value.y, sums[row].x));
                sums[row].y = fmaf(w.x, value.y, fmaf(w.y, value.x, sums[row].y));
                sums[row + 1].x = fmaf(w.z, value.x, fmaf(-w.w, value.y, sums[row + 1].x));
                sums[row + 1].y = fmaf(w.z, value.y, fmaf(w.w, value.x, sums[row + 1].y));
            }
        }
#pragma unroll
        for (u32 row = 0; row < MIX_ROWS; ++row)
            totals[row] = {totals[row].x + sums[row].x, totals[row].y + sums[row].y};
    }
#pragma unroll
    for (u32 row = 0; row < MIX_ROWS; ++row) {
        if (group * MIX_ROWS + row >= p.to.count) break;
        float* result = p.to.real(group * MIX_ROWS + row, pixel);
        result[0] = totals[row].x;
        result[p.to.pixels] = totals[row].y;
    }
}

// In single precision the tissue's rounding would drown the blood. So the covariance is taken of each frame less this
// much of the one before, in which slow tissue is 24 dB weaker, and the host undoes that.
constexpr float CARRY = 0.9375f;

constexpr int SIDE = 32;   // a block makes a square of the covariance
constexpr int SWATH = 32;  // pixels in shared memory at a time
constexpr int PATCH = 4;   // a thread makes this many of the square's rows and columns, APART from each other
constexpr int APART = SIDE / PATCH;
constexpr int COVARIANCE_THREADS = APART * APART;
static_assert(COVARIANCE_THREADS == 2 * SWATH, "a thread loads one pixel of the square's rows, or of its columns");

struct CovarianceParams {
    Stack frames;
    const int* peak;
    double2* partial;  // [square][slab][SIDE][SIDE]
    double2* matrix;   // [count][count]
    u32 first_square, slabs;
};

// The first row and column of a square. They count along the rows of the lower triangle.
__device__ inline uint2 corner_of(u32 square) {
    u32 row = 0;
    while (square > row) square -= ++row;
    return {row * SIDE, square * SIDE};
}

// Kahan's sum: `excess` is what rounding has added to `total`.
__device__ inline void add_exactly(float& total, float& excess, float term) {
    const float wanted = term - excess, next = total + wanted;
    excess = (next - total) - wanted;
    total = next;
}

// A thread's part of one swath, in its first ROWS. On the DIAGONAL it leaves out what lies wholly above that.
template <u32 ROWS, bool DIAGONAL>
__device__ inline void add_products(float2 (&sums)[PATCH][PATCH], const float2 (*values)[SWATH][SIDE + 1], u32 i,
                                    u32 j) {
#pragma unroll 4
    for (u32 k = 0; k < SWATH; ++k) {
#pragma unroll
        for (u32 entry = 0; entry < ROWS * PATCH; ++entry) {
            const u32 m = entry / PATCH, n = entry % PATCH;
            if (DIAGONAL && n > m) continue;
            const float2 a = values[0][k][i + m * APART], b = values[1][k][j + n * APART];
            sums[m][n].x = fmaf(a.x, b.x, fmaf(a.y, b.y, sums[m][n].x));
            sums[m][n].y = fmaf(a.y, b.x, fmaf(-a.x, b.y, sums[m][n].y));
        }
    }
}

// A square of the covariance over one slab of the pixels. Grid: (square, slab).
extern "C" __global__ void __launch_bounds__(COVARIANCE_THREADS) covariance_slabs(CovarianceParams p) {
    __shared__ float2 values[2][SWATH][SIDE + 1];
    const uint2 corner = corner_of(p.first_square + blockIdx.x);
    const u32 i = threadIdx.x / APART, j = threadIdx.x % APART, side = threadIdx.x / SWATH, lane = threadIdx.x % SWATH;
    const u32 first_frame = side ? corner.y : corner.x;
    const float scale = ldexpf(1.0f, scale_exponent(*p.peak));
    const float2 zero = {0.0f, 0.0f};
    float2 totals[PATCH][PATCH] = {}, excesses[PATCH][PATCH] = {};
    for (u64 first = u64(blockIdx.y) * SWATH; first < p.frames.pixels; first += u64(p.slabs) * SWATH) {
        const u64 pixel = first + lane;
        const bool inside = pixel < p.frames.pixels;
        float2 previous = inside && first_frame > 0 ? p.frames.at(first_frame - 1, pixel) : zero;
#pragma unroll 16
        for (u32 k = 0; k < SIDE; ++k) {
            const float2 value =
                inside && first_frame + k < p.frames.count ? p.frames.at(first_frame + k, pixel) : zero;
            values[side][lane][k] = {fmaf(-CARRY, previous.x, value.x) * scale,
                                     fmaf(-CARRY, previous.y, value.y) * scale};
            previous = value;
        }
        __syncthreads();
        float2 sums[PATCH][PATCH] = {};
        if (corner.x + APART >= p.frames.count) {
            add_products<1, false>(sums, values, i, j);
        } else if (corner.x == corner.y) {
            add_products<PATCH, true>(sums, values, i, j);
        } else {
            add_products<PATCH, false>(sums, values, i, j);
        }
        __syncthreads();
#pragma unroll
        for (u32 entry = 0; entry < PATCH * PATCH; ++entry) {
            const u32 m = entry / PATCH, n = entry % PATCH;
            add_exactly(totals[m][n].x, excesses[m][n].x, sums[m][n].x);
            add_exactly(totals[m][n].y, excesses[m][n].y, sums[m][n].y);
        }
    }
    double2* square = p.partial + (u64(blockIdx.x) * p.slabs + blockIdx.y) * SIDE * SIDE;
#pragma unroll
    for (u32 entry = 0; entry < PATCH * PATCH; ++entry) {
        const u32 m = entry / PATCH, n = entry % PATCH;
        square[(i + m * APART) * SIDE + j + n * APART] = {double(totals[m][n].x) - double(excesses[m][n].x),
                                                          double(totals[m][n].y) - double(excesses[m][n].y)};
    }
}

// Adds the slabs in order, undoes the scaling, and writes both triangles. Grid: (square, its row).
extern "C" __global__ void __launch_bounds__(SIDE) covariance_rows(CovarianceParams p) {
    const uint2 corner = corner_of(p.first_square + blockIdx.x);
    const u32 row = corner.x + blockIdx.y, column = corner.y + threadIdx.x;
    if (row >= p.frames.count || column > row) return;
    const double2* part = p.partial + (u64(blockIdx.x) * p.slabs * SIDE + blockIdx.y) * SIDE + threadIdx.x;
    double2 sum = {0.0, 0.0};
#pragma unroll 16
    for (u32 slab = 0; slab < p.slabs; ++slab) {
        sum = {sum.x + part[slab * SIDE * SIDE].x, sum.y + part[slab * SIDE * SIDE].y};
    }
    const int exponent = -2 * scale_exponent(*p.peak);
    sum = {ldexp(sum.x, exponent), column == row ? 0.0 : ldexp(sum.y, exponent)};
    p.matrix[u64(column) * p.frames.count + row] = {sum.x, -sum.y};
    p.matrix[u64(row) * p.frames.count + column] = sum;
}
