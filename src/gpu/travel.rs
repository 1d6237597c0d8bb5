//! Holds the surfaces and the tables, and launches `kernels/travel.cu`.

use super::Device;
use super::buffers::{Address, Buffer};
use super::module::Kernel;
use super::stream::Launch;
use super::sum::READ_AHEAD;
use crate::backend::{Aperture, Column, Element, LEVELS, Node, Optics, Strata, TILE_PIXELS, View, ViewId, WaveEdges};
use crate::model::Result;

/// Elements that a block of `tabulate_elements` takes.
const BATCH: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct SurfaceParams {
    nodes: Address,
    arrivals: Address,
    keys: Address,
}

#[repr(C)]
struct ArriveParams {
    above: SurfaceParams,
    surface: SurfaceParams,
    elements: Address,
    lateness: Address,
    optics: Optics,
    slowness: f32,
    reach: f32,
    level: u32,
    water: u32,
}

#[repr(C)]
struct TableParams {
    surfaces: [SurfaceParams; LEVELS],
    elements: Address,
    columns: Address,
    row_z: Address,
    given: Address,
    wave_delays: Address,
    wave_edges: Address,
    times: Address,
    table: Address,
    spans: Address,
    optics: Optics,
    strata: Strata,
    aperture: Aperture,
    shape: [u32; 2],
    table_rows: u32,
}

/// A view's columns and rows, as the kernels take them.
pub fn shape(view: &View) -> [u32; 2] {
    [view.columns as u32, view.row_z.len() as u32]
}

struct Surface {
    nodes: Buffer<Node>,
    arrivals: Buffer<[f32; 4]>,
    keys: Buffer<u32>,
}

/// One view's travel times.
pub struct Table {
    /// `[tile][row][pixel]`.
    pub entries: Buffer<[u32; 2]>,
    /// `[tile][row]`.
    pub spans: Buffer<[i32; 2]>,
    pub columns: Buffer<Column>,
    row_z: Buffer<f32>,
}

pub struct Travel {
    arrive: Kernel,
    tabulate_elements: Kernel,
    tabulate_waves: Kernel,
    elements: Buffer<Element>,
    lens_lateness: Buffer<[f32; 2]>,
    given: Buffer<f32>,
    wave_delays: Buffer<f32>,
    wave_edges: Buffer<WaveEdges>,
    /// The elements' exact times, from which the delayed transmits' are made.
    times: Buffer<f32>,
    surfaces: Vec<Surface>,
    pub tables: Vec<Table>,
}

impl Travel {
    pub fn new(device: &Device) -> Result<Self> {
        let (scene, allocator) = (&device.scene, &device.allocator);
        let (elements, nodes) = (scene.elements.len(), scene.optics.nodes as usize);
        let surface = |_| {
            Ok(Surface {
                nodes: allocator.buffer("a surface", nodes)?,
                arrivals: allocator.buffer("arrivals at a surface", elements * nodes)?,
                keys: allocator
                    .buffer("arrivals at a surface", elements.next_multiple_of(BATCH) * nodes.div_ceil(2))?,
            })
        };
        let entries = |rows: usize| {
            let entries = allocator.buffer("travel times", (rows + READ_AHEAD) * TILE_PIXELS)?;
            device.stream.zero(&entries).map(|()| entries)
        };
        let table = |view: &View| {
            Ok(Table {
                entries: entries(view.tiles() * scene.table_rows())?,
                spans: allocator.buffer("travel times", view.tiles() * scene.table_rows())?,
                columns: allocator.buffer("MediumX", view.columns)?,
                row_z: device.upload("MediumZ", &view.row_z)?,
            })
        };
        let wave_tiles =
            if scene.wave_edges.is_empty() { 0 } else { scene.views.iter().map(View::tiles).max().unwrap_or(0) };
        Ok(Self {
            tables: scene.views.iter().map(table).collect::<Result<_>>()?,
            surfaces: (0..scene.levels).map(surface).collect::<Result<_>>()?,
            times: allocator.buffer("travel times", wave_tiles * elements * TILE_PIXELS)?,
            arrive: device.module.kernel("arrive")?,
            tabulate_elements: device.module.kernel("tabulate_elements")?,
            tabulate_waves: device.module.kernel("tabulate_waves")?,
            elements: device.upload("elements", &scene.elements)?,
            lens_lateness: device.upload("LensArrivalTime", &scene.lens_lateness)?,
            given: device.upload("Dir", scene.given_weights(ViewId::Image).unwrap_or_default())?,
            wave_delays: device.upload("TransmitDelays", &scene.wave_delays)?,
            wave_edges: device.upload("TransmitDelays", &scene.wave_edges)?,
        })
    }

    fn surface(&self, level: usize) -> SurfaceParams {
        let params = |surface: &Surface| SurfaceParams {
            nodes: surface.nodes.at(0),
            arrivals: surface.arrivals.at(0),
            keys: surface.keys.at(0),
        };
        self.surfaces.get(level).map(params).unwrap_or_default()
    }

    pub fn lay_surface(&self, device: &Device, level: usize, nodes: &[Node], strata: &Strata) -> Result<()> {
        device.stream.write(&self.surfaces[level].nodes, nodes)?;
        let params = ArriveParams {
            above: self.surface(level.saturating_sub(1)),
            surface: self.surface(level),
            elements: self.elements.at(0),
            lateness: if level == 0 { self.lens_lateness.at(0) } else { 0 },
            optics: device.scene.optics,
            slowness: strata.slowness[level],
            reach: strata.reach,
            level: level as u32,
            water: strata.water,
        };
        let blocks = [nodes.len().div_ceil(128), device.scene.elements.len().next_multiple_of(BATCH), 1];
        // SAFETY: the parameters mirror the kernel's, and `new` sized the buffers from the same optics.
        unsafe { device.stream.launch(self.arrive, Launch::new(blocks, 128), &params) }
    }

    pub fn make_table(&self, device: &Device, id: ViewId, columns: &[Column], strata: &Strata) -> Result<()> {
        let (scene, table) = (&device.scene, &self.tables[id as usize]);
        let view = &scene.views[id as usize];
        assert!(
            columns.len() == view.columns
                && columns.iter().all(|column| column.layer(view.row_z.len()) <= scene.levels)
        );
        device.stream.write(&table.columns, columns)?;
        let params = TableParams {
            surfaces: std::array::from_fn(|level| self.surface(level)),
            elements: self.elements.at(0),
            columns: table.columns.at(0),
            row_z: table.row_z.at(0),
            given: if id == ViewId::Image { self.given.at(0) } else { 0 },
            wave_delays: self.wave_delays.at(0),
            wave_edges: self.wave_edges.at(0),
            times: self.times.at(0),
            table: table.entries.at(0),
            spans: table.spans.at(0),
            optics: scene.optics,
            strata: *strata,
            aperture: view.aperture,
            shape: shape(view),
            table_rows: scene.table_rows() as u32,
        };
        for (kernel, rows) in [
            (self.tabulate_elements, scene.elements.len().div_ceil(BATCH)),
            (self.tabulate_waves, scene.wave_edges.len()),
        ] {
            if rows > 0 {
                // SAFETY: the parameters mirror the kernels', `new` sized the buffers for this view, and no column
                // names a surface that has none.
                unsafe { device.stream.launch(kernel, Launch::new([view.tiles(), rows, 1], TILE_PIXELS), &params) }?;
            }
        }
        Ok(())
    }
}
