//! Times the smallest call there is, to set beside Python's in `python/tests/time_call.py`.

use std::time::Instant;

use tui::model::{Grid, Numbers, Placement, Probe, Processor, Result, Sampling};
use tui::{Plan, Scan, Session};

fn main() -> Result<()> {
    let probe = Probe { x_m: vec![-1.5e-4, 1.5e-4], z_m: vec![0.0; 2] };
    let sampling =
        Sampling { samples: 16, rate_hz: 1e7, center_hz: 2.5e6, start_s: 0.0, bandwidth: 1.0, demodulation_hz: 2.5e6 };
    let plan = Plan::new(probe, sampling, Scan::Grid(Grid { x_m: vec![0.0], z_m: vec![8e-4] }), 1540.0);
    let plan = plan.placement(Placement { processor: Processor::Cpu, device: None });
    let (mut session, mut times) = (Session::new(plan), Vec::new());
    for _ in 0..20_000 {
        let started = Instant::now();
        session.image(Numbers::Single(&[1.0; 64]))?;
        times.push(started.elapsed());
    }
    times.sort();
    println!("Rust: {:.1} us", 1e6 * times[times.len() / 2].as_secs_f64());
    Ok(())
}
