//! Our output before `spirv-val`, and modules from clang and from glslang.

use std::process::Command;

use fastrand::Rng;
use kernel_knobs_core::Outcome;
use kernel_knobs_spirv::rspirv::spirv::Op;
use kernel_knobs_spirv::{Error, KernelTuning, Module, OnConflict, OnRefusal, Target};

use crate::invariants::{self, targets};
use crate::support::*;

/// Runs `command` beside a file `input`. Returns its file `output`, or else what it printed.
fn run(command: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input"), input).unwrap();
    let mut words = command.split_whitespace();
    let mut program = Command::new(words.next().unwrap());
    let output = program.args(words).current_dir(&folder).output().expect(command);
    match output.status.success() {
        true => Ok(std::fs::read(folder.path().join("output")).unwrap_or_default()),
        false => Err(String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into()),
    }
}

/// The first error of `spirv-val`, without the ids and names that say where it is.
fn first_error(module: &Module<'_>) -> Option<String> {
    let error = run("spirv-val input", &module.to_bytes()).err()?;
    error.split(['\n', '\'']).next().map(|line| line.replace(char::is_numeric, ""))
}

/// `spirv-val` stops at its first error. Without those about FPGA features, it shows the next.
fn mended(module: &Module<'_>) -> Module<'static> {
    let module = rewritten(module, |all| {
        all.insert(0, vec![Op::Capability as u32, 5892]);
        for merge in all.iter_mut().filter(|it| it[0] == Op::LoopMerge as u32) {
            merge.splice(3.., [0]);
        }
    });
    with_extension(&module, "SPV_INTEL_usm_storage_classes")
}

/// The Khronos grammar has too few operands for loop counts and loop fusion, so those are left out.
fn random_tuning(module: &Module<'_>, seed: u64) -> KernelTuning {
    let mut rng = Rng::with_seed(seed);
    let kernel = rng.choice(module.inspect().unwrap().kernels).unwrap();
    let mut tuning = invariants::tuning(&kernel, &mut rng);
    for list in tuning.loops.values_mut().chain([&mut tuning.properties]) {
        let is_misread =
            |name: &str| name.starts_with("loop_count") || name.starts_with("loop_fuse");
        *list = list.iter().filter(|it| !is_misread(it.name())).copied().collect();
    }
    tuning
}

fn assert_stays_valid(module: &Module<'_>, validator: &str) {
    let mut changed = 0;
    for seed in 0..24 {
        let tuning = [random_tuning(module, seed)];
        let tuned = match module.apply_all(&tuning, &Target::Fpga, OnConflict::Override) {
            Err(Error::Unmet { .. } | Error::Invalid { .. } | Error::SharedLoop { .. }) => continue,
            result => result.unwrap().0,
        };
        changed += usize::from(tuned != *module);
        for module in [&tuned, &tuned.retarget(&Target::Portable).unwrap().0] {
            if let Err(error) = run(validator, &module.to_bytes()) {
                panic!("{error}\n{tuning:?}");
            }
        }
        invariants::check(&module.to_bytes(), &mut Rng::with_seed(seed));
    }
    assert!(changed >= 4, "only {changed} tunings changed the module");
}

#[test]
#[ignore = "needs spirv-val; run scripts/conformance"]
fn retargeting_brings_no_new_error() {
    for name in FIXTURES {
        let before = [fixture(name), mended(&fixture(name))].map(|it| first_error(&it));
        for target in targets() {
            match fixture(name).retarget_with(&target, OnRefusal::DropKernels) {
                Ok((fitted, _)) => {
                    let after = first_error(&fitted);
                    assert!(
                        after.is_none() || before.contains(&after),
                        "{name} for {target}: {after:?}"
                    );
                }
                Err(error) => assert_eq!(name, "pipes", "{error}"),
            }
        }
    }
}

#[test]
#[ignore = "needs spirv-val; run scripts/conformance"]
fn valid_modules_of_dpcpp_stay_valid_under_any_tuning() {
    for name in ["scale_plain", "grid_plain", "ports_plain", "unstructured", "shared_helper"] {
        assert_stays_valid(&fixture(name), "spirv-val input");
    }
}

#[test]
#[ignore = "needs clang, llvm-spirv and spirv-val; run scripts/conformance"]
fn modules_from_opencl_c_are_tuned() {
    for level in ["-O0", "-O2"] {
        let clang = format!("clang-19 -x cl -target spir64 {level} -c -emit-llvm input -o output");
        let bitcode = run(&clang, include_bytes!("kernel.cl")).unwrap();
        assert!(Module::from_bytes(&bitcode).unwrap_err().to_string().contains("LLVM bitcode"));
        let bytes = run("llvm-spirv-19 input -o output", &bitcode).unwrap();
        let module = Module::from_bytes(&bytes).unwrap();
        assert_eq!(module.kernel_properties("fill").unwrap(), set![reqd_work_group_size(8, 2)]);

        let knobs = set![ip_interface_csr, scheduler_target_fmax_mhz(300)];
        let tuning = KernelTuning::new("scale", knobs.clone())
            .with_argument(1, set![stable])
            .with_loop(1, set![initiation_interval(2)]);
        let (tuned, _) = tune(&module, tuning).unwrap();
        let kernel = tuned.inspect().unwrap().kernel("scale").unwrap().clone();
        assert_eq!(kernel.knobs.properties, knobs);
        assert_eq!(kernel.arguments[1].knobs.properties, set![stable]);
        assert_eq!(kernel.loops[1].knobs.properties, set![initiation_interval(2)]);
        let ir = run("llvm-spirv-19 -r input -o output", &tuned.to_bytes()).unwrap();
        let ir = String::from_utf8(run("llvm-dis-19 input -o output", &ir).unwrap()).unwrap();
        for metadata in ["!scheduler_target_fmax_mhz", "!{!\"csr\"}", "llvm.loop.ii.count\", i32 2"]
        {
            assert!(ir.contains(metadata), "{level}: no {metadata} in\n{ir}");
        }
        assert_stays_valid(&module, "spirv-val input");
    }
}

#[test]
#[ignore = "needs glslangValidator and spirv-val; run scripts/conformance"]
fn a_vulkan_shader_never_gets_an_fpga_knob() {
    for vulkan in ["vulkan1.0", "vulkan1.3"] {
        let glslang = format!("glslangValidator -V -S comp --target-env {vulkan} input -o output");
        let bytes = run(&glslang, include_bytes!("shader.comp")).unwrap();
        let module = Module::from_bytes(&bytes).unwrap();
        assert_eq!(module.kernel_properties("main").unwrap(), set![reqd_work_group_size(64)]);

        let tuning =
            KernelTuning::new("main", set![ip_interface_csr, scheduler_target_fmax_mhz(9)])
                .with_loop(0, set![initiation_interval(2), nounroll]);
        let (tuned, report) = tune(&module, tuning).unwrap();
        let ignored = report.with_outcome(Outcome::Ignored);
        assert!(ignored.map(|it| &it.reason).eq(["a Vulkan shader cannot hold it"; 3].iter()));
        let changes = Vec::from_iter(added(&module, &tuned));
        assert!(
            matches!(&changes[..], [merge] if merge[0] == Op::LoopMerge as u32 && merge[3] == 2)
        );
        assert_stays_valid(&module, &format!("spirv-val --target-env {vulkan} input"));
    }
}
