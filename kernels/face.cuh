// A face in a volume, and the delay along one. src/backend/cpu/volume/face.rs does the same operations in the same
// order, and explains them.
#pragma once

#include "scene.cuh"

constexpr float KNOT_SPACING = 0.5f;

struct Knots {
    u32 counts[2];
    float first[2], on_surface;
};

struct Pair {
    float x, y;
};

struct Vector {
    float x, y, z;
};

struct FacePoint {
    float z;
    Pair slope;
    float xx, xy, yy;
};

struct Located {
    u32 knot;
    float share, beyond;

    __device__ Located(const Knots& knots, int axis, float place, u32 margin) {
        const float along = (place - knots.first[axis]) * (1.0f / KNOT_SPACING);
        const u32 last = knots.counts[axis] - 1 - margin;
        const float held = fminf(fmaxf(along, float(margin)), float(last));
        knot = min(u32(held), last - 1);
        share = held - float(knot), beyond = (along - held) * KNOT_SPACING;
    }
};

// The value and its two derivatives.
__device__ inline Vector spline(float a, float b, float c, float d, float u) {
    const float slope = (c - a) * 0.5f, bend = (a - b) + (c - b), jerk = (d - a) + 3.0f * (b - c);
    return {b + (bend * (1.0f / 6.0f) + u * (slope + u * (bend * 0.5f + u * (jerk * (1.0f / 6.0f))))),
            (slope + u * (bend + u * (jerk * 0.5f))) * (1.0f / KNOT_SPACING),
            (bend + u * jerk) * (1.0f / (KNOT_SPACING * KNOT_SPACING))};
}

__device__ inline FacePoint face_at(const Knots& knots, const float* values, Pair place) {
    const Located x(knots, 0, place.x, 1), y(knots, 1, place.y, 1);
    Vector rows[4];
#pragma unroll
    for (u32 k = 0; k < 4; ++k) {
        const float* row = values + ((y.knot - 1 + k) * knots.counts[0] + x.knot - 1);
        rows[k] = spline(__ldg(row), __ldg(row + 1), __ldg(row + 2), __ldg(row + 3), x.share);
    }
    const Vector depth = spline(rows[0].x, rows[1].x, rows[2].x, rows[3].x, y.share),
                 slope = spline(rows[0].y, rows[1].y, rows[2].y, rows[3].y, y.share),
                 bend = spline(rows[0].z, rows[1].z, rows[2].z, rows[3].z, y.share);
    const bool inside = (x.beyond == 0.0f) & (y.beyond == 0.0f);
    return {depth.x + (slope.x * x.beyond + depth.y * y.beyond),
            {slope.x, depth.y},
            inside ? bend.x : 0.0f,
            inside ? slope.y : 0.0f,
            inside ? depth.z : 0.0f};
}

// Linear between four corners, x fastest.
__device__ inline float mixed(float a, float b, float c, float d, float u, float v) {
    const float near = a + u * (b - a), far = c + u * (d - c);
    return near + v * (far - near);
}

__device__ inline float delay_at(const Knots& knots, const float* delays, Pair place) {
    const Located x(knots, 0, place.x, 0), y(knots, 1, place.y, 0);
    const float *near = delays + (y.knot * knots.counts[0] + x.knot), *far = near + knots.counts[0];
    return mixed(near[0], near[1], far[0], far[1], x.share, y.share);
}

// What the screens add to the ray from an `element` that crosses the face at `crossing`.
__device__ inline float screen_delay(const Knots& knots, const float* delays, u32 screens, Pair element,
                                     Pair crossing) {
    float delay = delay_at(knots, delays, crossing);
#pragma unroll 1
    for (u32 screen = 1; screen < screens; ++screen) {
        const float share = float(screen) / float(screens);
        const Pair place = {crossing.x + share * (element.x - crossing.x),
                            crossing.y + share * (element.y - crossing.y)};
        delay += delay_at(knots, delays + screen * knots.counts[0] * knots.counts[1], place);
    }
    return delay;
}
