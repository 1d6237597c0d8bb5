// A stand-in for MATLAB's GPU library, over the memory of whichever CUDA driver there is. Like MATLAB it works in the
// primary context, keeps freed memory in a pool, and interleaves complex values. It aborts on a misuse.

#include <dlfcn.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <set>

#include "gpu_arrays.h"

GpuHost gpu_host;

namespace {

template <typename... Inputs>
void cuda(const char* name, Inputs... inputs) {
    static void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver) fprintf(stderr, "%s\n", dlerror()), exit(1);
    const int status = reinterpret_cast<int (*)(Inputs...)>(dlsym(driver, name))(inputs...);
    if (status) fprintf(stderr, "%s gave error %d\n", name, status), abort();
}

struct Class {
    mxClassID id;
    size_t bytes;
};

const std::map<std::string, Class> CLASSES = {
    {"double", {mxDOUBLE_CLASS, 8}}, {"single", {mxSINGLE_CLASS, 4}},  {"int8", {mxINT8_CLASS, 1}},
    {"uint8", {mxUINT8_CLASS, 1}},   {"int16", {mxINT16_CLASS, 2}},    {"uint16", {mxUINT16_CLASS, 2}},
    {"int32", {mxINT32_CLASS, 4}},   {"uint32", {mxUINT32_CLASS, 4}},  {"int64", {mxINT64_CLASS, 8}},
    {"uint64", {mxUINT64_CLASS, 8}}, {"logical", {mxLOGICAL_CLASS, 1}}};

void* context;
int selected, resets;
std::multimap<size_t, uint64_t> pool;

struct Data {
    std::string class_name;
    std::vector<mwSize> dims;
    bool is_complex;
    size_t offset, count = 1;
    uint64_t allocation = 0;
    int generation;

    Data(const std::string& class_name, std::vector<mwSize> dims, bool is_complex, size_t offset)
        : class_name(class_name), dims(dims), is_complex(is_complex), offset(offset) {
        if (!context) select_gpu(0);
        generation = resets;
        for (mwSize size : dims) count *= size;
        if (const auto free = pool.find(offset + bytes()); free != pool.end()) {
            allocation = pool.extract(free).mapped();
        } else if (count > 0) {
            cuda("cuMemAlloc_v2", &allocation, offset + bytes());
        }
    }
    ~Data() {
        if (allocation && is_valid()) pool.emplace(offset + bytes(), allocation);
    }
    bool is_valid() const { return generation == resets; }
    size_t width() const { return CLASSES.at(class_name).bytes; }
    size_t bytes() const { return count * width() * (1 + is_complex); }
    uint64_t address() const { return allocation + offset; }
};

std::map<const mxArray*, std::shared_ptr<Data>> arrays;

mxArray* wrap(std::shared_ptr<Data> data) {
    mxArray* array = make("gpuArray", {1, 1}, 0);
    arrays[array] = data;
    host.gather = [](const mxArray* array) { return ++gpu_host.gathers, from_gpu(array); };
    return array;
}

}  // namespace

struct mxGPUArray {
    std::shared_ptr<Data> data;
    bool is_writable;
};

static std::set<const mxGPUArray*> wrappers;

static const Data& data_of(const mxGPUArray* wrapper) {
    assert(wrappers.count(wrapper) && wrapper->data->is_valid());
    return *wrapper->data;
}

static mxGPUArray* new_wrapper(std::shared_ptr<Data> data, bool is_writable) {
    auto* wrapper = new mxGPUArray{data, is_writable};
    wrappers.insert(wrapper);
    gpu_host.wrappers = wrappers.size();
    return wrapper;
}

mxArray* to_gpu(const mxArray* array, size_t offset) {
    const auto data = std::make_shared<Data>(array->class_name, array->dims, mxIsComplex(array), offset);
    std::vector<char> pairs(data->is_complex ? data->bytes() : 0);
    for (size_t at = 0, width = data->width(); 2 * at < pairs.size(); at += width) {
        memcpy(&pairs[2 * at], &array->real[at], width);
        memcpy(&pairs[2 * at + width], &array->imaginary[at], width);
    }
    if (data->count > 0)
        cuda("cuMemcpyHtoD_v2", data->address(), (data->is_complex ? pairs : array->real).data(), data->bytes());
    cuda("cuCtxSynchronize");
    return wrap(data);
}

// This waits for no stream but the default one, so an image that is unfinished on return shows.
mxArray* from_gpu(const mxArray* array) {
    const Data& data = *arrays.at(array);
    if (!data.is_valid()) return nullptr;
    mxArray* copy = make(data.class_name, data.dims, data.width());
    std::vector<char> values(data.bytes());
    if (data.count > 0) cuda("cuMemcpyDtoH_v2", values.data(), data.address(), values.size());
    if (!data.is_complex) return copy->real = values, copy;
    copy->imaginary = copy->real;
    for (size_t at = 0, width = data.width(); at < copy->real.size(); at += width) {
        memcpy(&copy->real[at], &values[2 * at], width);
        memcpy(&copy->imaginary[at], &values[2 * at + width], width);
    }
    return copy;
}

void clear_gpu(mxArray* array) { arrays.erase(array); }

void select_gpu(int ordinal) {
    cuda("cuInit", 0u);
    if (context) {
        cuda("cuDevicePrimaryCtxReset_v2", selected);
        cuda("cuDevicePrimaryCtxRelease_v2", selected);
    }
    pool.clear();
    ++resets;
    cuda("cuDevicePrimaryCtxRetain", &context, selected = ordinal);
    cuda("cuCtxSetCurrent", context);
}

bool is_gpu_current() {
    void* current;
    cuda("cuCtxGetCurrent", &current);
    return current == context;
}

extern "C" {

int mxInitGPU() {
    if (!context && !gpu_host.unusable) select_gpu(0);
    return gpu_host.unusable;
}

int mxIsGPUArray(const mxArray* array) { return arrays.count(array); }
int mxGPUIsValidGPUData(const mxArray* array) { return arrays.count(array) && arrays[array]->is_valid(); }
int mxGPUIsSparse(const mxGPUArray*) { return 0; }
mxClassID mxGPUGetClassID(const mxGPUArray* wrapper) { return CLASSES.at(data_of(wrapper).class_name).id; }
mxComplexity mxGPUGetComplexity(const mxGPUArray* wrapper) { return data_of(wrapper).is_complex ? mxCOMPLEX : mxREAL; }
mwSize mxGPUGetNumberOfDimensions(const mxGPUArray* wrapper) { return data_of(wrapper).dims.size(); }

const mxGPUArray* mxGPUCreateFromMxArray(const mxArray* array) {
    assert(mxGPUIsValidGPUData(array));
    return new_wrapper(arrays[array], false);
}

const mwSize* mxGPUGetDimensions(const mxGPUArray* wrapper) {
    const std::vector<mwSize>& dims = data_of(wrapper).dims;
    return static_cast<mwSize*>(
        memcpy(malloc(dims.size() * sizeof(mwSize)), dims.data(), dims.size() * sizeof(mwSize)));
}

const void* mxGPUGetDataReadOnly(const mxGPUArray* wrapper) {
    return gpu_host.hides_memory ? &gpu_host : reinterpret_cast<const void*>(data_of(wrapper).address());
}

void* mxGPUGetData(mxGPUArray* wrapper) {
    assert(wrapper->is_writable);
    return reinterpret_cast<void*>(data_of(wrapper).address());
}

mxGPUArray* mxGPUCreateGPUArray(mwSize count, const mwSize* dims, mxClassID id, mxComplexity complexity, int zeroed) {
    assert(context && count >= 2 && !zeroed && (id == mxSINGLE_CLASS || id == mxINT32_CLASS));
    if (gpu_host.out_of_memory) throw MException{"parallel:gpu:array:OOM", "Out of memory on device."};
    const char* name = id == mxSINGLE_CLASS ? "single" : "int32";
    const auto data = std::make_shared<Data>(name, std::vector<mwSize>(dims, dims + count), complexity == mxCOMPLEX, 0);
    if (gpu_host.spoils_new_memory) cuda("cuMemsetD8_v2", data->address(), (unsigned char)0xff, data->bytes());
    return new_wrapper(data, true);
}

mxArray* mxGPUCreateMxArrayOnGPU(const mxGPUArray* wrapper) { return data_of(wrapper), wrap(wrapper->data); }

void mxGPUDestroyGPUArray(const mxGPUArray* wrapper) {
    assert(wrappers.count(wrapper));
    wrappers.erase(wrapper);
    gpu_host.wrappers = wrappers.size();
    delete wrapper;
}
}
