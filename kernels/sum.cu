// The kernels that sum the receivers, for each size of a group of transmits.

#include "sum.cuh"

SUM_KERNELS(sum, 2, false, TabledRays)
SUM_KERNELS(sum, 5, false, TabledRays)
SUM_KERNELS(sum, 8, false, TabledRays)
SUM_KERNELS(sum, 11, false, TabledRays)
SUM_KERNELS(sum, 16, false, TabledRays)
SUM_KERNELS(straight, 2, false, StraightRays)
SUM_KERNELS(straight, 5, false, StraightRays)
SUM_KERNELS(straight, 9, false, StraightRays)

// For images of several groups. Grid: (tile, kept, frame).
extern "C" __global__ void __launch_bounds__(TILE_PIXELS) finish(FinishParams p) {
    finish_pixel(p, p.groups, blockIdx.x, blockIdx.y, blockIdx.z);
}
