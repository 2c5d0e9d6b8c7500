//! Many launches, from many threads. The layers report any object that outlives its device.

use kernel_knobs::prelude::*;

use crate::{add, open};

validated_tests! {
    fn threads_share_a_device(device) {
        let (kernel, shared) = (Kernel::new(body!(add), ()), device.buffer(&[10; 3000]).unwrap());
        std::thread::scope(|scope| {
            for amount in 0..8 {
                let (device, kernel, shared) = (&device, &kernel, &shared);
                scope.spawn(move || {
                    let (mut resident, mut slice) = (device.buffer(&[0; 3000]).unwrap(), [0; 3000]);
                    for _ in 0..50 {
                        device.launch(kernel, 3000, (amount, shared, &mut resident)).unwrap();
                        device.launch(kernel, 3000, (amount, shared, &mut slice)).unwrap();
                        device.launch(kernel, 1, (amount, &[], &mut [0])).unwrap_err();
                    }
                    assert!(slice == [50 * (10 + amount); 3000]);
                    assert!(resident.to_vec().unwrap() == slice);
                });
            }
        });
    }

    fn threads_open_devices_of_their_own(_device) {
        std::thread::scope(|scope| {
            for amount in 0..4 {
                scope.spawn(move || {
                    let mut y = [1];
                    open().launch(&Kernel::new(body!(add), ()), 1, (amount, &[2], &mut y)).unwrap();
                    assert_eq!(y, [3 + amount]);
                });
            }
        });
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn a_hundred_thousand_launches_leak_nothing() {
    fn resident_kibibytes() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    }
    crate::layers::alone(&[], || {
        let (device, kernel) = (open(), Kernel::new(body!(add), ()));
        let mut y = device.buffer(&[0]).unwrap();
        // The slice makes each launch allocate, and every other one ends in a fault.
        let mut usage_after = |launches: usize| {
            for _ in 0..launches / 2 {
                device.launch(&kernel, 1, (1, &[], &mut y)).unwrap_err();
                y.write(&[1]).unwrap();
                device.launch(&kernel, 1, (1, &[2], &mut y)).unwrap();
            }
            (resident_kibibytes(), std::fs::read_dir("/proc/self/fd").unwrap().count())
        };
        let ((memory, files), (memory_after, files_after)) =
            (usage_after(2000), usage_after(100_000));
        // The smallest allocation takes 32 bytes, so one for each launch would be 3 MiB.
        assert!(memory_after < memory + 1024, "{memory} KiB grew to {memory_after} KiB");
        assert_eq!((files_after, y.to_vec().unwrap()), (files, vec![4]));
    });
}
