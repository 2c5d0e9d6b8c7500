//! An inspection as tables.

use std::fmt::{self, Display, Formatter};

use kernel_knobs_core::Printable;
use rspirv::spirv::StorageClass;

use super::{ArgumentType, Inspection, KernelInfo, Knobs, Need, PartInfo};

/// A longer name is not padded to, so that one mangled name does not push every row aside.
const WIDEST_COLUMN: usize = 40;

impl Display for Inspection {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "needs SPIR-V {}", self.version)?;
        let needs = [
            ("capability", &self.capabilities),
            ("extension", &self.extensions),
            ("instruction set", &self.instruction_sets),
        ];
        let rows = needs.iter().flat_map(|(kind, needs)| needs.iter().map(|need| need.row(kind)));
        table(formatter, rows.collect())?;
        self.kernels.iter().try_for_each(|kernel| write!(formatter, "\n{kernel}"))?;
        if !self.elsewhere.is_empty() {
            writeln!(formatter, "\noutside the kernels")?;
            table(formatter, self.elsewhere.iter().map(|part| part.row("part".into())).collect())?;
        }
        Ok(())
    }
}

impl Display for KernelInfo {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "kernel {}", Printable(&self.name))?;
        self.knobs.lines().try_for_each(|line| writeln!(formatter, "  {line}"))?;
        let arguments = self.arguments.iter().enumerate().map(|(number, argument)| {
            let name = argument.name.as_deref().map(|name| format!("{}: ", Printable(name)));
            let name = format!("{}{}", name.unwrap_or_default(), argument.type_);
            [format!("argument {number}"), name, argument.knobs.to_string()]
        });
        let numbered =
            [("loop", &self.loops), ("memory", &self.memories), ("access", &self.accesses)];
        let numbered = numbered.into_iter().flat_map(|(kind, parts)| {
            parts.iter().enumerate().map(move |(number, part)| part.row(format!("{kind} {number}")))
        });
        let functions = self.functions.iter().map(|function| function.row("function".into()));
        table(formatter, arguments.chain(numbered).chain(functions).collect())
    }
}

impl Display for Knobs {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.lines().collect::<Vec<_>>().join(", "))
    }
}

impl Display for ArgumentType {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Pointer { storage_class } => match StorageClass::from_u32(storage_class) {
                Some(StorageClass::CrossWorkgroup) => formatter.write_str("global pointer"),
                Some(StorageClass::Workgroup) => formatter.write_str("local pointer"),
                Some(StorageClass::UniformConstant) => formatter.write_str("constant pointer"),
                _ => write!(formatter, "pointer of class {storage_class}"),
            },
            Self::Integer { bits } => write!(formatter, "int{bits}"),
            Self::Float { bits } => write!(formatter, "float{bits}"),
            Self::Pipe => formatter.write_str("pipe"),
            Self::Other => formatter.write_str("other"),
        }
    }
}

impl Knobs {
    fn lines(&self) -> impl Iterator<Item = String> {
        let properties = self.properties.iter().map(|it| Printable(&it.to_string()).to_string());
        let annotations = self.annotations.iter().map(|text| format!("\"{}\"", Printable(text)));
        properties.chain(self.other_hints.iter().cloned()).chain(annotations)
    }
}

impl Need {
    fn row(&self, kind: &str) -> [String; 3] {
        let remark = match (self.removable, self.declared) {
            (true, true) => "retargeting can remove it",
            (true, false) => "used but not declared; retargeting can remove it",
            (false, true) => "",
            (false, false) => "used but not declared",
        };
        [kind.into(), Printable(&self.name).to_string(), remark.into()]
    }
}

impl PartInfo {
    fn row(&self, label: String) -> [String; 3] {
        [label, Printable(&self.name).to_string(), self.knobs.to_string()]
    }
}

fn table(formatter: &mut Formatter<'_>, rows: Vec<[String; 3]>) -> fmt::Result {
    let [first, second] = [0, 1].map(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
    });
    rows.iter().try_for_each(|[kind, name, rest]| {
        writeln!(formatter, "{}", format!("  {kind:first$}  {name:second$}  {rest}").trim_end())
    })
}
