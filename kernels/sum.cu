// The kernels that sum the receivers, for each size of a group of transmits.

#include "sum.cuh"

#define TABLED_KERNELS(GROUP)                         \
    SUM_KERNELS(sum, GROUP, false, false, TabledRays) \
    SHARED_KERNEL(sum_pairs, GROUP, true, false, TabledRays)

TABLED_KERNELS(2)
TABLED_KERNELS(5)
TABLED_KERNELS(8)
TABLED_KERNELS(9)
TABLED_KERNELS(11)
TABLED_KERNELS(16)
SUM_KERNELS(straight, 2, false, false, StraightRays)
SUM_KERNELS(straight, 5, false, false, StraightRays)
SUM_KERNELS(straight, 9, false, false, StraightRays)

// For images of several groups. Grid: (tile, kept, frame).
extern "C" __global__ void __launch_bounds__(TILE_PIXELS) finish(FinishParams p) {
    finish_pixel(p, p.groups, blockIdx.x, blockIdx.y, blockIdx.z);
}
