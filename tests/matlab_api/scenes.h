// The inputs of the calls that are made with gpuArrays.
#pragma once

#include <algorithm>
#include <cmath>

#include "calls.h"
#include "gpu_arrays.h"

inline mxArray* axis(size_t count, double first, double step) {
    std::vector<double> values(count);
    for (size_t k = 0; k < count; ++k) values[k] = first + k * step;
    return column(values);
}

template <typename T, typename Value>
mxArray* filled(const char* class_name, std::vector<mwSize> dims, Value value) {
    mxArray* array = make(class_name, dims, sizeof(T));
    T* values = data<T>(array);
    for (size_t k = 0, count = mxGetNumberOfElements(array); k < count; ++k) values[k] = T(value(k));
    return array;
}

// From -1 to 1, and the same for the same index.
inline double noise(uint64_t index) {
    index = (index ^ index >> 15) * 0x9e3779b97f4a7c15 + 1;
    return int32_t((index ^ index >> 29) * 0xbf58476d1ce4e5b9 >> 32) / 2147483648.0;
}

// A call that uploads.
struct Scene {
    std::vector<std::pair<std::string, mxArray*>> setup;
    mxArray *x, *z, *element_x, *rf = nullptr;

    // A row of elements at 2.5 MHz, over pixels of 0.2 mm.
    Scene(size_t elements, size_t columns, size_t rows)
        : x(axis(columns, (1.0 - columns) * 0.1e-3, 0.2e-3)),
          z(axis(rows, 0.2e-3, 0.2e-3)),
          element_x(axis(elements, (1.0 - elements) * 0.1475e-3, 0.295e-3)) {
        *this = with("ProcessingType", 1).with("Fs", 10e6).with("Fc", 2.5e6).with("WaterSoundSpeed", 1540);
        *this = with("Backend", "gpu").with("AcceptanceAngle", M_PI / 2);
    }

    Scene with(const std::string& name, mxArray* value) const {
        Scene changed = *this;
        auto& fields = changed.setup;
        fields.erase(std::remove_if(fields.begin(), fields.end(), [&](auto& field) { return field.first == name; }),
                     fields.end());
        fields.emplace_back(name, value);
        return changed;
    }
    Scene with(const std::string& name, double value) const { return with(name, column({value})); }
    Scene with(const std::string& name, const char* text) const { return with(name, mxCreateString(text)); }

    Scene of(mxArray* frames) const {
        Scene changed = *this;
        return changed.rf = frames, changed;
    }

    Arrays inputs(double upload = 1) const {
        mxArray *record = make("struct", {1, 1}, 0), *empty = column({});
        for (auto& [name, value] : setup) record->names.push_back(name), record->fields.push_back(value);
        return {column({upload}),
                record,
                x,
                z,
                empty,
                rf,
                empty,
                empty,
                element_x,
                axis(mxGetNumberOfElements(element_x), 0, 0)};
    }
};
