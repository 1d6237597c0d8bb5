//! The events that write one buffer.

use std::collections::{BTreeSet, HashMap};

use super::clock::Clock;
use super::workspace::{Workspace, number, whole};
use crate::error::{G, Index, Result, fail};

#[derive(Clone, Copy)]
pub struct Write {
    pub event: usize,
    pub receive: usize,
    pub transmit: Option<usize>,
}

/// A write, with those that add to its rows.
pub struct Sum {
    pub parts: Vec<Write>,
    /// The first and the last row of its place that it still holds, from 1, and how many rows the place has.
    pub kept: [f64; 3],
}

/// Those with any of the `picked` receives, and the number of their buffer from 1.
pub fn sums(workspace: &Workspace, buffer: Option<usize>, picked: &[usize], clock: &Clock) -> Result<(Vec<Sum>, f64)> {
    let (receives, transmits) = (workspace.records("Receive"), workspace.records("TX").len());
    let mut writes = Vec::new();
    for (event, record) in workspace.records("Event").iter().enumerate() {
        let named = [whole(number(record, "rcv", 0.0)?, receives.len()), whole(number(record, "tx", 0.0)?, transmits)];
        let [Some(receive), Some(transmit)] = named else {
            fail!(Value, "An Event names a Receive or a TX that is not there. Save the whole workspace of one run.");
        };
        writes.extend(receive.checked_sub(1).map(|receive| Write {
            event,
            receive,
            transmit: transmit.checked_sub(1),
        }));
    }
    let (picked, recorded) = (BTreeSet::from_iter(picked), BTreeSet::from_iter(writes.iter().map(|own| &own.receive)));
    if let Some(&&unused) = picked.difference(&recorded).next() {
        fail!(Value, "'`receives`' has {}, which no Event records. Give indices into Receive.", Index(unused));
    }
    let is_wanted = |write: &Write| picked.is_empty() || picked.contains(&write.receive);
    let of = |write: &Write, name, default| number(&receives[write.receive], name, default);
    let mut in_use =
        writes.iter().filter(|own| is_wanted(own)).map(|own| of(own, "bufnum", 1.0)).collect::<Result<Vec<_>>>()?;
    in_use.sort_by(f64::total_cmp);
    in_use.dedup();
    let buffer = buffer.map_or(in_use.first().copied().unwrap_or(1.0), |index| index as f64 + 1.0);
    if !in_use.contains(&buffer) {
        let shown =
            |&number: &f64| whole(number - 1.0, 1 << 30).map_or(G(number).to_string(), |own| Index(own).to_string());
        let listed = Vec::from_iter(in_use.iter().map(shown)).join(" ");
        let listed = if in_use.len() == 1 { listed } else { format!("[{listed}]") };
        fail!(
            Value,
            "No Event records into buffer {}; the buffers in use are {listed}. Check '`buffer`' and '`receives`'.",
            shown(&buffer)
        );
    }
    writes.retain(|own| of(own, "bufnum", 1.0).is_ok_and(|number| number == buffer));

    // Sorted by place and then by time, an accumulation follows the write that it adds to.
    let are_counted = writes.iter().all(|own| of(own, "acqNum", f64::NAN).is_ok_and(|number| !number.is_nan()));
    let rank = if are_counted { "acqNum" } else { "startSample" };
    let placed = |&write: &Write| Ok(([of(&write, "framenum", 1.0)?, of(&write, rank, f64::NAN)?], write));
    let mut placed = writes.iter().map(placed).collect::<Result<Vec<_>>>()?;
    placed.sort_by(|(one, _), (other, _)| one[0].total_cmp(&other[0]).then(one[1].total_cmp(&other[1])));
    let mut groups = Vec::<([f64; 2], Vec<Write>)>::new();
    for (place, write) in placed {
        match groups.last_mut() {
            Some((own, parts)) if *own == place && of(&write, "mode", 0.0)? != 0.0 => parts.push(write),
            _ => groups.push((place, vec![write])),
        }
    }
    for (_, parts) in groups.iter().filter(|(_, parts)| parts.iter().any(is_wanted)) {
        if of(&parts[0], "mode", 0.0)? != 0.0 {
            fail!(
                Value,
                "Receive({}).mode is 1, but no Receive of mode 0 writes its rows first, as accumulated (harmonic) \
                 receives need. Set the first one's mode to 0, and record again.",
                parts[0].receive + 1
            );
        }
    }
    // A sequence may write the same rows in the same way more than once, and the last stays.
    let way = |parts: &[Write]| (parts[0].receive, parts[0].transmit);
    let last = HashMap::<_, _>::from_iter(groups.iter().map(|(_, parts)| (way(parts), parts[0].event)));
    groups.retain(|(_, parts)| last[&way(parts)] == parts[0].event);

    // A script with several focal zones records the deepest first, and then writes shorter receives over its start.
    let (mut sums, mut earlier) = (Vec::<Sum>::new(), None);
    for (place, parts) in groups {
        let rows = of(&parts[0], "endSample", f64::NAN)? - of(&parts[0], "startSample", f64::NAN)? + 1.0;
        let place = Some((place, clock.jumps_before(parts[0].event)));
        let mut kept = [1.0, rows, rows];
        if let Some(under) = sums.last_mut().filter(|under| earlier == place && rows < under.kept[1]) {
            (under.kept[0], kept[2]) = (rows + 1.0, under.kept[2]);
        }
        sums.push(Sum { parts, kept });
        earlier = place;
    }
    sums.retain(|sum| sum.parts.iter().any(is_wanted));
    Ok((sums, buffer))
}
