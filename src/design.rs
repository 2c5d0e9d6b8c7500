//! Tasks that are joined by pipes, and run or exported together.

use kernel_knobs_core::language::{Backend, In, Number, Out, Rx, Task, Tx, U32};
use kernel_knobs_core::launch::{Arguments, Dataflow, Receiver, Sender, Signature, Single, Wiring};
use kernel_knobs_core::{Error, Report};
use kernel_knobs_host::Entry;

use crate::{Device, Kernel, Properties, RustBody, body};

/// Tasks that are joined by pipes. They run side by side, and export as one module.
///
/// ```
/// use kernel_knobs::prelude::*;
///
/// fn square<B: Backend>(t: Task<B>, n: U32<B>, input: Rx<B, u32>, output: Tx<B, u32>) {
///     t.for_(..n, props![InitiationInterval<1>], |_| {
///         let x = input.read();
///         output.write(x * x);
///     });
/// }
///
/// let mut squares = [0; 3];
/// let mut design = Design::new();
/// let input = design.from_host("input", 4, &[1, 2, 3])?;
/// let output = design.to_host("output", 4, &mut squares)?;
/// design.add(&Kernel::new(body!(square), ()), (3, input, output))?;
/// design.run(&Device::host())?;
/// assert_eq!(squares, [1, 4, 9]);
/// # Ok::<(), kernel_knobs::Error>(())
/// ```
#[derive(Default)]
pub struct Design<'a> {
    wiring: Wiring<'a>,
    code: Vec<Entry>,
}

impl<'a> Design<'a> {
    /// A design without tasks or pipes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pipe that holds `depth` items. Pass each end to one task.
    pub fn pipe<T: Number>(
        &mut self,
        name: &str,
        depth: usize,
    ) -> Result<(Sender<T>, Receiver<T>), Error> {
        self.wiring.pipe(name, depth)
    }

    /// Adds `N` pipes, named `name_0` and so on, for tasks that take arrays of ends.
    #[expect(clippy::type_complexity, reason = "it is the pair of `pipe`, as arrays")]
    pub fn pipes<T: Number, const N: usize>(
        &mut self,
        name: &str,
        depth: usize,
    ) -> Result<([Sender<T>; N], [Receiver<T>; N]), Error> {
        let pipes = (0..N).map(|index| self.pipe(&format!("{name}_{index}"), depth));
        let (senders, receivers): (Vec<_>, Vec<_>) = pipes.collect::<Result<_, _>>()?;
        match (senders.try_into(), receivers.try_into()) {
            (Ok(senders), Ok(receivers)) => Ok((senders, receivers)),
            _ => unreachable!("there are N of each"),
        }
    }

    /// Adds a pipe that the host writes all of `items` to, as there is room.
    pub fn from_host<T: Number>(
        &mut self,
        name: &str,
        depth: usize,
        items: &'a [T],
    ) -> Result<Receiver<T>, Error> {
        let (sender, receiver) = self.pipe(name, depth)?;
        // Adding the stage refuses a buffer whose length does not fit.
        let arguments = (items.len() as u32, items, sender);
        self.add_stage(&Kernel::new(body!(host_writer::<_, T>), ()), arguments, true)?;
        Ok(receiver)
    }

    /// Adds a pipe that the host reads until it has filled `items`.
    pub fn to_host<T: Number>(
        &mut self,
        name: &str,
        depth: usize,
        items: &'a mut [T],
    ) -> Result<Sender<T>, Error> {
        let (sender, receiver) = self.pipe(name, depth)?;
        let arguments = (items.len() as u32, receiver, items);
        self.add_stage(&Kernel::new(body!(host_reader::<_, T>), ()), arguments, true)?;
        Ok(sender)
    }

    /// Adds a task with its arguments. The same kernel may be added several times.
    pub fn add<Body: RustBody, P: Properties>(
        &mut self,
        task: &Kernel<Body, P>,
        arguments: impl Arguments<'a, Body::Signature>,
    ) -> Result<(), Error>
    where
        <Body::Signature as Signature>::Kind: Single,
    {
        self.add_stage(task, arguments, false)
    }

    fn add_stage<Body: RustBody, P: Properties>(
        &mut self,
        task: &Kernel<Body, P>,
        arguments: impl Arguments<'a, Body::Signature>,
        on_host: bool,
    ) -> Result<(), Error> {
        self.wiring.add(task.body().prepare::<P>()?, arguments.erase(), on_host)?;
        self.code.push(task.body().entry());
        Ok(())
    }

    /// The tasks and pipes, for a backend to translate.
    pub fn dataflow(&self) -> &Dataflow<'a> {
        self.wiring.dataflow()
    }

    /// Runs all tasks side by side until each has ended.
    ///
    /// On the host, depths are exact, every run is the same, a deadlock is an error, and a fault in
    /// one task ends the others. A device cannot tell a deadlock, so run a design on the host first.
    pub fn run(self, device: &Device) -> Result<Report, Error> {
        device.run_dataflow(self.wiring.into_dataflow(), &self.code)
    }
}

fn host_writer<B: Backend, T: Number>(t: Task<B>, n: U32<B>, items: In<B, T>, pipe: Tx<B, T>) {
    t.for_(..n, (), |index| pipe.write(items.at(index)));
}

fn host_reader<B: Backend, T: Number>(t: Task<B>, n: U32<B>, pipe: Rx<B, T>, items: Out<B, T>) {
    t.for_(..n, (), |index| items.set(index, pipe.read()));
}
