//! Picks a device by its name or its kind.

use kernel_knobs_core::{Error, Printable};

use crate::{Device, Kind, devices};

impl Device {
    /// The device that `wanted` stands for: one of the kinds `cpu`, `gpu` and `accelerator`, or any
    /// part of the name of a device or of its platform, in either case.
    ///
    /// Of several, it is one whose whole name that is, then one that takes SPIR-V, then the first.
    pub fn select(wanted: &str) -> Result<Self, Error> {
        let (all, part) = (devices()?, wanted.trim().to_lowercase());
        let kind = [Kind::Cpu, Kind::Gpu, Kind::Accelerator]
            .into_iter()
            .find(|kind| kind.to_string() == part);
        let names = |device: &Self| [device.name(), device.platform()].map(str::to_lowercase);
        let matching = all.iter().filter(|device| match kind {
            Some(kind) => device.kind() == kind,
            None => names(device).iter().any(|name| name.contains(&part)),
        });
        let best = matching
            .min_by_key(|device| (!names(device).contains(&part), !device.profile().takes_spirv()));
        best.cloned().ok_or_else(|| Error::Device(not_found(wanted, &all)))
    }
}

fn not_found(wanted: &str, all: &[Device]) -> String {
    if all.is_empty() {
        let cause = match cl3::load_library() {
            Ok(_) => "the OpenCL loader found no driver with a device".into(),
            Err(error) => {
                format!("the OpenCL loader is missing ({})", Printable(&error.to_string()))
            }
        };
        return format!(
            "there is no OpenCL device: {cause}. Install a driver that takes SPIR-V, such as PoCL \
             or Intel's CPU runtime, or use the device `host`"
        );
    }
    let line = |device: &Device| {
        let [name, platform] = [device.name(), device.platform()].map(Printable);
        format!("\n  {name} ({}, {platform})", device.kind())
    };
    let list: String = all.iter().map(line).collect();
    format!("no OpenCL device matches `{}`; there are:{list}", Printable(wanted))
}
