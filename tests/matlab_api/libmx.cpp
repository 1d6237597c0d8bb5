// A stand-in for MATLAB's libmx and libmex. Like them it raises by throwing, and it aborts on a misuse that would crash
// MATLAB.

#include <cassert>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <deque>

#include "arrays.h"

Host host;

mxArray* make(const std::string& class_name, std::vector<mwSize> dims, size_t value_bytes) {
    static std::deque<mxArray> arrays;
    if (host.out_of_memory) throw MException{"MATLAB:nomem", "Out of memory."};
    while (dims.size() > 2 && dims.back() == 1) dims.pop_back();
    arrays.push_back({class_name, dims, {}, {}, {}, {}});
    arrays.back().real.resize(mxGetNumberOfElements(&arrays.back()) * value_bytes);
    return &arrays.back();
}

static MException formatted(const char* id, const char* format, va_list values) {
    char message[4096];
    vsnprintf(message, sizeof message, format, values);
    return {id, message};
}

static bool is_object(const mxArray* array) { return array->class_name == "gpuArray" || array->class_name == "string"; }

extern "C" {

const mwSize* mxGetDimensions(const mxArray* array) { return array->dims.data(); }
mwSize mxGetNumberOfDimensions(const mxArray* array) { return array->dims.size(); }
const char* mxGetClassName(const mxArray* array) { return array->class_name.c_str(); }
bool mxIsComplex(const mxArray* array) { return !array->imaginary.empty(); }
bool mxIsSparse(const mxArray*) { return false; }
void* mxGetImagData(const mxArray* array) { return const_cast<char*>(array->imaginary.data()); }
void mxFree(void* memory) { free(memory); }
int mxGetNumberOfFields(const mxArray* array) { return array->names.size(); }
const char* mxGetFieldNameByNumber(const mxArray* array, int field) { return array->names.at(field).c_str(); }
mxArray* mxGetFieldByNumber(const mxArray* array, mwIndex index, int field) {
    return array->fields.at(index * array->names.size() + field);
}
void mxSetFieldByNumber(mxArray* array, mwIndex index, int field, mxArray* value) {
    array->fields.at(index * array->names.size() + field) = value;
}
mxArray* mxCreateLogicalArray(mwSize count, const mwSize* dims) { return make("logical", {dims, dims + count}, 1); }
int mexAtExit(void (*hook)()) { return host.exit_hook = hook, 0; }

void* mxGetData(const mxArray* array) {
    assert(!is_object(array));
    return const_cast<char*>(array->real.data());
}

size_t mxGetNumberOfElements(const mxArray* array) {
    size_t count = 1;
    for (mwSize size : array->dims) count *= size;
    return count;
}

char* mxArrayToString(const mxArray* array) {
    if (array->class_name != "char") return nullptr;
    const mxChar* chars = static_cast<const mxChar*>(mxGetData(array));
    return strdup(std::string(chars, chars + mxGetNumberOfElements(array)).c_str());
}

mxArray* mxCreateString(const char* text) {
    mxArray* array = make("char", {1, strlen(text)}, sizeof(mxChar));
    std::copy(text, text + strlen(text), static_cast<mxChar*>(mxGetData(array)));
    return array;
}

mxArray* mxCreateNumericArray(mwSize count, const mwSize* dims, mxClassID class_id, mxComplexity complexity) {
    assert(class_id == mxDOUBLE_CLASS || class_id == mxSINGLE_CLASS || class_id == mxINT32_CLASS);
    const char* name = class_id == mxDOUBLE_CLASS ? "double" : class_id == mxSINGLE_CLASS ? "single" : "int32";
    mxArray* array = make(name, {dims, dims + count}, class_id == mxDOUBLE_CLASS ? 8 : 4);
    if (complexity == mxCOMPLEX) array->imaginary = array->real;
    return array;
}

mxArray* mxCreateStructMatrix(mwSize rows, mwSize columns, int count, const char** names) {
    mxArray* array = make("struct", {rows, columns}, 0);
    array->names.assign(names, names + count);
    array->fields.resize(rows * columns * count);
    return array;
}

void mexErrMsgIdAndTxt(const char* id, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const MException error = formatted(id, format, values);
    va_end(values);
    throw error;
}

void mexWarnMsgIdAndTxt(const char* id, const char* format, ...) {
    va_list values;
    va_start(values, format);
    host.warnings.push_back(formatted(id, format, values));
    va_end(values);
    if (host.warnings_raise) throw host.warnings.back();
}

mxArray* mexCallMATLABWithTrap(int nlhs, mxArray* plhs[], int nrhs, mxArray* prhs[], const char* name) {
    assert(nlhs == 1 && nrhs == 1 && is_object(prhs[0]) &&
           !strcmp(name, prhs[0]->class_name == "string" ? "char" : "gather"));
    plhs[0] = !prhs[0]->fields.empty() ? prhs[0]->fields[0] : host.gather ? host.gather(prhs[0]) : nullptr;
    return plhs[0] ? nullptr : make("MException", {1, 1}, 0);
}
}
