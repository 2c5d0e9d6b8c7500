//! Times kernel-knobs beside its peers, checks every result, and writes `compare.json`.
//!
//! `compare DIRECTORY [ROW...]`, where `scripts/compare` has built the peers in `DIRECTORY/compare`.

mod compiling;
mod emulating;
#[path = "../../host/kernels.rs"]
mod kernels;
mod modules;
mod peers;

use std::path::PathBuf;
use std::time::Instant;

use peers::Peers;
use serde_json::{Map, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The seconds that each side took.
struct Times {
    ours: f64,
    peer: f64,
}

/// A name, the least ratio that we aim for, and how to measure it once.
type Row = (&'static str, Option<f64>, fn(&Peers) -> Result<Times>);

const ROWS: [Row; 13] = [
    ("error", Some(20.0), compiling::error),
    ("edit", Some(5.0), compiling::edit),
    ("clean_build", Some(0.5), compiling::clean_build),
    ("saxpy", Some(1.0), emulating::saxpy),
    ("sobel", Some(3.0), emulating::sobel),
    ("reduce", Some(2.0), emulating::reduce),
    ("fir", Some(5.0), emulating::fir),
    ("fir_direct", Some(1.5), emulating::fir_direct),
    ("launch", Some(10.0), emulating::launch),
    ("pipes", Some(10.0), emulating::pipes),
    ("pipes_emulator", None, emulating::pipes_on_the_emulator),
    ("apply", Some(200.0), modules::apply),
    ("retarget", Some(50.0), modules::retarget),
];

/// The two sides take turns this often, so that a busy moment does not count against one.
const ROUNDS: usize = 3;

/// As in `peers/workloads.cpp`.
const REPEATS: usize = 7;

fn timed<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = std::hint::black_box(run());
    (start.elapsed().as_secs_f64(), result)
}

/// The least time of [`REPEATS`] runs, after one that is not timed.
fn fastest<T, E>(
    mut run: impl FnMut() -> std::result::Result<T, E>,
) -> std::result::Result<f64, E> {
    run()?;
    (0..REPEATS).try_fold(f64::MAX, |best, _| {
        let (seconds, result) = timed(&mut run);
        result.map(|_| best.min(seconds))
    })
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let target = PathBuf::from(arguments.next().ok_or("run this through scripts/compare")?);
    let (wanted, peers) = (Vec::from_iter(arguments), Peers::new(target.join("compare"))?);
    if let Some(unknown) = wanted.iter().find(|name| ROWS.iter().all(|row| row.0 != *name)) {
        return Err(format!("there is no row {unknown}").into());
    }

    let mut results = Map::new();
    println!(
        "{:<15} {:>12} {:>12} {:>10} {:>6}",
        "row", "ours, ms", "peer, ms", "peer/ours", "goal"
    );
    for (name, goal, measure) in ROWS {
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted == name) {
            continue;
        }
        let (mut ours, mut peer) = (f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            let times = measure(&peers).map_err(|error| format!("{name}: {error}"))?;
            (ours, peer) = (ours.min(times.ours), peer.min(times.peer));
        }
        let ratio = peer / ours;
        let verdict = if goal.is_some_and(|goal| ratio < goal) { "  missed" } else { "" };
        let goal = goal.map_or(String::new(), |goal| goal.to_string());
        println!(
            "{name:<15} {:>12.5} {:>12.5} {ratio:>10.2} {goal:>6}{verdict}",
            ours * 1e3,
            peer * 1e3
        );
        results.insert(name.into(), json!({ "ours": ours, "peer": peer }));
    }
    Ok(std::fs::write(target.join("compare.json"), serde_json::to_string_pretty(&results)?)?)
}
