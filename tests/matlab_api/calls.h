// How the tests' hosts load the MEX file, make its inputs and call it.
#pragma once

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym(library, name) reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name))
#define dlclose(library) FreeLibrary(static_cast<HMODULE>(library))
#define dlerror() ("LoadLibrary gave error " + std::to_string(GetLastError())).c_str()
#else
#include <dlfcn.h>
#endif

#include <cassert>
#include <cstdio>

#include "arrays.h"

using Arrays = std::vector<mxArray*>;

inline void (*mex_function)(int, mxArray**, int, mxArray**);

inline Arrays call(int outputs, Arrays inputs) {
    Arrays results(std::max(outputs, 1));
    mex_function(outputs, results.data(), inputs.size(), inputs.data());
    return results;
}

inline MException failure(const Arrays& inputs) {
    try {
        call(1, inputs);
    } catch (const MException& error) {
        return error;
    }
    return {};
}

template <typename T>
inline T* data(const mxArray* array) {
    return static_cast<T*>(mxGetData(array));
}

inline mxArray* column(const std::vector<double>& values) {
    mxArray* array = make("double", {values.size(), 1}, sizeof(double));
    std::copy(values.begin(), values.end(), data<double>(array));
    return array;
}

// With no content, the object's conversion fails.
inline mxArray* object(const char* class_name, Arrays content) {
    mxArray* array = make(class_name, {1, 1}, 0);
    array->fields = content;
    return array;
}

inline mxArray* field(const mxArray* record, const std::string& name) {
    for (size_t k = 0; k < record->names.size(); ++k) {
        if (record->names[k] == name) return record->fields[k];
    }
    abort();
}

inline void* load(const char* path) {
    void* library = dlopen(path, RTLD_NOW);
    if (!library) fprintf(stderr, "%s\n", dlerror()), exit(1);
    mex_function = reinterpret_cast<decltype(mex_function)>(dlsym(library, "mexFunction"));
    unsigned built_by = 0, target = 0;
    reinterpret_cast<void (*)(unsigned*, unsigned*)>(dlsym(library, "mexfilerequiredapiversion"))(&built_by, &target);
    assert(built_by == 0x2018a && target == 0x07300000);
    return library;
}
