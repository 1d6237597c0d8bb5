// Plays MATLAB: loads the MEX file that is named, and runs frames, errors and a clear through it.

#include <cmath>

#include "calls.h"

int main(int, char** arguments) {
    void* library = load(arguments[1]);
    // A constant in IQ is a tone at Fc: one element sees its magnitude, 5, turned by the round trip's phase.
    mxArray* iq = column(std::vector<double>(200, 3.0));
    iq->imaginary = column(std::vector<double>(200, 4.0))->real;
    mxArray* setup = make("struct", {1, 1}, 0);
    setup->names = {"ProcessingType", "Fs", "Fc", "WaterSoundSpeed", "OutputType", "Backend", "NeverSet", "FNumber"};
    setup->fields = {column({1}),
                     column({1e7}),
                     object("gpuArray", {column({2.5e6})}),
                     column({1500}),
                     object("string", {mxCreateString("complex")}),
                     mxCreateString("cpu"),
                     nullptr,
                     nullptr};
    mxArray *empty = column({}), *zero = column({0});
    Arrays inputs = {column({1}), setup, zero, column({6e-3, 6.075e-3}), empty, object("gpuArray", {iq}), empty,
                     empty,       zero,  zero};

    const Arrays first = call(3, inputs);
    const float *re = data<float>(first[0]), *im = static_cast<float*>(mxGetImagData(first[0]));
    assert(first[0]->class_name == "single" && first[0]->dims == (std::vector<mwSize>{2, 1}) &&
           *data<float>(first[1]) > 0);
    assert(std::hypot(re[0] - 3, im[0] - 4) < 1e-3 && std::hypot(re[1] + 4, im[1] - 3) < 1e-3);
    assert(field(first[2], "Backend")->real == mxCreateString("cpu")->real && *data<bool>(field(first[2], "Uploaded")));

    inputs[0] = zero;
    auto with = [&](int position, mxArray* value) {
        Arrays changed = inputs;
        changed[position] = value;
        return changed;
    };
    for (int round = 0; round < 1000; ++round) assert(failure({zero}).id == "TUI:nrhs");
    assert(failure({mxCreateString("%s%n")}).message.find("'%s%n'") != std::string::npos);
    const MException lost = failure(with(5, object("gpuArray", {})));
    assert(lost.id == "TUI:class" && lost.message.find("gather failed") != std::string::npos);
    // This host has no GPU library, so its gpuArrays are gathered, and it can be given none.
    mxArray* for_gpu = make("struct", {1, 1}, 0);
    for_gpu->names = setup->names, for_gpu->fields = setup->fields;
    for_gpu->names[5] = "OutputDevice", for_gpu->fields[5] = mxCreateString("gpu");
    Arrays upload = with(1, for_gpu);
    upload[0] = column({1});
    const MException absent = failure(upload);
    assert(absent.id == "TUI:gpu" && absent.message.find("Parallel Computing Toolbox") != std::string::npos);
    host.out_of_memory = true;
    assert(failure(inputs).id == "MATLAB:nomem");
    host.out_of_memory = false, host.warnings_raise = true;
    assert(failure(with(2, column({1e-3}))).id == "TUI:geometryIgnored");
    assert(call(0, inputs)[0]->real == first[0]->real);
    assert(mxGetNumberOfElements(field(call(1, {object("string", {mxCreateString("status")})})[0], "Sessions")) == 1);
    assert(field(call(1, {mxCreateString("devices")})[0], "Gpus")->names.size() == 3);

    host.exit_hook();
    host.exit_hook();
    host.exit_hook = nullptr;
    dlclose(library);
    load(arguments[1]);
    assert(failure(inputs).id == "TUI:noSession" && host.exit_hook);
    puts("The stand-in for MATLAB's API: frames, errors and clear passed");
}
