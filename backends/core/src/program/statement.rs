//! The statements of a program.

use super::{Atomic, Attached, Binary, Id, MemoryId, Unary};
use crate::Location;

/// Statements that run in order.
pub type Block = Vec<Statement>;

/// One step of a kernel, as each work-item runs it.
#[derive(Debug)]
pub enum Statement {
    /// Computes a value.
    Define(Id, Expression),
    /// Starts the life of a variable, array or table.
    Declare(MemoryId),
    /// Stores a value.
    Store(Access, Id),
    /// Faults unless the check holds. Memory safety does not rest on these.
    Check(Check, Location),
    /// Runs the first block if the condition is true, else the second.
    If(Id, Block, Block),
    /// A loop.
    Loop(Box<Loop>),
    /// A block that is emitted as a function.
    Call(Box<Call>),
    /// Waits for the whole work-group, and makes its writes visible to it.
    Barrier,
}

/// How a value is computed.
#[derive(Debug)]
pub enum Expression {
    /// The scalar that is passed for this parameter.
    Argument(u32),
    /// Where the work-item is. These stand at the start of the body.
    Builtin(Builtin),
    /// An operation on one value.
    Unary(Unary, Id),
    /// An operation on two values.
    Binary(Binary, Id, Id),
    /// The second value if the first is true, else the third.
    Select(Id, Id, Id),
    /// A load.
    Load(Access),
    /// An atomic update with an operand, which gives the old element.
    Update(Atomic, Access, Id),
    /// Stores the second value if the element is the first, and gives the old element.
    CompareExchange(Access, Id, Id),
    /// Moves an item between a pipe and a variable, and gives whether it did.
    Transfer {
        /// The parameter that is the pipe's end, which tells the direction.
        parameter: u32,
        /// The variable.
        item: MemoryId,
        /// Whether it waits until it can.
        blocking: bool,
    },
}

/// Where a work-item is. The number is a dimension, and all but the last are `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// Its position in the launch.
    GlobalId(u32),
    /// Its position in its work-group.
    LocalId(u32),
    /// The position of its work-group.
    GroupId(u32),
    /// The size of the launch, before it is rounded up to whole work-groups.
    Extent(u32),
    /// Whether its position is within that size.
    IsInside,
}

/// One element of a memory. The index may be out of bounds.
#[derive(Debug)]
pub struct Access {
    /// The memory.
    pub memory: MemoryId,
    /// A `u32`, unless the memory is a variable.
    pub index: Option<Id>,
    /// The window that it goes through, if any.
    pub window: Option<Window>,
    /// The properties of the load or store.
    pub properties: Attached,
    /// The source line.
    pub location: Location,
}

/// The parts of an index: it is `start + offset`. If it is out of bounds, a [`Check`] has failed.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The index of the window's first element in the memory.
    pub start: Id,
    /// The number of its elements.
    pub length: Id,
    /// The index within it.
    pub offset: Id,
}

/// What a [`Statement::Check`] checks.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    /// An integer divisor is not 0.
    Divisor(Id),
    /// `start + count <= length`, without overflow.
    Bounds {
        /// The first index.
        start: Id,
        /// The number of elements.
        count: Id,
        /// What they must fit in.
        length: Length,
    },
}

/// A number of elements.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// This value.
    Value(Id),
    /// That of a whole memory.
    Of(MemoryId),
}

/// `loop { test; if !condition { break } body; if exit { break } step }`.
#[derive(Debug)]
pub struct Loop {
    /// Computes `condition`. The values that it defines reach `body` and `step`.
    pub test: Block,
    /// Whether to run the body.
    pub condition: Id,
    /// The body.
    pub body: Block,
    /// Whether to leave the loop after the body.
    pub exit: Option<Id>,
    /// Advances the counter. It is empty in a `while_`.
    pub step: Block,
    /// The loop's own properties.
    pub properties: Attached,
    /// The memories that have an `ivdep` of their own, each with that setting.
    pub independent: Vec<(MemoryId, kernel_knobs_properties::Setting)>,
    /// The number of the loop.
    pub number: u32,
    /// The source line.
    pub location: Location,
}

/// A block that is emitted as a function. Its results are stored to variables.
#[derive(Debug)]
pub struct Call {
    /// The name of the function, which other calls may share.
    pub name: std::sync::Arc<str>,
    /// The function's properties.
    pub properties: Attached,
    /// The body, which may use any value and memory from around it.
    pub body: Block,
}

impl Statement {
    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        match self {
            Self::If(_, then, otherwise) => [Some(then), Some(otherwise), None],
            Self::Loop(inner) => [Some(&inner.test), Some(&inner.body), Some(&inner.step)],
            Self::Call(call) => [Some(&call.body), None, None],
            _ => [None; 3],
        }
        .into_iter()
        .flatten()
    }

    /// Calls `visit` on this statement and all inside it, in order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.blocks().flatten().for_each(|statement| statement.walk(visit));
    }

    /// The load, store or update that this statement is.
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Store(access, _)
            | Self::Define(
                _,
                Expression::Load(access)
                | Expression::Update(_, access, _)
                | Expression::CompareExchange(access, ..),
            ) => Some(access),
            _ => None,
        }
    }

    /// The values that this statement uses itself, apart from those that its blocks use.
    pub fn operands(&self) -> impl Iterator<Item = Id> {
        use Expression::{Binary, CompareExchange, Select, Unary, Update};
        let operands = match *self {
            Self::Define(_, Unary(_, a) | Update(_, _, a))
            | Self::Store(_, a)
            | Self::If(a, ..)
            | Self::Check(Check::Divisor(a), _) => [Some(a), None, None],
            Self::Define(_, Binary(_, a, b) | CompareExchange(_, a, b))
            | Self::Check(Check::Bounds { start: a, count: b, length: Length::Of(_) }, _) => {
                [Some(a), Some(b), None]
            }
            Self::Define(_, Select(a, b, c))
            | Self::Check(Check::Bounds { start: a, count: b, length: Length::Value(c) }, _) => {
                [Some(a), Some(b), Some(c)]
            }
            Self::Loop(ref inner) => [Some(inner.condition), inner.exit, None],
            _ => [None; 3],
        };
        operands.into_iter().chain([self.access().and_then(|access| access.index)]).flatten()
    }
}
