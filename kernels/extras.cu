// The kernels that few sessions need. They are a module of their own, so that the others do not wait for it to load.

#include "export.cu"
#include "receivers.cu"
#include "screen.cu"
