// The scene as the kernels see it. src/backend/scene.rs holds the same constants and types, and explains them.
// Lengths are wavelengths in the water layer, and times are periods.
#pragma once

typedef unsigned int u32;
typedef unsigned long long u64;

constexpr int TILE = 16;
constexpr int TILE_PIXELS = TILE * TILE;
constexpr float NODE_SPACING = 0.25f;
constexpr int FRACTION_BITS = 8;
constexpr float DELAY_LIMIT = 536870912.0f;
constexpr int LEVELS = 3;
constexpr float WAVE_FADE = 0.1f;
constexpr int RIDGE_STEP = 2;
constexpr float RIDGE_STIFFNESS = 0.04f;
constexpr float DECOY_GAIN = 0.15f;

constexpr int GREATEST_INT = 0x7fffffff;
constexpr float HALF_PI = 1.57079632679f;

struct Optics {
    u32 elements, nodes;
    float first_node_x, key_scale;
    u32 key_shift;
    float delay_scale, half_start;
};

struct Strata {
    float slowness[LEVELS + 1];
    u32 water;
    float reach;
};

struct alignas(8) Node {
    float z, slope;
};

struct alignas(16) Element {
    float x, z, normal_x, normal_z;
};

struct Column {
    float x, drop, tangent[2];
    u32 first_row[LEVELS];

    __device__ int layer(u32 row) const {
        return (first_row[0] <= row) + (first_row[1] <= row) + (first_row[2] <= row);
    }
};

enum Window : u32 { RECTANGULAR, TUKEY, HANN };

struct Aperture {
    float sine_limit, angle;
    Window window;
    u32 follows;
};

struct WaveEdges {
    u32 edge[2], neighbour[2];
};

// One pixel of one table row. A table is [tile][row][pixel].
struct alignas(8) Entry {
    int delay;   // baseband samples, fixed point
    u32 phasor;  // weighted, as two halves; all bits 0 where there is no weight
};

// The least and greatest delay with weight in one tile of one table row; low > high if there is none.
struct alignas(8) Span {
    int low, high;
};

struct Shape {
    u32 columns, rows;

    __device__ u32 tiles_down() const { return (rows + TILE - 1) / TILE; }
};

// A thread's pixel. A warp covers 8 columns by 4 rows, so that its samples are within 32 banks of each other.
struct Pixel {
    u32 column, row;  // held to the view's edge
    bool inside;

    __device__ Pixel(Shape shape, u32 tile, u32 thread) {
        column = tile / shape.tiles_down() * TILE + (thread >> 2) % TILE;
        row = tile % shape.tiles_down() * TILE + (thread >> 6) * 4 + thread % 4;
        inside = column < shape.columns && row < shape.rows;
        column = min(column, shape.columns - 1);
        row = min(row, shape.rows - 1);
    }
};

// A frame's baseband is scaled by 2 to this power, which brings its peak sample to between 128 and 256. That leaves
// half precision room for a reciprocal pair, the filter's gain and 16 transmits, and 126 dB below.
__device__ inline int scale_exponent(u32 peak_bits) { return min(134 - int(peak_bits >> 23), 126); }
