//! Checks the size and the arguments of a launch against its kernel, for every backend.

use const_format::{StrWriter, writec};
use kernel_knobs_properties::{Validated, key};

use super::{Argument, Prepared};
use crate::Error;
use crate::program::{Parameter, Passing, Space};

/// The number of work-items of a launch: `n`, `[width, height]` or `[width, height, depth]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a launch",
    note = "write `n`, `[width, height]` or `[width, height, depth]`, of `usize`"
)]
pub trait Size {
    /// How many dimensions it has.
    const DIMENSIONS: u32;

    /// The size in all three, x first.
    fn padded(self) -> [usize; 3];
}

impl Size for usize {
    const DIMENSIONS: u32 = 1;

    fn padded(self) -> [usize; 3] {
        [self, 1, 1]
    }
}

impl<const D: usize> Size for [usize; D] {
    const DIMENSIONS: u32 = {
        assert!(1 <= D && D <= 3, "a launch has one to three dimensions");
        D as u32
    };

    fn padded(self) -> [usize; 3] {
        std::array::from_fn(|dimension| self.get(dimension).copied().unwrap_or(1))
    }
}

type Message = StrWriter<[u8; 256]>;

macro_rules! message {
    ($($format:tt)*) => {{
        let mut text = Message::new([0; 256]);
        let _ = writec!(text, $($format)*);
        Some(text)
    }};
}

/// What is wrong, if `list` requires another work-group size than the kernel's type gives.
pub(super) const fn group_size_problem(space: Space, list: Validated<'_>) -> Option<Message> {
    match (space, list.numbers::<key::reqd_work_group_size>()) {
        (Space::Group(own), Some(required @ [x, y, z]))
            if x != own[0] || y != own[1] || z != own[2] =>
        {
            message!(
                "reqd_work_group_size is {:?}, but the kernel is written for work-groups of {:?}",
                required,
                own
            )
        }
        _ => None,
    }
}

/// What is wrong with a launch in `dimensions` dimensions, if anything. The types of a launch tell
/// all that this needs, so it can fail the build.
pub const fn shape_problem(space: Space, list: Validated<'_>, dimensions: u32) -> Option<Message> {
    let group = match (space, list.numbers::<key::reqd_work_group_size>()) {
        (Space::Group(size), _) | (_, Some(size)) => size,
        _ => [1; 3],
    };
    if (dimensions < 3 && group[2] > 1) || (dimensions < 2 && group[1] > 1) {
        return message!(
            "the kernel requires work-groups of {:?}, but the launch has the shape {}",
            group,
            if dimensions == 1 { "[x, 1, 1]" } else { "[x, y, 1]" }
        );
    }
    match list.number::<key::max_global_work_dim>() {
        Some(most) if most < dimensions => {
            message!(
                "max_global_work_dim is {}, but the launch is {}-dimensional",
                most,
                dimensions
            )
        }
        _ => group_size_problem(space, list),
    }
}

/// How often a kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent<N = u32> {
    /// A task, once.
    Once,
    /// A task, for each of this many independent inputs.
    Batch(N),
    /// A `Grid` or `Group` kernel, with this many work-items in each dimension.
    Items([N; 3]),
}

/// A kernel with a size and arguments that fit it.
///
/// Each argument is of the kind that its parameter is. Buffers have at most 2^32 - 1 elements, and
/// the launch as many items, even when it is rounded up to whole work-groups.
pub struct Launch<'a> {
    kernel: &'static Prepared,
    extent: Extent,
    arguments: Vec<Argument<'a>>,
}

impl<'a> Launch<'a> {
    /// Checks a launch outside a design.
    pub fn new(
        kernel: &'static Prepared,
        extent: Extent<usize>,
        arguments: Vec<Argument<'a>>,
    ) -> Result<Self, Error> {
        Self::checked(kernel, extent, arguments, None)
    }

    pub(super) fn checked(
        kernel: &'static Prepared,
        extent: Extent<usize>,
        arguments: Vec<Argument<'a>>,
        design: Option<u64>,
    ) -> Result<Self, Error> {
        let refuse = |problem| Error::Launch { kernel: kernel.program().name().clone(), problem };
        let launch = Self { kernel, extent: narrow(kernel, extent).map_err(refuse)?, arguments };
        let parameters = kernel.program().parameters();
        if parameters.len() != launch.arguments.len() {
            return Err(refuse(format!("it takes {} arguments", parameters.len())));
        }
        for (index, (parameter, argument)) in parameters.iter().zip(&launch.arguments).enumerate() {
            (launch.check_argument(parameter, argument, design))
                .map_err(|problem| refuse(format!("argument {index} {problem}")))?;
        }
        Ok(launch)
    }

    fn check_argument(
        &self,
        parameter: &Parameter,
        argument: &Argument<'_>,
        own_design: Option<u64>,
    ) -> Result<(), String> {
        use Passing::{In, Out, PerGroup, PerItem, Rx, Shared, Tx, Value};
        match (parameter.passing, argument) {
            (Value, Argument::Value(_)) => return Ok(()),
            (Rx | Tx, Argument::Pipe { design, .. }) if Some(*design) == own_design => {
                return Ok(());
            }
            (Rx | Tx, _) => return Err("is a pipe, so add the kernel to that pipe's design".into()),
            (In, Argument::Read { .. }) => {}
            (Out | PerItem | PerGroup(_) | Shared, Argument::Write(_)) => {}
            (passing, _) => {
                return Err(format!("is not what a parameter of kind {passing:?} takes"));
            }
        }
        let bytes = argument.data().map_or(0, |data| data.byte_count() as u64);
        let length = bytes / u64::from(parameter.element.bytes());
        let product = |size: [u32; 3]| size.into_iter().map(u64::from).product::<u64>();
        let problem = match (parameter.passing, self.extent) {
            _ if length > u64::from(u32::MAX) => "the limit is 2^32 - 1".into(),
            (PerItem, Extent::Items(size)) if length != product(size) => {
                format!("a launch of {size:?} needs one for each of its {} items", product(size))
            }
            (PerGroup(each), Extent::Items(size))
                if length != product(self.group_counts()) * u64::from(each) =>
            {
                let groups = product(self.group_counts());
                format!("a launch of {size:?} needs {each} for each of its {groups} work-groups")
            }
            (_, Extent::Batch(count))
                if is_split(parameter, argument) && !length.is_multiple_of(count.into()) =>
            {
                format!("a batch of {count} cuts it into that many equal parts")
            }
            _ => return Ok(()),
        };
        Err(format!("has {length} elements, but {problem}"))
    }

    /// The kernel.
    pub fn kernel(&self) -> &'static Prepared {
        self.kernel
    }

    /// How often it runs.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The number of work-items in each dimension. The tasks of a batch lie along x.
    pub fn size(&self) -> [u32; 3] {
        match self.extent {
            Extent::Once => [1; 3],
            Extent::Batch(count) => [count, 1, 1],
            Extent::Items(size) => size,
        }
    }

    /// The number of work-groups in each dimension, with groups of one where no size is required.
    pub fn group_counts(&self) -> [u32; 3] {
        let (size, group) = (self.size(), self.kernel.group_size().unwrap_or([1; 3]));
        [0, 1, 2].map(|dimension| size[dimension].div_ceil(group[dimension]))
    }

    /// One argument for each parameter.
    pub fn arguments(&self) -> &[Argument<'a>] {
        &self.arguments
    }

    /// Whether each task of the batch has a part of the argument at `index`, and not the whole.
    pub fn splits(&self, index: usize) -> bool {
        matches!(self.extent, Extent::Batch(_))
            && is_split(&self.kernel.program().parameters()[index], &self.arguments[index])
    }

    /// Gives up the arguments, for the kernel to write to.
    pub fn into_arguments(self) -> Vec<Argument<'a>> {
        self.arguments
    }
}

fn is_split(parameter: &Parameter, argument: &Argument<'_>) -> bool {
    parameter.passing == Passing::Out || matches!(argument, Argument::Read { each: true, .. })
}

fn narrow(kernel: &Prepared, extent: Extent<usize>) -> Result<Extent, String> {
    let group = kernel.group_size().unwrap_or([1; 3]);
    let fits = |size: [usize; 3]| {
        let rounded = size.into_iter().zip(group).try_fold(1_u32, |items, (size, group)| {
            items.checked_mul(u32::try_from(size.max(1)).ok()?.checked_next_multiple_of(group)?)
        });
        match rounded {
            Some(_) => Ok(size.map(|size| size as u32)),
            None => Err(format!("a launch of {size:?} is above the limit of 2^32 - 1 work-items")),
        }
    };
    match (kernel.program().space() == Space::Task, extent) {
        (true, _) if group != [1; 3] => {
            Err(format!("a task is one work-item, but it requires work-groups of {group:?}"))
        }
        (true, Extent::Once) => Ok(Extent::Once),
        (true, Extent::Batch(count)) => Ok(Extent::Batch(fits([count, 1, 1])?[0])),
        (false, Extent::Items(size)) => Ok(Extent::Items(fits(size)?)),
        (true, _) => Err("a task takes no size".into()),
        (false, _) => Err("a kernel with work-items needs a size".into()),
    }
}
