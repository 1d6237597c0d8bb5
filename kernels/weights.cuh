// The weight of a ray. src/backend/rays.rs explains it.
#pragma once

#include "scene.cuh"

// 1 up to u = 0, and 0 from u = 1.
__device__ inline float fade(float u) {
    const float cosine = __cosf(HALF_PI * fmaxf(u, 0.0f));
    return u >= 1.0f ? 0.0f : cosine * cosine;
}

// A Tukey or Hann window.
__device__ inline float window_of_angle(Aperture aperture, float angle) {
    const float u = __fdividef(angle, aperture.angle);
    return fade(aperture.window == HANN ? u : 4.0f * u - 3.0f);
}

__device__ inline float window_at(Aperture aperture, float sine) {
    return window_of_angle(aperture, asinf(fminf(sine, 1.0f)));
}

__device__ inline float taper(Aperture aperture, float sine) {
    if (sine > aperture.sine_limit) return 0.0f;
    return aperture.window == RECTANGULAR ? 1.0f : window_at(aperture, sine);
}

__device__ inline float grazing_share(float squared_sine) {
    return fade((squared_sine - GRAZING_START) * (1.0f / (GRAZING_END - GRAZING_START)));
}
