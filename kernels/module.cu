// Every kernel, as one module. scripts/make-ptx compiles it into kernels/ptx.

#include "demodulate.cu"
#include "doppler.cu"
#include "envelope.cu"
#include "sum.cu"
#include "trace.cu"
#include "travel.cu"
