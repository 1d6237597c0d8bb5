// Images of magnitudes, as the arrays in which bubbles are sought.

#pragma once

#include "images.cuh"

constexpr u32 AROUND = 27;

struct Arrangement {
    const u32* order;  // each place's pixel in the image, or null
    u32 shape[3];

    __device__ u32 pixel_of(u32 index) const { return order ? order[index] : index; }

    __device__ bool is_volume() const { return shape[2] > 1; }

    // The first of the AROUND places that are neighbours. As many at the end are none.
    __device__ int first_around() const { return is_volume() ? 0 : 9; }
};
