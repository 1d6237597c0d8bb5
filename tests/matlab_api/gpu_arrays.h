// What the stand-in for MATLAB's GPU library keeps, laid open for the test's host.
#pragma once

#include "arrays.h"

struct GpuHost {
    long wrappers = 0;  // that have not been destroyed
    long gathers = 0;
    bool out_of_memory = false, unusable = false;
    bool spoils_new_memory = true;  // so that a pixel which is never written shows
    bool hides_memory = false;      // gives addresses that the driver does not know
};

extern GpuHost gpu_host;

// gpuArray(array), which starts `offset` bytes into its allocation.
mxArray* to_gpu(const mxArray* array, size_t offset = 0);
mxArray* from_gpu(const mxArray* array);
// `clear`: the array's memory goes back to the pool.
void clear_gpu(mxArray* array);
// gpuDevice(ordinal + 1), which resets the device that was selected.
void select_gpu(int ordinal);
// Whether the selected device's context is still the current one.
bool is_gpu_current();
