// A warp's fit of a Gaussian to some pixels. src/ulm/peak.rs explains it.
#pragma once

#include "intrinsics.cuh"

constexpr float FAINTEST = 1e-3f;
constexpr float HIDDEN_SHARE = 0.6f;
constexpr float HIDDEN_WEIGHT = 0.3f;
constexpr int FIT_PASSES = 4;
constexpr float NOISE_LIFT = 0.75f;
constexpr float WIDTH_SQUARED = 5.5451775f;

// A row, a column and a slice.
struct Subscripts {
    int at[3];
};

struct Gaussian {
    float place[3], amplitude, bend[6];

    __device__ float widths_to(Subscripts pixel) const {
        const float z = float(pixel.at[0]) - place[0], x = float(pixel.at[1]) - place[1],
                    y = float(pixel.at[2]) - place[2];
        const float square = z * (bend[0] * z + 2.0f * (bend[3] * x + bend[4] * y)) +
                             x * (bend[1] * x + 2.0f * bend[5] * y) + bend[2] * y * y;
        return sqrtf(square * (1.0f / WIDTH_SQUARED));
    }
};

// A pixel's place from the top, and its share of the top's value.
struct Sampled {
    Subscripts apart;
    float share;
};

// A symmetric system, of which only the lower triangle is used.
template <int T>
struct Normal {
    float matrix[T][T] = {}, right[T] = {};

    __device__ void add(const float (&terms)[T], float weight, float weighted_value) {
#pragma unroll
        for (int row = 0; row < T; ++row) {
            right[row] = fmaf(terms[row], weighted_value, right[row]);
#pragma unroll
            for (int column = 0; column <= row; ++column)
                matrix[row][column] = fmaf(terms[row] * weight, terms[column], matrix[row][column]);
        }
    }

    // Every lane gets the same bits.
    __device__ void add_lanes() {
        auto total = [](float& own) {
#pragma unroll
            for (int distance = 16; distance > 0; distance /= 2)
                own += __int_as_float(from_lane_apart(__float_as_int(own), distance));
        };
#pragma unroll
        for (int row = 0; row < T; ++row) {
            total(right[row]);
#pragma unroll
            for (int column = 0; column <= row; ++column) total(matrix[row][column]);
        }
    }

    // Cholesky's method, which leaves the solution in `right`. False if the matrix is not positive definite.
    __device__ bool solve() {
        bool is_definite = true;
        float inverses[T];
#pragma unroll
        for (int row = 0; row < T; ++row) {
#pragma unroll
            for (int column = 0; column <= row; ++column) {
                float rest = matrix[row][column];
#pragma unroll
                for (int k = 0; k < column; ++k) rest = fmaf(-matrix[row][k], matrix[column][k], rest);
                if (column == row) {
                    is_definite &= rest > 0.0f;
                    inverses[row] = usual_inverse(usual_sqrt(rest));
                } else {
                    matrix[row][column] = rest * inverses[column];
                    right[row] = fmaf(-matrix[row][column], right[column], right[row]);
                }
            }
            right[row] *= inverses[row];
        }
#pragma unroll
        for (int row = T - 1; row >= 0; --row) {
#pragma unroll
            for (int k = row + 1; k < T; ++k) right[row] = fmaf(-matrix[k][row], right[k], right[row]);
            right[row] *= inverses[row];
        }
        return is_definite;
    }
};

// A quadratic in D axes has a constant, then the slopes, then the squares, and then the other products.
__device__ constexpr int quadratic_terms(int axes) { return (axes + 1) * (axes + 2) / 2; }
__device__ constexpr int product_of(int row, int column) { return row + column - 1; }

template <int D>
__device__ inline void expand(Subscripts apart, float (&terms)[quadratic_terms(D)]) {
    terms[0] = 1.0f;
#pragma unroll
    for (int row = 0; row < D; ++row) {
        const float own = terms[1 + row] = float(apart.at[row]);
        terms[1 + D + row] = 0.5f * own * own;
#pragma unroll
        for (int column = 0; column < row; ++column)
            terms[1 + 2 * D + product_of(row, column)] = own * terms[1 + column];
    }
}

// The top of the Gaussian whose logarithm is `fitted` about the `middle`, unless it has none.
template <int D>
__device__ inline bool summit(const float (&fitted)[quadratic_terms(D)], Subscripts middle, float top,
                              Gaussian& found) {
    Normal<D> bend;
    found = {};
#pragma unroll
    for (int row = 0; row < D; ++row) {
        bend.right[row] = fitted[1 + row];
        found.bend[row] = bend.matrix[row][row] = -fitted[1 + D + row];
#pragma unroll
        for (int column = 0; column < row; ++column) {
            const int product = product_of(row, column);
            found.bend[3 + product] = bend.matrix[row][column] = -fitted[1 + 2 * D + product];
        }
    }
    const bool has_top = bend.solve();
    float level = fitted[0];
#pragma unroll
    for (int axis = 0; axis < D; ++axis) {
        found.place[axis] = float(middle.at[axis]) + bend.right[axis];
        level += 0.5f * fitted[1 + axis] * bend.right[axis];
    }
    found.amplitude = top * expf(level);
    return has_top;
}

// Fits `count` pixels, which `sample` gives. `noise` and `floor` are shares of the `top`. Every lane must take part.
template <int D, typename Sample>
__device__ inline bool fit_gaussian(u32 count, Sample sample, float noise, float floor, Subscripts middle, float top,
                                    Gaussian& found) {
    constexpr int T = quadratic_terms(D);
    const float lift = NOISE_LIFT * noise;
    float fitted[T] = {};
    // A plane's later passes only take out what rounding has left of the first, which beside a blank pixel is much.
#pragma unroll 1
    for (int pass = 0; pass <= (D == 3 ? FIT_PASSES : 2); ++pass) {
        Normal<T> sums;
#pragma unroll 1
        for (u32 k = threadIdx.x; k < count; k += 32) {
            const Sampled own = sample(k);
            const bool is_hidden = own.share < floor;
            float terms[T], weight, weighted_value, logarithm = 0.0f;
            expand<D>(own.apart, terms);
#pragma unroll
            for (int term = 0; term < T; ++term) logarithm = fmaf(fitted[term], terms[term], logarithm);
            if (D == 2 || pass == 0) {
                const float share = fmaxf(is_hidden ? HIDDEN_SHARE * floor : own.share, FAINTEST);
                weight = (is_hidden ? HIDDEN_WEIGHT : 1.0f) * share * share;
                weighted_value = weight * (logf(share) - logarithm);
            } else {
                const float model = fmaxf(expf(logarithm), FAINTEST), lifted = sqrtf(model * model + lift * lift);
                const float slope = model * model / lifted, seen = is_hidden ? fminf(lifted, floor) : own.share;
                weight = slope * slope, weighted_value = slope * (fmaxf(seen, FAINTEST) - lifted);
            }
            sums.add(terms, weight, weighted_value);
        }
        sums.add_lanes();
        if (!sums.solve()) return false;
#pragma unroll
        for (int term = 0; term < T; ++term) fitted[term] += sums.right[term];
    }
    return summit<D>(fitted, middle, top, found);
}
