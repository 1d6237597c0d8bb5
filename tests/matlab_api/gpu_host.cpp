// Plays MATLAB with a GPU: runs gpuArrays, errors and a device reset through the MEX file that is named.
// tests/device_arrays.rs has every class, layout and product.

#include "scenes.h"

static bool is_same(const mxArray* one, const mxArray* other) {
    return one->class_name == other->class_name && one->dims == other->dims && one->real == other->real &&
           one->imaginary == other->imaginary;
}

// The image of a call that must leave no wrapper behind, and the context as it was.
static mxArray* image(const Scene& scene, double upload = 1) {
    host.warnings.clear();
    mxArray* result = call(1, scene.inputs(upload))[0];
    assert(gpu_host.wrappers == 0 && is_gpu_current());
    return result;
}

static void refuses(const Scene& scene, double upload, const char* id, const char* words) {
    const MException error = failure(scene.inputs(upload));
    if (error.id != id || error.message.find(words) == std::string::npos) {
        fprintf(stderr, "Expected %s with '%s', and got %s: %s\n", id, words, error.id.c_str(), error.message.c_str());
        abort();
    }
    assert(gpu_host.wrappers == 0 && is_gpu_current());
}

// Each way in and out gives the same image, and gathers nothing.
static void compare(const Scene& scene, size_t offset = 0) {
    const long gathers = gpu_host.gathers;
    const Scene lent = scene.of(to_gpu(scene.rf, offset));
    const mxArray* expected = image(scene);
    assert(std::any_of(expected->real.begin(), expected->real.end(), [](char byte) { return byte != 0; }));
    assert(is_same(image(lent, 0), expected));
    assert(is_same(from_gpu(image(scene.with("OutputDevice", "gpu"), 0)), expected));
    assert(is_same(from_gpu(image(lent.with("OutputDevice", "gpu"))), expected));
    assert(gpu_host.gathers == gathers);
}

// An imager's commands read a gpuArray where it lies too, and give no image until they have uploaded.
static void compare_imager(const Scene& scene) {
    const mxArray* expected = image(scene);
    const long gathers = gpu_host.gathers;
    const Arrays ten = scene.of(to_gpu(scene.rf)).inputs();
    const auto text = mxCreateString;
    const Arrays again = {text("reconstruct"), column({5}), ten[5], text("OutputDevice"), text("gpu")};
    assert(call(1, again)[0]->real.empty());
    const Arrays upload = {text("upload"),  column({5}),      ten[5],          column({0}), ten[1],
                           text("MediumX"), ten[2],           text("MediumZ"), ten[3],      text("ElementX"),
                           ten[8],          text("ElementZ"), ten[9]};
    assert(is_same(call(1, upload)[0], expected) && is_same(from_gpu(call(1, again)[0]), expected));
    assert(gpu_host.gathers == gathers && gpu_host.wrappers == 0);
    call(0, {text("release"), column({5})});
}

template <typename T>
static void compare_class(const Scene& scene, const char* class_name) {
    mxArray* rf = filled<T>(class_name, {72, 3, 3}, [](size_t k) { return 60 + 60 * noise(k); });
    compare(scene.of(rf), sizeof(T));
    rf->imaginary = filled<T>(class_name, rf->dims, [](size_t k) { return 50 + 50 * noise(~k); })->real;
    compare(scene.of(rf).with("OutputType", "complex"));
}

int main(int, char** arguments) {
    void* library = load(arguments[1]);
    select_gpu(0);
    const Scene plain =
        Scene(3, 5, 9).of(filled<int16_t>("int16", {72, 3, 3, 5}, [](size_t k) { return 900 * noise(k); }));
    compare(plain);
    compare_imager(plain);
    compare(plain.with("OutputType", "power"));
    compare(plain.with("Keep", "receivers"));
    compare_class<double>(plain, "double");
    compare_class<float>(plain, "single");
    compare_class<int8_t>(plain, "int8");
    compare_class<uint8_t>(plain, "uint8");
    compare_class<int16_t>(plain, "int16");
    compare_class<uint16_t>(plain, "uint16");
    compare_class<int32_t>(plain, "int32");
    compare_class<uint32_t>(plain, "uint32");
    compare_class<int64_t>(plain, "int64");
    compare_class<uint64_t>(plain, "uint64");

    const mxArray* on_cpu = image(plain.with("Backend", "cpu"));
    Scene lent = plain.of(to_gpu(plain.rf));
    assert(is_same(image(lent.with("Backend", "cpu")), on_cpu));
    refuses(lent.with("Backend", "cpu").with("OutputDevice", "gpu"), 1, "TUI:value", "Setup.Backend is 'cpu'");

    const mxArray* expected = image(plain);
    lent = lent.with("OutputDevice", "gpu");
    const Arrays outputs = call(3, lent.inputs());
    assert(is_same(from_gpu(outputs[0]), expected) &&
           field(outputs[2], "Backend")->real == mxCreateString("gpu")->real);
    // A Setup that only names the session leaves the choice to the upload.
    Scene bare = lent;
    bare.setup.clear();
    assert(is_same(from_gpu(image(bare, 0)), expected) &&
           is_same(image(bare.with("OutputDevice", "cpu"), 0), expected));

    mxArray* spoilt = filled<float>("single", {72, 3, 3}, [](size_t k) { return k == 80 ? NAN : 1; });
    refuses(lent.of(to_gpu(spoilt)), 0, "TUI:value", "NaN at sample 9 of receiver 2");
    refuses(lent.of(to_gpu(make("int16", {72, 4, 3}, 2))), 0, "TUI:size", "RfData is 72x4x3");
    refuses(lent.of(to_gpu(make("logical", {72, 3, 3}, 1))), 0, "TUI:class", "logical");
    refuses(lent.of(to_gpu(make("single", {72, 0}, 4))), 0, "TUI:size", "RfData is empty");
    refuses(lent.with("OutputDevice", "device"), 0, "TUI:value", "'cpu', 'gpu'");
    refuses(lent.with("SessionId", 7), 0, "TUI:noSession", "SessionId 7");
    gpu_host.out_of_memory = true;
    refuses(lent, 0, "parallel:gpu:array:OOM", "");
    gpu_host.out_of_memory = false, gpu_host.unusable = true;
    refuses(lent, 0, "TUI:gpu", "MATLAB cannot use a GPU");
    gpu_host.unusable = false, host.warnings_raise = true;
    refuses(lent.with("Fc", 2.4e6), 0, "TUI:geometryIgnored", "");
    host.warnings_raise = false;
    // The host runs out of memory when both wrappers are alive, as the image is put into its array.
    const Arrays inputs = lent.inputs(0);
    host.out_of_memory = true;
    assert(failure(inputs).id == "MATLAB:nomem" && gpu_host.wrappers == 0);
    host.out_of_memory = false, gpu_host.hides_memory = true;
    const long gathers = gpu_host.gathers;
    assert(is_same(from_gpu(image(lent, 0)), expected) && gpu_host.gathers == gathers + 1);
    gpu_host.hides_memory = false;

    select_gpu(0);
    refuses(lent, 0, "TUI:class", "gather failed");
    lent = lent.of(to_gpu(plain.rf));
    assert(is_same(from_gpu(image(lent, 0)), expected));
    assert(host.warnings.size() == 1 && host.warnings[0].id == "TUI:deviceReset");
    mxArray* kept = image(lent, 0);
    assert(host.warnings.empty());

    // The image is MATLAB's, and outlives the module.
    host.exit_hook();
    dlclose(library);
    assert(is_same(from_gpu(kept), expected));
    select_gpu(0);
    puts("The stand-in for MATLAB's API: gpuArrays, their errors and a device reset passed");
}
