//! Times tuning and retargeting from bytes to bytes: beside rspirv, and as modules grow.
//!
//! `cargo bench -p kernel-knobs-spirv --bench modules`, with `-- peer` or `-- growth` for one half.

mod grow;
mod heap;

use std::hint::black_box;
use std::time::{Duration, Instant};

use kernel_knobs_properties::catalogue::{InitiationInterval, SchedulerTargetFmaxMhz};
use kernel_knobs_properties::{PropertySet, Valid, Validated, key, props};
use kernel_knobs_spirv::rspirv::binary::Assemble;
use kernel_knobs_spirv::rspirv::dr::{self, Instruction, Operand};
use kernel_knobs_spirv::rspirv::spirv::{Decoration, ExecutionMode, Op};
use kernel_knobs_spirv::{KernelTuning, Module, OnConflict, Target};

const KNOBS: Validated<'static> =
    <props![SchedulerTargetFmaxMhz<300>, InitiationInterval<4>] as Valid>::LIST;

/// The best of at least three runs.
fn best(mut work: impl FnMut()) -> Duration {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || start.elapsed() < Duration::from_millis(400) {
        let run = Instant::now();
        work();
        times.push(run.elapsed());
    }
    times.into_iter().min().unwrap()
}

fn apply(bytes: &[u8], kernel: &str) {
    let (tuned, _) =
        Module::from_bytes(bytes).unwrap().apply(kernel, KNOBS, &Target::Fpga).unwrap();
    black_box(tuned.to_bytes());
}

fn retarget(bytes: &[u8]) {
    black_box(Module::from_bytes(bytes).unwrap().retarget(&Target::Portable).unwrap().0.to_bytes());
}

fn rspirv_apply(bytes: &[u8], kernel: &str) {
    let mut module = dr::load_bytes(bytes).unwrap();
    let entry =
        module.entry_points.iter().find(|it| it.operands[2].unwrap_literal_string() == kernel);
    let function = entry.unwrap().operands[1].clone();
    let knob = |op, name: Operand, value| {
        Instruction::new(op, None, None, vec![function.clone(), name, Operand::LiteralBit32(value)])
    };
    module.execution_modes.push(knob(
        Op::ExecutionMode,
        ExecutionMode::SchedulerTargetFmaxMhzINTEL.into(),
        300,
    ));
    module.annotations.push(knob(Op::Decorate, Decoration::InitiationIntervalALTERA.into(), 4));
    black_box(module.assemble());
}

fn first_kernel(bytes: &[u8]) -> String {
    Module::from_bytes(bytes).unwrap().kernel_names().unwrap().remove(0)
}

fn beside_rspirv() {
    println!(
        "{:14} {:>7} {:>8}  {:9} {:>10} {:>10} {:>6}",
        "module", "MB", "kernels", "work", "ours", "rspirv", "ratio"
    );
    for (fixture, copies) in
        [("grid_tuned", 32), ("shared_helper", 50), ("ports_tuned", 120), ("scale_tuned", 600)]
    {
        let bytes = grow::grown(fixture, copies);
        let (kernel, megabytes) = (first_kernel(&bytes), bytes.len() as f64 / 1e6);
        let kernels = Module::from_bytes(&bytes).unwrap().kernel_names().unwrap().len();
        let round_trip = || _ = black_box(dr::load_bytes(&bytes).unwrap().assemble());
        for (work, ours, peer) in [
            ("apply", best(|| apply(&bytes, &kernel)), best(|| rspirv_apply(&bytes, &kernel))),
            ("retarget", best(|| retarget(&bytes)), best(round_trip)),
        ] {
            let ratio = peer.div_duration_f64(ours);
            println!(
                "{fixture:14} {megabytes:7.2} {kernels:8}  {work:9} {ours:10.1?} {peer:10.1?} {ratio:6.0}"
            );
        }
    }
}

fn as_modules_grow() {
    println!(
        "{:14} {:>7} {:>8}  {:12} {:>10} {:>9} {:>14}",
        "module", "MB", "kernels", "work", "time", "per MB", "memory / size"
    );
    for (fixture, copies) in
        [("scale_tuned", 1000), ("scale_tuned", 10_000), ("grid_tuned", 300), ("grid_tuned", 3000)]
    {
        let bytes = grow::grown(fixture, copies);
        let (module, megabytes) =
            (|| Module::from_bytes(&bytes).unwrap(), bytes.len() as f64 / 1e6);
        let names = module().kernel_names().unwrap();
        let tuning = |name: &String| {
            let tuning = KernelTuning::new(name, KNOBS)
                .with_argument(0, PropertySet::new().with::<key::conduit>(&[]));
            let loops = (fixture == "scale_tuned")
                .then(|| (0, PropertySet::new().with::<key::nofusion>(&[])));
            KernelTuning { loops: loops.into_iter().collect(), ..tuning }
        };
        let tunings: Vec<_> = names.iter().map(tuning).collect();
        let works: [(&str, &dyn Fn()); 4] = [
            ("apply to one", &|| apply(&bytes, &names[0])),
            ("apply to all", &|| {
                _ = module().apply_all(&tunings, &Target::Fpga, OnConflict::Refuse).unwrap()
            }),
            ("retarget", &|| retarget(&bytes)),
            ("inspect", &|| _ = module().inspect().unwrap()),
        ];
        for (name, work) in works {
            // The input and the report count as memory too.
            let (time, memory) =
                (best(work), 1.0 + heap::peak_of(work) as f64 / bytes.len() as f64);
            let (rate, kernels) = (time.div_f64(megabytes), names.len());
            println!(
                "{fixture:14} {megabytes:7.1} {kernels:8}  {name:12} {time:10.1?} {rate:9.0?} {memory:14.2}"
            );
        }
    }
}

fn main() {
    let asked = |half: &str| std::env::args().any(|argument| argument == half);
    if !asked("growth") {
        beside_rspirv();
    }
    if !asked("peer") {
        as_modules_grow();
    }
}
