// Times the MEX file that is named, with a gpuArray in and out, on calls of the shapes in docs/performance.md.
// Words after the file's name pick workloads.

#include <chrono>
#include <functional>

#include "scenes.h"

using Clock = std::chrono::steady_clock;

static double ms_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

static double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// What `measure` gives for 0.3 s, and 15 times at least.
static std::vector<double> repeat(const std::function<double()>& measure) {
    std::vector<double> values;
    for (const auto start = Clock::now(); values.size() < 15 || ms_since(start) < 300;) values.push_back(measure());
    return values;
}

template <typename T>
static mxArray* speckle(const char* class_name, std::vector<mwSize> dims) {
    return filled<T>(class_name, dims, [](size_t k) { return 700 * (noise(k + 2) - noise(k)); });
}

// `delay(wave, element)`, from each wave's first firing.
static mxArray* waves(size_t count, size_t elements, const std::function<double(size_t, size_t)>& delay) {
    std::vector<double> first(count, INFINITY);
    for (size_t k = 0; k < count * elements; ++k)
        first[k % count] = std::min(first[k % count], delay(k % count, k / count));
    return filled<double>("double", {count, elements},
                          [&](size_t k) { return delay(k % count, k / count) - first[k % count]; });
}

static Scene planes() {
    const auto delay = [](size_t wave, size_t element) {
        return sin((3.0 * wave - 15) * M_PI / 180) * element * 0.295e-3 / 1540;
    };
    return Scene(96, 256, 352).with("TransmitDelays", waves(11, 96, delay));
}

// The echoes of a flat plate from 5 to 11 mm, in noise.
static Scene skull() {
    std::vector<double> echoes(96 * 1024);
    for (size_t k = 0; k < echoes.size(); ++k) {
        const auto echo = [&](double delay, double speed) {
            const double lag = k % 1024 / 10e6 - hypot(delay, k / 1024 * 0.295e-3 / speed);
            return exp(-0.5 * pow(lag / 0.24e-6, 2)) * cos(2 * M_PI * 2.5e6 * lag) / (1 + pow(k / 1024 / 20.0, 2));
        };
        echoes[k] = 9000 * echo(6.49e-6, 1540) - 3000 * echo(10.24e-6, 2290);
    }
    const auto sample = [&](size_t k) {
        return echoes[abs(int(k / 1024 % 96) - int(k / 1024 / 96)) * 1024 + k % 1024] + 20 * noise(k);
    };
    const Scene scene =
        Scene(96, 256, 352).with("ProcessingType", 2).with("BoneSoundSpeed", 3200).with("LenseThickness", 0.0);
    return scene.of(filled<int32_t>("int32", {1024, 96, 96}, sample));
}

// 32 x 32 elements, over voxels from a `depth` on.
static Scene matrix(double pitch, size_t width, size_t rows, double voxel, double depth) {
    Scene scene(1, 1, 1);
    scene.element_x = filled<double>("double", {1024, 1}, [&](size_t k) { return (k % 32 - 15.5) * pitch; });
    scene.x = axis(width, (1.0 - width) * voxel / 2, voxel), scene.z = axis(rows, depth, voxel);
    return scene.with("MediumY", scene.x).with("ElementY", filled<double>("double", {1024, 1}, [&](size_t k) {
                                                   return (k / 32 - 15.5) * pitch;
                                               }));
}

static Scene volume() {
    const auto delay = [](size_t wave, size_t element) {
        return ((wave % 3 - 1.0) * (element % 32) + (wave / 3 - 1.0) * (element / 32)) * sin(7 * M_PI / 180) * 0.3e-3 /
               1540;
    };
    const Scene scene = matrix(0.3e-3, 64, 96, 0.25e-3, 0.3e-3).with("Fs", 12e6).with("Fc", 3e6);
    return scene.with("TransmitDelays", waves(9, 1024, delay)).of(speckle<int16_t>("int16", {512, 1024, 9}));
}

static Scene volumes() {
    const Scene scene =
        matrix(0.5e-3, 128, 128, 0.125e-3, 18e-3 - 63.5 * 0.125e-3).with("Fs", 12.32e6).with("Fc", 3.08e6);
    return scene.with("TransmitDelays", make("double", {1, 1024}, sizeof(double)))
        .with("OutputType", "power")
        .of(speckle<int16_t>("int16", {512, 1024, 1, 128}));
}

static void measure(const char* name, Scene scene) {
    scene = scene.of(to_gpu(scene.rf)).with("OutputDevice", "gpu");
    host.warnings.clear();
    clear_gpu(call(1, scene.inputs())[0]);
    for (const MException& warning : host.warnings) fprintf(stderr, "%s: %s\n", name, warning.message.c_str());
    // Each call has the whole Setup and geometry, as in a loop of ten inputs.
    const Arrays inputs = scene.inputs(0);
    // The two kinds of call take turns, since a GPU's clock drifts with its heat.
    std::vector<mxArray*> times;
    const double whole = median(repeat([&] {
        const Arrays outputs = call(3, inputs);
        clear_gpu(outputs[0]);
        times.push_back(field(outputs[2], "StageTimes"));
        const auto start = Clock::now();
        clear_gpu(call(1, inputs)[0]);
        return ms_since(start);
    }));
    const auto ms = [&](std::vector<std::string> stages) {
        std::vector<double> sums(times.size());
        for (size_t k = 0; k < times.size(); ++k) {
            for (const std::string& stage : stages) sums[k] += 1e3 * *data<double>(field(times[k], stage));
        }
        return median(sums);
    };
    const double device = ms({"Demodulation", "TravelTimes", "Summation", "Surfaces", "Doppler"});
    printf("| `%s` | %.3f | %.3f | %.3f | %.3f | %.3f | %.3f |\n", name, whole, device, whole - device, ms({"Doppler"}),
           ms({"Upload"}), ms({"Download"}));
    fflush(stdout);
    call(0, {mxCreateString("release")});
}

int main(int count, char** arguments) {
    load(arguments[1]);
    select_gpu(0);
    gpu_host.spoils_new_memory = false;
    const std::pair<const char*, std::function<Scene()>> workloads[] = {
        {"aperture", [] { return Scene(96, 256, 352).of(speckle<int32_t>("int32", {1024, 96, 96})); }},
        {"planes", [] { return planes().of(speckle<int32_t>("int32", {1024, 96, 11})); }},
        {"ensemble",
         [] { return planes().with("OutputType", "power").of(speckle<int16_t>("int16", {1024, 96, 11, 64})); }},
        {"velocity",
         [] {
             const Scene scene = planes().with("OutputType", "velocity").with("FrameRate", 1e3);
             return scene.of(speckle<int16_t>("int16", {1024, 96, 11, 64}));
         }},
        {"skull", skull},
        {"volume", volume},
        {"volumes", volumes}};
    puts(
        "Medians in ms. The device's time is that of every stage but Upload and Download, from calls that ask for "
        "Info.\n");
    puts("| workload | whole call | device | over it | Doppler | Upload | Download |\n|---|---|---|---|---|---|---|");
    for (auto& [name, scene] : workloads) {
        if (count == 2 || std::count(arguments + 2, arguments + count, std::string(name))) measure(name, scene());
    }
    host.exit_hook();
    select_gpu(0);
}
