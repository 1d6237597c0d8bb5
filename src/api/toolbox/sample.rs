//! The sample that is laid out as a Verasonics workspace.

use crate::api::arguments::Arguments;
use crate::api::output::{Name, Output, Reply, Shape};
use crate::api::sessions::Sessions;
use crate::error::{Result, fail};
use crate::model::Data;
use crate::numerics::series::spaced;

const FIRINGS: usize = 32;
const FRAMES: usize = 2;

/// Structs whose members have the scanner's own names.
fn structs<const N: usize>(
    names: [&str; N],
    count: usize,
    members: impl Fn(usize) -> [Output; N] + Send + Sync + 'static,
) -> Output {
    Output::Records(
        names.map(|name| Name::Own(name.into())).into(),
        count,
        std::sync::Arc::new(move |k| members(k).into()),
    )
}

fn one<const N: usize>(members: [(&str, Output); N]) -> Output {
    Output::Record(members.map(|(name, member)| (Name::Own(name.into()), member)).into())
}

/// Some transmits of a `sample` in which each element fires in turn. `RcvData` is the one buffer.
pub fn workspace(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let sample = arguments.get("sample").value;
    let (of, number) =
        (|name| sample.member(name).scalar().unwrap_or(f64::NAN), |value: usize| Output::number(value as f64));
    let [x_m, z_m] = ["element_x", "element_z"].map(|name| sample.member(name).numbers());
    let elements = x_m.count();
    let Some(rf) = sample.member("rf").numeric().filter(|rf| rf.dims[1..] == [elements; 2] && z_m.count() == elements)
    else {
        fail!(Size, "`sample` has no full matrix. Install TUI again.");
    };
    let (samples, firing) =
        (rf.dims[0], Vec::from_iter(spaced(0.0, elements as f64 - 1.0, FIRINGS).map(|k| k.round() as usize)));
    let mut buffer = Data::like(rf.real, false, samples * FIRINGS * elements * FRAMES)?;
    for trace in
        (0..FRAMES * elements).flat_map(|column| firing.iter().map(move |own| own * elements + column % elements))
    {
        buffer.extend((rf.real, None), trace * samples..(trace + 1) * samples);
    }
    let places_mm = Vec::from_iter(x_m.iter().zip(z_m.iter()).map(|(x_m, z_m)| [1e3 * x_m, 0.0, 1e3 * z_m]));
    let trans = one([
        ("name", Output::text("P4-1")),
        ("frequency", Output::number(of("fc") / 1e6)),
        ("units", Output::text("mm")),
        ("Connector", Output::column((1..=elements).map(|channel| channel as f64))),
        ("ElementPos", Output::points(&places_mm, true)),
        ("lensCorrection", Output::number(1e3 * of("lens_thickness") * of("c_skin") / of("c_lens"))),
    ]);
    let transmit = move |k: usize| {
        [Output::row((0..elements).map(|own| f64::from(own == firing[k]))), Output::row(vec![0.0; elements])]
    };
    let fields =
        ["bufnum", "framenum", "acqNum", "startDepth", "startSample", "endSample", "sampleMode", "decimSampleRate"];
    let megahertz = of("fs") / 1e6;
    let receive = move |k: usize| {
        let (frame, transmit) = (k / FIRINGS, k % FIRINGS);
        let [buffer, frame, rank, depth, start, end] =
            [1, frame + 1, transmit + 1, 1, transmit * samples + 1, (transmit + 1) * samples].map(number);
        [buffer, frame, rank, depth, start, end, Output::text("NS200BW"), Output::number(megahertz)]
    };
    let workspace = one([
        ("Trans", trans),
        ("Resource", one([("Parameters", one([("speedOfSound", Output::number(of("c_skin")))]))])),
        ("TW", one([("peak", Output::number(2.0 - of("t0") * of("fc")))])),
        ("TX", structs(["Apod", "Delay"], FIRINGS, transmit)),
        ("Receive", structs(fields, FIRINGS * FRAMES, receive)),
        ("Event", structs(["tx", "rcv"], FIRINGS * FRAMES, move |k| [k % FIRINGS + 1, k + 1].map(number))),
        ("RcvData", Output::Array(Shape::Plain(vec![samples * FIRINGS, elements, FRAMES]), buffer)),
    ]);
    Ok(workspace.into())
}
