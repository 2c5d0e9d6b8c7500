//! Where kernels run.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use kernel_knobs_core::language::Number;
use kernel_knobs_core::launch::{
    Argument, Parallel, Prepared, Signature, Single, Size, shape_problem,
};
use kernel_knobs_core::launch::{Arguments, Buffer, Dataflow, Driver, Extent, Kind, Launch};
use kernel_knobs_core::{Error, Printable, Report};
use kernel_knobs_host::{Emulator, Entry};

use crate::{Kernel, Properties, RustBody};

/// Where kernels run: the host, the host with checks, or a device with a driver.
///
/// Each launch returns when the kernel has ended, with a [`Report`] on its properties. It parses
/// from `host`, `checked`, `opencl:NAME` or `vulkan`, and clones share the device.
#[derive(Clone, Default)]
pub struct Device {
    engine: Engine,
    strict: bool,
}

#[derive(Clone, Default)]
enum Engine {
    #[default]
    Host,
    Checked,
    Driver(Arc<dyn Driver>),
}

type KindOf<Body> = <<Body as RustBody>::Signature as Signature>::Kind;

impl Device {
    /// Native emulation, on all cores.
    pub fn host() -> Self {
        Self::default()
    }

    /// Emulation that tests promises, finds races, and reports trip counts and pipe fills.
    pub fn checked() -> Self {
        Self { engine: Engine::Checked, strict: false }
    }

    /// The device of a driver: one of ours, or one of your own.
    pub fn new(driver: impl Driver) -> Self {
        Self { engine: Engine::Driver(Arc::new(driver)), strict: false }
    }

    /// The same device, refusing any kernel that has a property which it would ignore.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// `host`, `checked`, or the name that the driver gives.
    pub fn name(&self) -> &str {
        match &self.engine {
            Engine::Host => "host",
            Engine::Checked => "checked",
            Engine::Driver(driver) => driver.name(),
        }
    }

    /// The driver, unless this is the host.
    pub fn driver(&self) -> Option<&dyn Driver> {
        if let Engine::Driver(driver) = &self.engine { Some(&**driver) } else { None }
    }

    /// A copy of `elements` that stays on this device between launches.
    pub fn buffer<T: Number>(&self, elements: &[T]) -> Result<Buffer<T>, Error> {
        Buffer::new(self.driver(), elements)
    }

    /// Runs a [`Task`](crate::language::Task). `arguments` is a tuple.
    pub fn run<'a, Body: RustBody, P: Properties>(
        &self,
        task: &Kernel<Body, P>,
        arguments: impl Arguments<'a, Body::Signature>,
    ) -> Result<Report, Error>
    where
        KindOf<Body>: Single,
    {
        self.submit(task, Extent::Once, arguments)
    }

    /// Runs a [`Task`](crate::language::Task) `count` times side by side, on independent inputs.
    ///
    /// Each [`Out`](crate::language::Out) is cut into `count` equal parts, and so is each input that
    /// is passed as [`each(&inputs)`](crate::each). All tasks see the other arguments whole.
    pub fn batch<'a, Body: RustBody, P: Properties>(
        &self,
        task: &Kernel<Body, P>,
        count: usize,
        arguments: impl Arguments<'a, Body::Signature>,
    ) -> Result<Report, Error>
    where
        KindOf<Body>: Single,
    {
        self.submit(task, Extent::Batch(count), arguments)
    }

    /// Runs a [`Grid`](crate::language::Grid) or [`Group`](crate::language::Group) kernel with `size`
    /// work-items: `n`, `[width, height]` or `[width, height, depth]`.
    pub fn launch<'a, Body: RustBody, P: Properties, S: Size>(
        &self,
        kernel: &Kernel<Body, P>,
        size: S,
        arguments: impl Arguments<'a, Body::Signature>,
    ) -> Result<Report, Error>
    where
        KindOf<Body>: Parallel,
    {
        const {
            let (space, list) = (KindOf::<Body>::SPACE, Kernel::<Body, P>::PROPERTIES);
            if let Some(problem) = shape_problem(space, list, S::DIMENSIONS) {
                panic!("{}", problem.r().as_str());
            }
        }
        self.submit(kernel, Extent::Items(size.padded()), arguments)
    }

    fn submit<'a, Body: RustBody, P: Properties>(
        &self,
        kernel: &Kernel<Body, P>,
        extent: Extent<usize>,
        arguments: impl Arguments<'a, Body::Signature>,
    ) -> Result<Report, Error> {
        let body = kernel.body();
        self.submit_erased(body.prepare::<P>()?, body.entry(), extent, arguments.erase())
    }

    fn submit_erased(
        &self,
        kernel: &'static Prepared,
        code: Entry,
        extent: Extent<usize>,
        arguments: Vec<Argument<'_>>,
    ) -> Result<Report, Error> {
        let launch = Launch::new(kernel, extent, arguments)?;
        match self.driver() {
            Some(driver) => driver.launch(launch, self.strict),
            None => self.emulator().launch(launch, &code),
        }
    }

    pub(crate) fn run_dataflow(
        &self,
        dataflow: Dataflow<'_>,
        code: &[Entry],
    ) -> Result<Report, Error> {
        match self.driver() {
            Some(driver) => {
                dataflow.check_joined()?;
                driver.run_dataflow(dataflow, self.strict)
            }
            None => self.emulator().run_dataflow(dataflow, code),
        }
    }

    fn emulator(&self) -> Emulator {
        Emulator { checked: matches!(self.engine, Engine::Checked), strict: self.strict }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':').unwrap_or((text, "")) {
            ("host", "") => Ok(Self::host()),
            ("checked", "") => Ok(Self::checked()),
            #[cfg(feature = "opencl")]
            ("opencl", name) => crate::opencl::Device::select(name).map(Self::new),
            #[cfg(feature = "vulkan")]
            ("vulkan", name) => {
                crate::vulkan::Gpu::new(&crate::vulkan::PhysicalDevice::find(name)?).map(Self::new)
            }
            (backend, _) if ["opencl", "vulkan"].contains(&backend) => Err(Error::Device(format!(
                "this program was built without the feature `{backend}`"
            ))),
            _ => Err(Error::Device(format!(
                "there is no device `{}`; write host, checked, opencl:NAME or vulkan",
                Printable(text)
            ))),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Device").field(&self.name()).finish()
    }
}
