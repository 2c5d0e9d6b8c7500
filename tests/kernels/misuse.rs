//! What the types cannot rule out is an error before the kernel first runs.

use std::sync::Mutex;

use kernel_knobs::Error;
use kernel_knobs::prelude::*;

use crate::faults::source_line;

/// Asserts that a kernel of one `Shared` is refused, with `problem`, at a line that holds `text`.
macro_rules! assert_misuse {
    (|$group:ident, $out:ident| $body:block, $problem:literal, $text:literal) => {{
        fn kernel<B: Backend>($group: Group<B, 4>, $out: Shared<B, u32>) {
            $group.items(|it| $out.set(it, 1));
            $body
        }
        let mut out = [0; 4];
        let result = Device::host().launch(&Kernel::new(body!(kernel), ()), 4, (&mut out,));
        let Err(Error::Misuse { problem, location, .. }) = result else { panic!("{result:?}") };
        assert!(problem.contains($problem), "{problem}");
        assert!(source_line(location).contains($text), "{location}");
        assert_eq!(out, [0; 4], "the kernel must not have started");
    }};
}

#[test]
fn every_item_reaches_every_barrier() {
    assert_misuse!(
        |g, out| {
            g.items(|_| {
                g.first(1, |_| {});
            });
        },
        "a work-item cannot run",
        "g.first"
    );
    assert_misuse!(
        |g, out| {
            g.items(|_| {
                g.local::<[u32; 4]>(());
            });
        },
        "`local` array",
        "g.local"
    );
    assert_misuse!(
        |g, out| {
            out.at(0);
        },
        "outside `items`",
        "out.at(0)"
    );
}

#[test]
fn items_share_no_variable() {
    assert_misuse!(
        |g, out| {
            let total = g.var(0_u32);
            g.items(|it| {
                total.set(it.x());
            });
        },
        "use a `local` array",
        "total.set"
    );
}

#[test]
fn a_value_stays_in_its_branch() {
    assert_misuse!(
        |g, out| {
            let smuggled = Mutex::new(None);
            g.items(|it| *smuggled.lock().unwrap() = Some(it.x() + 1));
            g.items(|it| {
                out.set(it, smuggled.lock().unwrap().unwrap());
            });
        },
        "outside the branch, loop or kernel",
        "out.set"
    );
}

#[test]
fn sizes_and_indices_have_limits() {
    assert_misuse!(
        |g, out| {
            g.for_(-1..4, (), |_| {});
        },
        "negative",
        "g.for_"
    );
    assert_misuse!(
        |g, out| {
            g.array::<[u32; 0]>(());
        },
        "from 1 to",
        "g.array"
    );
    assert_misuse!(
        |g, out| {
            g.local::<[[u64; 4096]; 4096]>(());
        },
        "more than 64 MiB",
        "g.local"
    );
}

#[test]
fn argument_properties_fit_their_argument() {
    assert_misuse!(
        |g, out| {
            g.argument(g.size()[0], props![Conduit]);
        },
        "own arguments",
        "g.argument"
    );
    assert_misuse!(
        |g, out| {
            g.argument(out, props![BufferLocation<0>, ReadWriteMode<READ>]);
        },
        "read_write_mode is read",
        ""
    );
}

#[test]
fn lists_that_meet_are_validated_together() {
    fn twice<B: Backend>(t: Task<B>, n: U32<B>) {
        t.argument(n, props![Conduit]);
        t.argument(n, props![RegisterMap]);
    }
    fn unpipelined<B: Backend>(t: Task<B>, y: Out<B, u32>) {
        t.for_((0..4).ivdep(&y, props![Ivdep]), props![DisableLoopPipelining], |_| {});
    }
    fn wide<B: Backend>(_: Group<B, 6>) {}
    let host = Device::host();
    let errors = [
        host.run(&Kernel::new(body!(twice), ()), (1,)),
        host.run(&Kernel::new(body!(unpipelined), ()), (&mut [0],)),
        host.launch(&Kernel::new(body!(wide), props![NumSimdWorkItems<4>]), 6, ()),
    ];
    assert_eq!(
        errors.map(|error| error.unwrap_err().to_string()),
        [
            "argument 0 of twice: conduit and register_map exclude each other. Remove one of them.",
            "loop 0 of unpipelined: ivdep needs a pipeline, which disable_loop_pipelining turns off. Remove one of them.",
            "kernel wide: num_simd_work_items is 4, which does not divide the reqd_work_group_size of 6 in x.",
        ]
    );
}

#[test]
fn a_neighbour_is_within_the_margin() {
    fn blur<B: Backend, const BORDER: bool>(grid: Grid<B>, x: In<B, u8>, y: PerItem<B, u8>) {
        match BORDER {
            true => grid.border([1], |it| y.set(it, x.near(it, [1]))),
            false => grid.interior([1], |it| y.set(it, x.near(it, [-2]))),
        }
    }
    for result in [body!(blur::<_, true>).prepare::<()>(), body!(blur::<_, false>).prepare::<()>()]
    {
        let Err(Error::Misuse { problem, location, .. }) = result else { panic!("{result:?}") };
        assert!(problem.contains("further than the margin"), "{problem}");
        assert!(source_line(location).contains("x.near"), "{location}");
    }
}

#[test]
fn an_exit_that_no_loop_takes() {
    assert_misuse!(
        |g, out| {
            g.items(|_| {
                g.for_(0..4, (), |i| {
                    let _ = break_if(out.at(i).eq(0));
                    break_if(i.eq(2))
                });
            });
        },
        "only as the last expression",
        "let _ = break_if"
    );
}

#[test]
fn constants_that_always_fault() {
    assert_misuse!(
        |g, out| {
            let table = g.table(&[1, 2, 3, 4], ());
            g.items(|it| {
                for k in 0..5 {
                    if_(U32::<B>::new(k).lt(4), || out.set(it, table.at(k)));
                }
                out.set(it, table.at(5));
            });
        },
        "index 5 is out of bounds for a length of 4",
        "table.at(5)"
    );
    assert_misuse!(
        |g, out| {
            g.items(|it| g.for_((0..4).step(0), (), |i| out.set(it, i)));
        },
        "a step is the constant 0",
        "step(0)"
    );
}
