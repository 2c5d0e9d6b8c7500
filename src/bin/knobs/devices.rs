//! `knobs devices`.

use std::fmt::{self, Display, Formatter};

use anyhow::{Context, Result};
use kernel_knobs::spirv::{Profile, capability_name};
use kernel_knobs::{Printable, opencl, vulkan};
use serde_json::json;

use crate::inspect::for_terminals;

const LINE_WIDTH: usize = 100;

/// List the OpenCL and Vulkan devices, and the SPIR-V that each takes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs devices
  knobs devices opencl:FPGA --json > emulator.json
  knobs retarget fir.spv --target emulator.json -o out.spv")]
pub(crate) struct Devices {
    /// Only this one: opencl:NAME, vulkan or vulkan:NAME, where NAME is any part of its name
    device: Option<String>,
    /// Print JSON. That of one DEVICE is its profile, which --target loads
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub(crate) fn run(self) -> Result<String> {
        if let Some(name) = &self.device {
            let unknown = || format!("`{}` is not opencl:NAME or vulkan[:NAME]", Printable(name));
            let device = find(name)?.with_context(unknown)?;
            let json = || for_terminals(device.profile.to_json().trim_end());
            return Ok(if self.json { json() } else { device.to_string() });
        }
        let mut all = Vec::from_iter(opencl::devices()?.into_iter().map(Listed::from));
        all.extend(vulkan::devices()?.into_iter().map(Listed::from));
        Ok(if self.json {
            for_terminals(&format!("{:#}", json!(Vec::from_iter(all.iter().map(Listed::to_json)))))
        } else if all.is_empty() {
            "There is no OpenCL or Vulkan device. Kernels run on `host` and `checked`.\n".into()
        } else {
            Vec::from_iter(all.iter().map(Listed::to_string)).join("\n")
        })
    }
}

/// The device that `name` stands for, if it has the form of a device's name.
pub(crate) fn find(name: &str) -> Result<Option<Listed>> {
    Ok(match name.split_once(':').unwrap_or((name, "")) {
        ("opencl", part) => Some(opencl::Device::select(part)?.into()),
        ("vulkan", part) => Some(vulkan::PhysicalDevice::find(part)?.into()),
        _ => None,
    })
}

pub(crate) struct Listed {
    /// What `--target` takes for it.
    name: String,
    details: Vec<(&'static str, String)>,
    pub(crate) profile: Profile,
}

impl From<opencl::Device> for Listed {
    fn from(device: opencl::Device) -> Self {
        let details = vec![
            ("kind", device.kind().to_string()),
            ("platform", device.platform().into()),
            ("driver", device.driver_version().into()),
        ];
        Self {
            name: format!("opencl:{}", device.name()),
            details,
            profile: device.profile().clone(),
        }
    }
}

impl From<vulkan::PhysicalDevice> for Listed {
    fn from(device: vulkan::PhysicalDevice) -> Self {
        let name = format!("vulkan:{}", device.name());
        Self { name, details: Vec::new(), profile: device.profile().clone() }
    }
}

impl Listed {
    fn to_json(&self) -> serde_json::Value {
        let details = self.details.iter().map(|(key, value)| (*key, json!(value)));
        details.chain([("device", json!(self.name)), ("profile", json!(self.profile))]).collect()
    }
}

impl Display for Listed {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let profile = &self.profile;
        writeln!(formatter, "{}", Printable(&self.name))?;
        self.details.iter().try_for_each(|(label, value)| row(formatter, label, [value]))?;
        row(formatter, "SPIR-V", profile.versions())?;
        if !profile.takes_spirv() {
            return Ok(());
        }
        row(formatter, "instruction sets", profile.instruction_sets())?;
        row(formatter, "extensions", profile.extensions())?;
        row(
            formatter,
            "capabilities",
            profile.capabilities().iter().map(|&it| capability_name(it)),
        )?;
        let sizes = Vec::from_iter(profile.sub_group_sizes());
        if !sizes.is_empty() {
            let runs = sizes.chunk_by(|&&size, &&next| next - size == 1).map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
            row(formatter, "sub-group sizes", runs)?;
        }
        if !profile.is_complete() {
            writeln!(
                formatter,
                "  The device cannot be asked for these lists, and may take more."
            )?;
        }
        Ok(())
    }
}

/// A label and its items, wrapped.
fn row(
    formatter: &mut Formatter<'_>,
    label: &str,
    items: impl IntoIterator<Item: Display>,
) -> fmt::Result {
    let mut items =
        Vec::from_iter(items.into_iter().map(|it| Printable(&it.to_string()).to_string()));
    if items.is_empty() {
        items.push("none".into());
    }
    let mut line = format!("  {label:<17}");
    let indent = line.len();
    for item in items {
        if line.len() > indent && line.len() + item.len() >= LINE_WIDTH {
            writeln!(formatter, "{line}")?;
            line = " ".repeat(indent);
        }
        line += &format!(" {item}");
    }
    writeln!(formatter, "{line}")
}
