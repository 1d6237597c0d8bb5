// A stand-in for NVIDIA's libcuda, for testing the GPU back end with no GPU.
//
// It runs the real kernels on the host, keeps every handle on a list, counts each misuse, and fails a call on request.
// STANDIN_DEVICES lists the compute capabilities ("61,90"; empty for none), STANDIN_VERSION is the driver's CUDA
// version, and STANDIN_MEGABYTES is a device's memory. With STANDIN_POOLED, memory names no context, as a pool's does.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "kernels.h"

namespace {

enum Status {
    OK = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700,
    DESTROYED = 709
};
enum Kind { MEMORY, PINNED, STREAM, EVENT, MODULE, LINKER };

struct Device {
    int capability, retains = 0;
    bool active = false;
    size_t used = 0;
};

struct Handle {
    Kind kind;
    Device* device;
    size_t bytes;
    uint64_t id;
    double seconds = 0;
};

std::string setting(const char* name, const char* otherwise) { return getenv(name) ? getenv(name) : otherwise; }

std::vector<Device> read_devices() {
    std::vector<Device> found;
    std::istringstream list(setting("STANDIN_DEVICES", "90"));
    for (std::string capability; std::getline(list, capability, ',');) found.push_back({std::stoi(capability)});
    return found;
}

std::mutex lock;
std::vector<Device> devices = read_devices();
std::map<char*, Handle> handles;
thread_local std::vector<Device*> contexts;
size_t capacity = std::stoull(setting("STANDIN_MEGABYTES", "8000")) << 20;
const bool pooled = getenv("STANDIN_POOLED");
uint64_t next_id = 1;
long calls, failing_call = -1, misuses;
int failure, poison;
const char* failed_name = "";

int misuse(const char* what, int status) {
    ++misuses;
    fprintf(stderr, "stand-in driver: %s\n", what);
    return status;
}

// What every call does. One that frees takes effect even when it reports a failure, as nobody can retry it safely.
template <typename Body>
int call(const char* name, bool in_context, bool frees, Body body) {
    std::lock_guard guard(lock);
    const bool fails = ++calls == failing_call;
    if (fails) {
        failed_name = name;
        if (failure == ILLEGAL_ADDRESS) poison = failure;
        if (!frees) return failure;
    }
    if (in_context) {
        if (contexts.empty()) return misuse(name, INVALID_CONTEXT);
        if (!contexts.back()->active) return DESTROYED;
        if (poison) return poison;
    }
    const int status = body();
    return fails ? failure : status;
}

#define ANYWHERE(...)                                  \
    return call(__func__, false, false, [&]() -> int { \
        __VA_ARGS__;                                   \
        return OK;                                     \
    })
#define IN_CONTEXT(...)                               \
    return call(__func__, true, false, [&]() -> int { \
        __VA_ARGS__;                                  \
        return OK;                                    \
    })

template <typename Out>
int make(Kind kind, size_t bytes, Out* out) {
    Device* device = contexts.back();
    if (bytes == 0) return misuse("an empty allocation", INVALID_VALUE);
    if (kind == MEMORY && bytes > capacity - device->used) return OUT_OF_MEMORY;
    void* memory;
    if (posix_memalign(&memory, 256, bytes)) return OUT_OF_MEMORY;
    memset(memory, 0xff, bytes);
    if (kind == MEMORY) device->used += bytes;
    handles[static_cast<char*>(memory)] = {kind, device, bytes, next_id++};
    *out = Out(memory);
    return OK;
}

// The handle that holds all of `bytes` from `address`, in the current context.
Handle* find(Kind kind, const void* address, size_t bytes = 1) {
    auto after = handles.upper_bound(static_cast<char*>(const_cast<void*>(address)));
    if (after == handles.begin()) return nullptr;
    auto& [start, handle] = *--after;
    return handle.kind == kind && handle.device == contexts.back() &&
                   static_cast<const char*>(address) + bytes <= start + handle.bytes
               ? &handle
               : nullptr;
}

#define NEED(...) \
    if (!find(__VA_ARGS__)) return misuse("a handle that is freed, too short or another context's", INVALID_HANDLE)

// Writes one attribute of any address. One that is in no allocation has no type, and no device.
void describe(char* address, int attribute, void* answer) {
    enum { CONTEXT = 1, MEMORY_TYPE = 2, ORDINAL = 9, RANGE_START = 11, RANGE_SIZE = 12 };
    auto found = handles.upper_bound(address);
    const bool known =
        found != handles.begin() && (--found)->second.kind <= PINNED && address < found->first + found->second.bytes;
    const Handle handle = known ? found->second : Handle{};
    if (attribute == CONTEXT) *static_cast<Device**>(answer) = pooled ? nullptr : handle.device;
    if (attribute == MEMORY_TYPE) *static_cast<unsigned*>(answer) = !known ? 0 : handle.kind == PINNED ? 1 : 2;
    if (attribute == ORDINAL) *static_cast<int*>(answer) = known ? handle.device - devices.data() : -2;
    if (attribute == RANGE_START && known) *static_cast<char**>(answer) = found->first;
    if (attribute == RANGE_SIZE && known) *static_cast<size_t*>(answer) = handle.bytes;
}

void erase(char* address) {
    const Handle handle = handles.extract(address).mapped();
    if (handle.kind == MEMORY) handle.device->used -= handle.bytes;
    free(address);
}

int destroy(const char* name, Kind kind, char* address) {
    return call(name, true, true, [&]() -> int {
        if (!handles.count(address) || !find(kind, address))
            return misuse("freed twice, or in another context", INVALID_HANDLE);
        erase(address);
        return OK;
    });
}

// Frees all that is in a context, and says how much that was.
int wipe(Device& device) {
    std::vector<char*> owned;
    for (auto& [address, handle] : handles) {
        if (handle.device == &device) owned.push_back(address);
    }
    for (char* address : owned) erase(address);
    device.active = false;
    return int(owned.size());
}

// The host's exit must have freed everything.
struct LeakReport {
    ~LeakReport() {
        if (!handles.empty() && !poison) misuse("handles left at exit", OK);
    }
} leak_report;

const char* status_name(int status) {
    switch (status) {
        case OUT_OF_MEMORY:
            return "CUDA_ERROR_OUT_OF_MEMORY";
        case ILLEGAL_ADDRESS:
            return "CUDA_ERROR_ILLEGAL_ADDRESS";
        case NO_DEVICE:
            return "CUDA_ERROR_NO_DEVICE";
        default:
            return "CUDA_ERROR_UNKNOWN";
    }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// The n-th call from now fails with `status`; none if n is 0.
void standin_fail(long n, int status) {
    std::lock_guard guard(lock);
    failing_call = n ? calls + n : -1, failure = status, failed_name = "";
}
// The call that failed; empty if none has.
const char* standin_failed() { return failed_name; }
long standin_misuses() { return misuses; }
long standin_handles() {
    std::lock_guard guard(lock);
    long count = handles.size() + contexts.size();
    for (const Device& device : devices) count += device.retains;
    return count;
}

int cuGetErrorName(int status, const char** text) { return *text = status_name(status), OK; }
int cuGetErrorString(int, const char** text) { return *text = "from the stand-in driver", OK; }
int cuDriverGetVersion(int* version) { ANYWHERE(*version = std::stoi(setting("STANDIN_VERSION", "12000"))); }
int cuInit(unsigned) { ANYWHERE(if (devices.empty()) return NO_DEVICE); }
int cuDeviceGetCount(int* count) { ANYWHERE(*count = devices.size()); }
int cuDeviceGet(int* device, int ordinal) {
    ANYWHERE(if (size_t(ordinal) >= devices.size()) return INVALID_DEVICE; *device = ordinal);
}
int cuDeviceGetName(char* name, int length, int device) { ANYWHERE(snprintf(name, length, "Stand-in %d", device + 1)); }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
    enum { MAJOR = 75, MINOR = 76, MOST_SHARED = 97 };
    const int capability = devices[device].capability;
    ANYWHERE(*value = attribute == MOST_SHARED ? (capability < 80 ? 64 : 99) << 10
                      : attribute == MAJOR     ? capability / 10
                      : attribute == MINOR     ? capability % 10
                                               : capability);
}

int cuDevicePrimaryCtxRetain(Device** context, int device) {
    ANYWHERE(*context = &devices[device]; ++(*context)->retains; (*context)->active = true);
}
int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
    ANYWHERE(*flags = 0; *active = devices[device].active);
}
int cuDevicePrimaryCtxReset_v2(int device) { ANYWHERE(wipe(devices[device])); }

int cuDevicePrimaryCtxRelease_v2(int device) {
    return call(__func__, false, true, [&]() -> int {
        if (devices[device].retains == 0) return misuse("a context released twice", INVALID_CONTEXT);
        return --devices[device].retains == 0 && wipe(devices[device]) > 0 && !poison
                   ? misuse("handles left in a context", OK)
                   : OK;
    });
}

int cuCtxGetCurrent(Device** context) { ANYWHERE(*context = contexts.empty() ? nullptr : contexts.back()); }
int cuCtxSetCurrent(Device* context) { ANYWHERE(contexts.assign(context != nullptr, context)); }
int cuCtxGetDevice(int* device) { IN_CONTEXT(*device = contexts.back() - devices.data()); }
int cuCtxSynchronize() { IN_CONTEXT(); }
int cuCtxPushCurrent_v2(Device* context) { ANYWHERE(contexts.push_back(context)); }

int cuCtxPopCurrent_v2(Device** context) {
    return call(__func__, false, true, [&]() -> int {
        if (contexts.empty()) return misuse("a pop with no push", INVALID_CONTEXT);
        *context = contexts.back();
        contexts.pop_back();
        return OK;
    });
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
    IN_CONTEXT(*total = capacity; *free = capacity - contexts.back()->used);
}
int cuMemAlloc_v2(uint64_t* address, size_t bytes) { IN_CONTEXT(return make(MEMORY, bytes, address)); }
int cuMemHostAlloc(void** address, size_t bytes, unsigned) { IN_CONTEXT(return make(PINNED, bytes, address)); }
int cuStreamCreate(void** stream, unsigned) { IN_CONTEXT(return make(STREAM, 1, stream)); }
int cuEventCreate(void** event, unsigned) { IN_CONTEXT(return make(EVENT, 1, event)); }
int cuLinkCreate_v2(unsigned, int*, void**, void** linker) { IN_CONTEXT(return make(LINKER, 1, linker)); }
int cuMemFree_v2(char* address) { return destroy(__func__, MEMORY, address); }
int cuMemFreeHost(char* address) { return destroy(__func__, PINNED, address); }
int cuStreamDestroy_v2(char* stream) { return destroy(__func__, STREAM, stream); }
int cuEventDestroy_v2(char* event) { return destroy(__func__, EVENT, event); }
int cuModuleUnload(char* module) { return destroy(__func__, MODULE, module); }
int cuLinkDestroy(char* linker) { return destroy(__func__, LINKER, linker); }

// A linker's image is its own handle, so that one that has ended shows.
int cuLinkAddData_v2(char* linker, int, const char*, size_t, const char*, unsigned, int*, void**) {
    IN_CONTEXT(NEED(LINKER, linker));
}
int cuLinkComplete(char* linker, char** image, size_t* bytes) {
    IN_CONTEXT(NEED(LINKER, linker); *image = linker; *bytes = 1);
}
int cuModuleLoadData(void** module, const char* image) {
    IN_CONTEXT(if (!find(LINKER, image) && !strstr(image, ".entry ")) return misuse("no code", INVALID_VALUE);
               return make(MODULE, 1, module));
}

int cuPointerGetAttribute(uint64_t* id, int, char* address) {
    IN_CONTEXT(if (!find(MEMORY, address)) return INVALID_VALUE; *id = find(MEMORY, address)->id);
}
int cuPointerGetAttributes(unsigned count, const int* attributes, void** answers, char* address) {
    ANYWHERE(for (unsigned k = 0; k < count; ++k) describe(address, attributes[k], answers[k]));
}
int cuModuleGetFunction(const Kernel** kernel, char* module, const char* name) {
    IN_CONTEXT(NEED(MODULE, module); if (!(*kernel = find_kernel(name))) return NOT_FOUND);
}
int cuFuncSetAttribute(const Kernel*, int, int) { IN_CONTEXT(); }

int cuMemcpyHtoDAsync_v2(char* to, const void* from, size_t bytes, char* stream) {
    IN_CONTEXT(NEED(STREAM, stream); NEED(MEMORY, to, bytes); memcpy(to, from, bytes));
}
int cuMemcpyDtoHAsync_v2(void* to, char* from, size_t bytes, char* stream) {
    IN_CONTEXT(NEED(STREAM, stream); NEED(MEMORY, from, bytes); memcpy(to, from, bytes));
}
int cuMemsetD8Async(char* to, unsigned char value, size_t bytes, char* stream) {
    IN_CONTEXT(NEED(STREAM, stream); NEED(MEMORY, to, bytes); memset(to, value, bytes));
}

int cuMemsetD8_v2(char* to, unsigned char value, size_t bytes) {
    IN_CONTEXT(NEED(MEMORY, to, bytes); memset(to, value, bytes));
}
int cuMemcpyHtoD_v2(char* to, const void* from, size_t bytes) {
    IN_CONTEXT(NEED(MEMORY, to, bytes); memcpy(to, from, bytes));
}
int cuMemcpyDtoH_v2(void* to, char* from, size_t bytes) {
    IN_CONTEXT(NEED(MEMORY, from, bytes); memcpy(to, from, bytes));
}

int cuStreamSynchronize(char* stream) { IN_CONTEXT(NEED(STREAM, stream)); }
int cuStreamWaitEvent(char* stream, char* event, unsigned) { IN_CONTEXT(NEED(STREAM, stream); NEED(EVENT, event)); }
int cuEventSynchronize(char* event) { IN_CONTEXT(NEED(EVENT, event)); }

int cuEventRecord(char* event, char* stream) {
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    IN_CONTEXT(NEED(STREAM, stream); NEED(EVENT, event); find(EVENT, event)->seconds = now.count());
}

int cuEventElapsedTime(float* milliseconds, char* start, char* end) {
    IN_CONTEXT(NEED(EVENT, start); NEED(EVENT, end);
               *milliseconds = 1e3 * (find(EVENT, end)->seconds - find(EVENT, start)->seconds));
}

int cuLaunchKernel(const Kernel* kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned, unsigned,
                   unsigned shared_bytes, char* stream, void** params, void**) {
    const unsigned blocks[3] = {x, y, z};
    IN_CONTEXT(NEED(STREAM, stream); if (!run_kernel(*kernel, blocks, threads, shared_bytes, params[0])) return misuse(
                   "a launch of a size that no GPU takes", INVALID_VALUE));
}
}
#pragma GCC visibility pop
