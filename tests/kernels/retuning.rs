//! An exported kernel is tuned again, as a compiled module.

use kernel_knobs::prelude::*;
use kernel_knobs::spirv::{KernelTuning, OnConflict};
use kernel_knobs::{PropertySet, Site, key};

#[test]
fn reports_number_loops_as_modules_do() {
    fn nest<B: Backend>(t: Task<B>, y: Out<B, u32>) {
        t.for_(0..2, props![Unroll<2>], |i| {
            t.function("outer", (), || {
                t.function("inner", (), || t.for_(0..3, props![Unroll<3>], |k| y.set(k, i)));
                t.for_(0..4, props![Unroll<4>], |k| y.set(k, i));
            });
            let count = |k| y.set(k, i);
            if_else(
                i.eq(0),
                || t.for_(0..5, props![Unroll<5>], count),
                || t.for_(0..6, props![Unroll<6>], count),
            );
        });
        t.function("last", (), || t.for_(0..7, props![Unroll<7>], |k| y.set(k, 0)));
        t.for_(0..8, props![Unroll<8>], |k| y.set(k, 0));
    }
    let kernel = Kernel::new(body!(nest), ());
    let (module, exported) = kernel.to_spirv(&Target::Fpga).unwrap();
    let (emulated, read) = (
        Device::checked().run(&kernel, (&mut [0; 8],)).unwrap(),
        module.retarget(&Target::Fpga).unwrap().1,
    );
    let expected = Vec::from_iter((0..).map(Site::Loop).zip([2, 5, 6, 8, 4, 3, 7]));
    for report in [&exported, &emulated, &read] {
        let unrolled = report.entries().iter().filter(|entry| entry.name == "unroll");
        let mut found = Vec::from_iter(
            unrolled.map(|it| (it.place.site.clone(), it.setting.unwrap().number())),
        );
        found.sort();
        assert_eq!(found, expected);
    }
    assert!(emulated.loops.iter().map(|it| (it.place.site.clone(), it.max as u32)).eq(expected));
}

#[test]
fn a_group_is_resized_only_by_overriding() {
    fn count<B: Backend>(group: Group<B, 8>, out: PerGroup<B, u32>) {
        group.first(1, |_| out.set(0, 8));
    }
    fn fill<B: Backend>(grid: Grid<B>, out: PerItem<B, u32>) {
        grid.items(|it| out.set(it, 1));
    }
    let resize = |module: &Module<'_>, name, size, on_conflict| {
        let size = PropertySet::new().with::<key::reqd_work_group_size>(&[size, 1, 1]);
        module.apply_all(&[KernelTuning::new(name, size)], &Target::Fpga, on_conflict).map(drop)
    };
    let (groups, _) = Kernel::new(body!(count), ()).to_spirv(&Target::Fpga).unwrap();
    let error = resize(&groups, "count", 4, OnConflict::Refuse).unwrap_err().to_string();
    assert!(error.contains("override to resize it"), "{error}");
    resize(&groups, "count", 4, OnConflict::Override).unwrap();
    resize(&groups, "count", 8, OnConflict::Refuse).unwrap();

    let (grid, _) =
        Kernel::new(body!(fill), props![ReqdWorkGroupSize<8>]).to_spirv(&Target::Fpga).unwrap();
    resize(&grid, "fill", 4, OnConflict::Refuse).unwrap();
}
