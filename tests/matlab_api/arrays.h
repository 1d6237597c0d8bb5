// What the stand-in libmx keeps, laid open for the test's host.
#pragma once

#include <string>
#include <vector>

#include "mex.h"

struct mxArray_tag {
    std::string class_name;
    std::vector<mwSize> dims;
    std::vector<char> real, imaginary;
    std::vector<std::string> names;
    std::vector<mxArray*> fields;  // of a struct; of an object, what it converts to
};

// What mexErrMsgIdAndTxt throws.
struct MException {
    std::string id, message;
};

struct Host {
    void (*exit_hook)() = nullptr;
    mxArray* (*gather)(const mxArray*) = nullptr;  // from the GPU library; null for an array that a reset has lost
    std::vector<MException> warnings;
    bool warnings_raise = false, out_of_memory = false;
};

extern Host host;

mxArray* make(const std::string& class_name, std::vector<mwSize> dims, size_t value_bytes);
