// The real kernels, compiled for the host.
#pragma once

struct Kernel;

// Null if there is no kernel of that name.
const Kernel* find_kernel(const char* name);

// Runs a launch to its end. False if a GPU would refuse its size.
bool run_kernel(const Kernel& kernel, const unsigned blocks[3], unsigned threads, unsigned shared_bytes,
                const void* params);
