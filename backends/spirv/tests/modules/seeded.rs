//! The invariants, on random tunings and on modules that are cut short or damaged.

use fastrand::Rng;
use kernel_knobs_spirv::{Module, Target};

use crate::invariants::check;
use crate::support::*;

#[test]
fn a_list_is_read_back_and_a_second_pass_changes_nothing() {
    for name in FIXTURES {
        let bytes = fixture_bytes(name);
        let tuned = (0..40).filter(|&seed| check(&bytes, &mut Rng::with_seed(seed))).count();
        assert!(tuned >= 5, "only {tuned} tunings of {name} were accepted");
    }
}

#[test]
fn every_truncation_is_an_error_or_a_module_without_kernels() {
    for name in ["scale_tuned", "ports_tuned", "unstructured", "memory"] {
        let (bytes, kernel) = (fixture_bytes(name), &fixture(name).kernel_names().unwrap()[0]);
        for end in (0..bytes.len()).filter(|end| end % 4 == 0 || *end < 64) {
            let Ok(cut) = Module::from_bytes(&bytes[..end]) else { continue };
            let tuning = kernel_knobs_spirv::KernelTuning::new(kernel, set![pipelined]);
            assert!(tune(&cut, tuning).is_err(), "{name} at {end}");
            let has_kernels = !cut.kernel_names().unwrap().is_empty();
            assert_eq!(cut.inspect().is_err(), has_kernels, "{name} at {end}");
            assert_eq!(cut.retarget(&Target::Portable).is_err(), has_kernels, "{name} at {end}");
        }
    }
}

#[test]
fn a_damaged_module_is_an_error_or_keeps_the_invariants() {
    let mut rng = Rng::with_seed(1);
    for name in FIXTURES {
        let whole = fixture(name);
        let is_tuned = |_: &u32| {
            let mut words = whole.words().to_vec();
            let [at, other] = [(); 2].map(|()| rng.usize(..words.len()));
            words[at] = [words[other], words[at] ^ 1 << rng.u32(..32), u32::MAX][rng.usize(..3)];
            check(bytemuck::cast_slice(&words), &mut rng)
        };
        assert!((0..60).filter(is_tuned).count() > 0, "{name}");
    }
}
