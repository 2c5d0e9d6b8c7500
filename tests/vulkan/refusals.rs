//! What a device cannot do is an error that says so, after which the device still works.

use kernel_knobs::prelude::*;
use kernel_knobs::vulkan::devices;
use kernel_knobs::{Outcome, Report};

use crate::{add, message, open};

fn assert_refused(result: Result<Report, kernel_knobs::Error>, start: &str) {
    let message = message(result);
    assert!(message.starts_with(start), "{message}");
}

validated_tests! {
    fn limits_are_named(device) {
        fn wide<B: Backend>(_: Group<B, 4096>) {}
        fn deep<B: Backend>(_: Group<B, 1, 1, 1025>) {}
        fn local<B: Backend>(group: Group<B, 4>) {
            group.local::<[u32; 1 << 18]>(());
        }
        fn private<B: Backend>(group: Group<B, 128>) {
            group.array::<[u8; 1 << 25]>(());
        }
        assert_refused(
            device.launch(&Kernel::new(body!(wide), ()), 1, ()),
            "cannot launch wide: it has 4096 items in a work-group, and the limit on this device is ",
        );
        assert_refused(
            device.launch(&Kernel::new(body!(deep), ()), [1, 1, 1], ()),
            "cannot launch deep: it has 1025 items ",
        );
        assert_refused(
            device.launch(&Kernel::new(body!(local), ()), 1, ()),
            "cannot launch local: it has 1048576 bytes of local arrays",
        );
        assert_refused(
            device.launch(&Kernel::new(body!(private), ()), 1, ()),
            "cannot launch private: there is no room for the private arrays of a work-group",
        );
        // The pages are never touched, so this takes no memory.
        let huge = message(device.buffer(&vec![0_u8; 1 << 32]));
        assert!(huge.starts_with("a buffer of 4294967296 bytes is above the device's limit"), "{huge}");

        let mut y = [1];
        device.launch(&Kernel::new(body!(add), ()), 1, (2, &[3], &mut y)).unwrap();
        assert_eq!(y, [6]);
    }

    fn a_function_that_shaders_lack_is_named(device) {
        fn sine<B: Backend>(_: Task<B>, out: Out<B, f64>) {
            out.set(0, out.at(0).sin());
        }
        assert_refused(
            device.run(&Kernel::new(body!(sine), ()), (&mut [1.0],)),
            "kernel sine needs the function sin of an f64, which ",
        );
    }

    fn an_opencl_module_is_refused(_device) {
        let bytes = std::fs::read("tests/fixtures/dpcpp/scale_plain.spv").unwrap();
        let target = devices().unwrap()[0].profile().clone().into();
        let refusal = Module::from_bytes(&bytes).unwrap().retarget(&target).unwrap_err().to_string();
        assert!(refusal.contains("Kernel"), "{refusal}");
    }

    fn a_buffer_of_another_device_is_refused(device) {
        let x = open().buffer(&[1]).unwrap();
        assert_refused(
            device.launch(&Kernel::new(body!(add), ()), 1, (0, &x, &mut [0])),
            "cannot launch add: argument 1 is a buffer of another device",
        );
    }

    fn a_sub_group_size_is_the_devices_or_refused(device) {
        let sizes = devices().unwrap()[0].profile().sub_group_sizes().clone();
        macro_rules! try_sizes {
            ($($size:literal)*) => {[$({
                let kernel = Kernel::new(body!(add), props![ReqdSubGroupSize<$size>]);
                let result = device.launch(&kernel, 1, (0, &[0], &mut [0]));
                assert_eq!(result.is_ok(), sizes.contains(&$size), "{result:?}");
                result.ok().map(|report| report.find("reqd_sub_group_size").unwrap().outcome)
            }),*]};
        }
        assert!(try_sizes!(4 8 16 32 64).into_iter().flatten().eq([Outcome::Enforced]));
    }
}
