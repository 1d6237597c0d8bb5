// Travel times: each element's arrival at a surface, and the tables that the summation reads.

#include "rays.cuh"

struct ArriveParams {
    Surface above, surface;
    const Element* elements;
    const float2* lateness;  // [element][node], or null
    Optics optics;
    float slowness, reach;
    u32 level, water;
};

// Grid: (nodes, padded elements).
extern "C" __global__ void __launch_bounds__(128) arrive(ArriveParams p) {
    const u32 node = blockIdx.x * 128 + threadIdx.x, element = min(blockIdx.y, p.optics.elements - 1);
    if (node >= p.optics.nodes) return;
    const Element source = p.elements[element];
    const Node at = p.surface.nodes[node];
    const float x = node_x(p.optics, node);
    Ray ray;
    if (p.level == 0) {
        ray = direct(source, p.slowness, x, at.z);
    } else {
        // The whole block searches the same nodes, so that it reads each key once.
        const float left = node_x(p.optics, blockIdx.x * 128), right = node_x(p.optics, blockIdx.x * 128 + 127);
        u32 best[1];
        search_nodes(p.optics, p.above, element, p.slowness, x, at.z, fminf(source.x, left) - p.reach,
                     fmaxf(source.x, right) + p.reach, best);
        ray = refine(p.optics, p.above, element, p.slowness, p.level == p.water, x, at.z, best[0]);
    }
    const u64 index = u64(element) * p.optics.nodes + node;
    const float2 late = p.lateness ? p.lateness[index] : float2{0.0f, 0.0f};
    const Arrival arrival = {ray.time + late.x, p.slowness * (ray.along_x + ray.along_z * at.slope) + late.y, ray.sine,
                             0.0f};
    if (blockIdx.y == element) p.surface.arrivals[index] = arrival;
    if (node % 2 == 0)
        p.surface.keys[u64(node / 2) * padded_elements(p.optics) + blockIdx.y] =
            key(p.optics, fmaxf(arrival.time, 0.0f)) | node / 2;
}

struct TableParams {
    Surface surfaces[LEVELS];
    const Element* elements;
    const Column* columns;
    const float* row_z;
    const float* given;  // Dir, or null
    const float* wave_delays;
    const WaveEdges* wave_edges;
    float* times;  // [tile][element][pixel], kept for the delayed transmits; or null
    Entry* table;
    Span* spans;
    Optics optics;
    Strata strata;
    Aperture aperture;
    Shape shape;
    u32 table_rows;
};

// 1 up to u = 0, and 0 from u = 1.
__device__ inline float fade(float u) {
    const float cosine = __cosf(HALF_PI * fmaxf(u, 0.0f));
    return u >= 1.0f ? 0.0f : cosine * cosine;
}

__device__ inline float taper(Aperture aperture, float sine) {
    if (sine > aperture.sine_limit) return 0.0f;
    if (aperture.window == RECTANGULAR) return 1.0f;
    const float u = __fdividef(asinf(fminf(sine, 1.0f)), aperture.angle);
    return fade(aperture.window == HANN ? u : 4.0f * u - 3.0f);
}

// Writes the entries of some table rows over one tile, and gathers their spans. Every thread must take part.
class RowWriter {
    const TableParams& p;
    int (*reached)[2];  // per row: minus the least delay, and the greatest
    u64 first_row;

  public:
    __device__ RowWriter(const TableParams& params, int (*shared)[2], u32 row)
        : p(params), reached(shared), first_row(u64(blockIdx.x) * params.table_rows + row) {
        if (threadIdx.x < 2 * BATCH) reached[threadIdx.x / 2][threadIdx.x % 2] = -GREATEST_INT;
        __syncthreads();
    }

    __device__ void write(int k, float time, float weight) {
        const int delay = __float2int_rn(
            fminf(fmaxf((time - p.optics.half_start) * p.optics.delay_scale, -DELAY_LIMIT), DELAY_LIMIT));
        const float angle = 4.0f * HALF_PI * (time - rintf(time));
        const bool heard = weight != 0.0f;
        p.table[(first_row + k) * TILE_PIXELS + threadIdx.x] = {
            delay, heard ? pack_halves(weight * __cosf(angle), weight * __sinf(angle)) : 0};
        raise_to(&reached[k][0], heard ? -delay : -GREATEST_INT);
        raise_to(&reached[k][1], heard ? delay : -GREATEST_INT);
    }

    __device__ void finish(u32 count) {
        __syncthreads();
        if (threadIdx.x < count) p.spans[first_row + threadIdx.x] = {-reached[threadIdx.x][0], reached[threadIdx.x][1]};
    }
};

// The elements' rows. Grid: (tile, batch of elements).
extern "C" __global__ void __launch_bounds__(TILE_PIXELS, 4) tabulate_elements(TableParams p) {
    __shared__ u32 best_keys[BATCH][TILE_PIXELS];
    __shared__ int reached[BATCH][2];
    const u32 first = blockIdx.y * BATCH, count = min(u32(BATCH), p.optics.elements - first);
    RowWriter writer(p, reached, first);

    const Pixel pixel(p.shape, blockIdx.x, threadIdx.x);
    const Column column = p.columns[pixel.column];
    const float x = column.x, z = p.row_z[pixel.row] + column.drop;
    const int layer = column.layer(pixel.row);
    // Selecting, and not indexing, keeps the parameters out of local memory.
    const Surface surface = layer == 3 ? p.surfaces[2] : layer == 2 ? p.surfaces[1] : p.surfaces[0];
    const float slowness = layer == 3   ? p.strata.slowness[3]
                           : layer == 2 ? p.strata.slowness[2]
                           : layer == 1 ? p.strata.slowness[1]
                                        : p.strata.slowness[0];
    if (layer > 0) {
        // The whole warp searches the same nodes, so that it reads each key once.
        float left = p.columns[pixel.column / 8 * 8].x, right = p.columns[min(pixel.column | 7, p.shape.columns - 1)].x;
        for (u32 k = 0; k < count; ++k) {
            left = fminf(left, p.elements[first + k].x);
            right = fmaxf(right, p.elements[first + k].x);
        }
        u32 best[BATCH];
        search_nodes(p.optics, surface, first, slowness, x, z, left - p.strata.reach, right + p.strata.reach, best);
#pragma unroll
        for (int k = 0; k < BATCH; ++k) best_keys[k][threadIdx.x] = best[k];
    }
#pragma unroll 1
    for (u32 k = 0; k < count; ++k) {
        const u32 element = first + k;
        const Ray ray = layer == 0 ? direct(p.elements[element], slowness, x, z)
                                   : refine(p.optics, surface, element, slowness, u32(layer) == p.strata.water, x, z,
                                            best_keys[k][threadIdx.x]);
        const float sine =
            p.aperture.follows ? ray.along_x * column.tangent[0] + ray.along_z * column.tangent[1] : ray.sine;
        const float weight = p.given
                                 ? p.given[(u64(element) * p.shape.rows + pixel.row) * p.shape.columns + pixel.column]
                                 : taper(p.aperture, fabsf(sine));
        if (p.times) p.times[(u64(blockIdx.x) * p.optics.elements + element) * TILE_PIXELS + threadIdx.x] = ray.time;
        writer.write(k, ray.time, pixel.inside ? weight : 0.0f);
    }
    writer.finish(count);
}

// The delayed transmits' rows: the first arrival over the elements. Grid: (tile, transmit).
extern "C" __global__ void __launch_bounds__(TILE_PIXELS) tabulate_waves(TableParams p) {
    __shared__ int reached[BATCH][2];
    RowWriter writer(p, reached, p.optics.elements + blockIdx.y);
    const float* delays = p.wave_delays + u64(blockIdx.y) * p.optics.elements;
    const float* times = p.times + u64(blockIdx.x) * p.optics.elements * TILE_PIXELS + threadIdx.x;
    auto arrival = [&](u32 element) { return delays[element] + times[element * TILE_PIXELS]; };
    float first = arrival(0);
#pragma unroll 8
    for (u32 element = 1; element < p.optics.elements; ++element) first = fminf(first, arrival(element));

    float weight = 1.0f;
    for (int side = 0; side < 2; ++side) {
        const u32 edge = p.wave_edges[blockIdx.y].edge[side], neighbour = p.wave_edges[blockIdx.y].neighbour[side];
        const float pitch =
            hypotf(p.elements[edge].x - p.elements[neighbour].x, p.elements[edge].z - p.elements[neighbour].z);
        if (pitch > 0.0f && arrival(edge) == first) {
            // Outside the beam: see `wave` in src/cpu/table.rs.
            const float lead = (arrival(neighbour) - first) / pitch;
            weight = fade((lead - pitch / fmaxf(2.0f * times[edge * TILE_PIXELS], pitch)) / WAVE_FADE);
        }
    }
    writer.write(0, first, Pixel(p.shape, blockIdx.x, threadIdx.x).inside ? weight : 0.0f);
    writer.finish(1);
}
