// Every kernel, compiled for the host.
#pragma once

#include "device.h"

#include "../../kernels/bubbles.cu"
#include "../../kernels/demodulate.cu"
#include "../../kernels/ensemble.cu"
#include "../../kernels/export.cu"
#include "../../kernels/flow.cu"
#include "../../kernels/noise.cu"
#include "../../kernels/receivers.cu"
#include "../../kernels/resident.cu"
#include "../../kernels/shots.cu"
#include "../../kernels/stacks.cu"
#include "../../kernels/stars.cu"
#include "../../kernels/sum.cu"
#include "../../kernels/travel.cu"
#include "../../kernels/volume.cu"
#include "../../kernels/warp.cu"
