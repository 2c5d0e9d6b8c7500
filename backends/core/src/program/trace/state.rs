//! A trace under way, and the rules that it checks as it goes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use kernel_knobs_properties::{Setting, Validated};

use crate::program::prune::prune;
use crate::program::renumber::renumber_loops;
use crate::program::{Attached, Block, Builtin, Check, Expression, Id, Length, MAX_ARRAY_BYTES};
use crate::program::{Memory, MemoryId, Program, Space, Statement, Storage, Type, Value};
use crate::{Error, Fault, Location, Place, Site};

/// Names a block. No two traces share one, so a value from another kernel is recognised too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region(u64);

impl Region {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A value or memory, with the block that it lives in.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    number: u32,
    region: Region,
}

/// Where a work-item is, in each dimension.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) global: [Name; 3],
    pub(super) local: [Name; 3],
    pub(super) group: [Name; 3],
    pub(super) extent: [Name; 3],
    pub(super) is_inside: Name,
}

pub(super) struct State {
    pub(super) program: Program,
    /// The line of the kernel that is being recorded.
    pub(super) location: Location,
    /// The blocks around that line, outermost first.
    open: Vec<(Region, Block)>,
    constants: HashMap<Value, Id>,
    error: Option<Error>,
    pub(super) position: Option<Position>,
    /// Within `items`, how many memories were declared before it.
    pub(super) items_began_at: Option<u32>,
    /// The `ivdep`s for the loop that starts next.
    pub(super) independent: Vec<(MemoryId, Setting)>,
    /// The parameter that each scalar argument is.
    pub(super) scalar_arguments: HashMap<Id, u32>,
    /// The lines of the `break_if`s that no loop has taken yet.
    pub(super) unused_exits: Vec<Location>,
    /// False in a branch that a constant condition rules out.
    pub(super) is_reachable: bool,
    pub(super) array_count: u32,
    pub(super) access_count: u32,
}

impl State {
    pub(super) fn new(name: Arc<str>, space: Space) -> Self {
        let mut state = Self {
            program: Program {
                name,
                space,
                parameters: Vec::new(),
                values: Vec::new(),
                memories: Vec::new(),
                body: Block::new(),
                attachments: Vec::new(),
                array_promises: Vec::new(),
                loops: Vec::new(),
                array_bytes: 0,
            },
            location: std::panic::Location::caller(),
            open: vec![(Region::fresh(), Block::new())],
            constants: HashMap::new(),
            error: None,
            position: None,
            items_began_at: None,
            independent: Vec::new(),
            scalar_arguments: HashMap::new(),
            unused_exits: Vec::new(),
            is_reachable: true,
            array_count: 0,
            access_count: 0,
        };
        state.position = (space != Space::Task).then(|| state.read_position());
        state
    }

    fn read_position(&mut self) -> Position {
        let group_size = if let Space::Group(size) = self.program.space { size } else { [1; 3] };
        let mut each = |builtin: fn(u32) -> Builtin| {
            [0, 1, 2].map(|dimension| match builtin(dimension) {
                Builtin::LocalId(_) if group_size[dimension as usize] == 1 => {
                    self.constant(Type::U32, 0)
                }
                builtin => self.define(Type::U32, Expression::Builtin(builtin)),
            })
        };
        Position {
            global: each(Builtin::GlobalId),
            local: each(Builtin::LocalId),
            group: each(Builtin::GroupId),
            extent: each(Builtin::Extent),
            is_inside: self.define(Type::Bool, Expression::Builtin(Builtin::IsInside)),
        }
    }

    pub(super) fn finish(mut self) -> Result<Program, Error> {
        self.program.body = self.close();
        // Nothing can follow the last barrier.
        self.program.body.pop_if(|last| matches!(last, Statement::Barrier));
        prune(&mut self.program.body, &mut vec![false; self.program.values.len()]);
        renumber_loops(&mut self.program);
        self.check_port_directions();
        if let Some(location) = self.unused_exits.pop() {
            self.location = location;
            self.misuse(
                "`break_if` ends a loop only as the last expression of its body, without a `;`",
            );
        }
        self.error.map_or(Ok(self.program), Err)
    }

    /// Keeps the first error. The trace goes on, and its program is thrown away.
    pub(super) fn misuse(&mut self, problem: impl Into<String>) {
        let (kernel, location) = (self.program.name.clone(), self.location);
        self.error.get_or_insert(Error::Misuse { kernel, location, problem: problem.into() });
    }

    pub(super) fn violation(&mut self, site: Site, violation: kernel_knobs_properties::Violation) {
        let place = Place::new(self.program.name.clone(), site);
        self.error.get_or_insert(Error::Properties { place, violation });
    }

    pub(super) fn attach(&mut self, site: Site, list: Validated<'static>) -> Attached {
        (!list.is_empty()).then(|| {
            self.program.attachments.push((site.clone(), list));
            Arc::new((site, list))
        })
    }

    pub(super) fn open(&mut self) {
        self.open.push((Region::fresh(), Block::new()));
    }

    pub(super) fn close(&mut self) -> Block {
        self.open.pop().expect("blocks are closed in the order in which they are opened").1
    }

    pub(super) fn push(&mut self, statement: Statement) {
        self.push_outside(0, statement);
    }

    /// Adds a statement to the block that is `levels` out from the innermost.
    fn push_outside(&mut self, levels: usize, statement: Statement) -> Region {
        let (region, block) = self.open.iter_mut().nth_back(levels).expect("the body is open");
        block.push(statement);
        *region
    }

    fn is_visible(&mut self, name: Name) -> bool {
        let visible = self.open.iter().rev().any(|(region, _)| *region == name.region);
        if !visible {
            self.misuse("a value is used outside the branch, loop or kernel that made it");
        }
        visible
    }

    pub(super) fn id(&mut self, name: Name) -> Id {
        Id(if self.is_visible(name) { name.number } else { self.constant(Type::U32, 0).number })
    }

    pub(super) fn memory_id(&mut self, name: Name) -> MemoryId {
        let visible = self.is_visible(name);
        MemoryId(if visible { name.number } else { self.variable(Type::U32, 0).number })
    }

    pub(super) fn constant_of(&mut self, name: Name) -> Option<u64> {
        let id = self.id(name);
        self.program.value(id).constant
    }

    pub(super) fn constant(&mut self, kind: Type, bits: u64) -> Name {
        let (value, values) = (Value { kind, constant: Some(bits) }, &mut self.program.values);
        let id = *self.constants.entry(value).or_insert_with(|| {
            values.push(value);
            Id(values.len() as u32 - 1)
        });
        Name { number: id.0, region: self.open[0].0 }
    }

    pub(super) fn define(&mut self, kind: Type, expression: Expression) -> Name {
        let number = self.program.values.len() as u32;
        self.program.values.push(Value { kind, constant: None });
        Name { number, region: self.push_outside(0, Statement::Define(Id(number), expression)) }
    }

    /// Declares a memory in the block that is `levels` out from the innermost.
    pub(super) fn declare(&mut self, memory: Memory, levels: usize) -> Name {
        if let Storage::Private(_) | Storage::Local(_) = memory.storage {
            self.program.array_bytes += memory.own_bytes();
            if self.program.array_bytes > MAX_ARRAY_BYTES {
                self.misuse(format!("its arrays take more than {} MiB", MAX_ARRAY_BYTES >> 20));
            }
        }
        let number = self.program.memories.len() as u32;
        self.program.memories.push(memory);
        Name { number, region: self.push_outside(levels, Statement::Declare(MemoryId(number))) }
    }

    pub(super) fn variable(&mut self, element: Type, levels: usize) -> Name {
        self.declare(Memory { element, storage: Storage::Variable, properties: None }, levels)
    }

    /// Records a check, unless constants decide it. One that they fail is a misuse, as it is in
    /// Rust, since an exported module has no guards.
    pub(super) fn check(&mut self, check: Check) {
        let constant = |id| self.program.value(id).constant;
        let verdict = match check {
            Check::Divisor(divisor) => constant(divisor).map(|divisor| {
                (divisor == 0).then(|| "a divisor or a step is the constant 0".to_owned())
            }),
            Check::Bounds { start, count, length } => {
                let length = match length {
                    Length::Value(length) => constant(length),
                    Length::Of(memory) => self.program.memory(memory).length().map(u64::from),
                };
                let end = constant(start).zip(constant(count)).map(|(start, count)| start + count);
                end.zip(length).map(|(end, length)| {
                    let fault = || Fault::OutOfBounds { index: end - 1, length };
                    (end > length).then(|| fault().to_string())
                })
            }
        };
        match verdict {
            Some(None) => {}
            Some(Some(problem)) if self.is_reachable => self.misuse(problem),
            _ => self.push(Statement::Check(check, self.location)),
        }
    }
}
