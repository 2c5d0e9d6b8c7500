//! The devices of this machine, and what each says of itself.

use std::fmt::{self, Debug, Display, Formatter};
use std::sync::{Arc, Mutex};

use cl3::ext::*;
use kernel_knobs_core::Error;
use kernel_knobs_spirv::{Profile, Target};

use crate::api::{DeviceId, device_ids};
use crate::limits::Limits;
use crate::session::Session;
use crate::{lock, profile, quirks};

/// What a device is, by its own account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// The host's processor.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// An FPGA, its emulator, or another accelerator.
    Accelerator,
    /// A device that only has built-in kernels.
    Custom,
}

impl Display for Kind {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::Accelerator => "accelerator",
            Self::Custom => "custom",
        })
    }
}

/// An OpenCL device. All values for one device share its buffers and built kernels.
#[derive(Clone)]
pub struct Device(Arc<Description>);

struct Description {
    id: DeviceId,
    platform: String,
    driver_version: String,
    kind: Kind,
    profile: Arc<Profile>,
    limits: Limits,
    /// Opened on first use, so that a listing starts no device, and again when it is lost.
    session: Mutex<Option<Arc<Session>>>,
}

/// Every OpenCL device, in the order of their platforms' names. Without a driver there are none.
pub fn devices() -> Result<Vec<Device>, Error> {
    // The lock also keeps two threads from starting the drivers at once.
    static FOUND: Mutex<Option<Vec<Device>>> = Mutex::new(None);
    let mut found = lock(&FOUND);
    if let Some(devices) = &*found {
        return Ok(devices.clone());
    }
    let mut devices = device_ids()?.into_iter().map(Device::new).collect::<Result<Vec<_>, _>>()?;
    // The loader's order is that of the files in a directory.
    devices.sort_by(|first, second| first.platform().cmp(second.platform()));
    Ok(found.insert(devices).clone())
}

impl Device {
    fn new(id: DeviceId) -> Result<Self, Error> {
        let (platform, bits) = (id.platform_name()?, id.number(CL_DEVICE_TYPE)?);
        let kinds = [
            (CL_DEVICE_TYPE_CPU, Kind::Cpu),
            (CL_DEVICE_TYPE_GPU, Kind::Gpu),
            (CL_DEVICE_TYPE_ACCELERATOR, Kind::Accelerator),
        ];
        Ok(Self(Arc::new(Description {
            id,
            kind: kinds.iter().find(|(bit, _)| bits & bit != 0).map_or(Kind::Custom, |it| it.1),
            driver_version: id.text(CL_DRIVER_VERSION)?,
            profile: profile::query(id, &platform)?.into(),
            limits: Limits::query(id)?,
            platform,
            session: Mutex::new(None),
        })))
    }

    /// The name of the device.
    pub fn name(&self) -> &str {
        self.0.profile.name()
    }

    /// The name of its platform, which tells two drivers of one processor apart.
    pub fn platform(&self) -> &str {
        &self.0.platform
    }

    /// The version of its driver, in the vendor's own form.
    pub fn driver_version(&self) -> &str {
        &self.0.driver_version
    }

    /// Whether it is a CPU, a GPU or an accelerator.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The SPIR-V that it takes: its own answers, or else what the specification guarantees.
    pub fn profile(&self) -> &Profile {
        &self.0.profile
    }

    /// The target that allows exactly its [`profile`](Self::profile).
    pub fn target(&self) -> Target {
        Target::Profile(self.0.profile.clone())
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub(crate) fn session(&self) -> Result<Arc<Session>, Error> {
        let mut session = lock(&self.0.session);
        if let Some(open) = session.as_ref().filter(|open| !open.context.is_lost()) {
            return Ok(open.clone());
        }
        for other in devices()? {
            if other.kind() == Kind::Cpu && quirks::starts_before(other.platform(), self.platform())
            {
                // One that cannot start is no obstacle.
                let _ = other.session();
            }
        }
        Ok(session.insert(Session::open(self.0.id)?.into()).clone())
    }
}

impl Debug for Device {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Device").field(&self.name()).field(&self.platform()).finish()
    }
}
