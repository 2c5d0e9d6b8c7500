//! Tasks that are joined by pipes.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Argument, Extent, Launch, Prepared};
use crate::Error;
use crate::language::Number;
use crate::program::{Passing, Type};

/// The most items that a pipe can hold.
pub const MAX_PIPE_DEPTH: usize = 1 << 24;

/// The end of a pipe that is written. A task takes it for a [`Tx`](crate::language::Tx).
#[must_use = "a pipe needs a writer"]
pub struct Sender<T> {
    pub(super) design: u64,
    pub(super) index: usize,
    item: PhantomData<T>,
}

/// The end of a pipe that is read. A task takes it for an [`Rx`](crate::language::Rx).
#[must_use = "a pipe needs a reader"]
pub struct Receiver<T> {
    pub(super) design: u64,
    pub(super) index: usize,
    item: PhantomData<T>,
}

/// A queue between two tasks.
#[derive(Clone, Debug)]
pub struct Pipe {
    /// Its name in errors, reports and modules, with a number if an earlier pipe has that name.
    pub name: Arc<str>,
    /// The type of its items.
    pub element: Type,
    /// How many it holds.
    pub depth: u32,
}

/// One task of a design.
pub struct Stage<'a> {
    /// The name of its function, with a number if an earlier stage has that name.
    pub name: Arc<str>,
    /// Whether it stands for the host's end of a pipe, and is no part of the hardware.
    pub on_host: bool,
    /// The task and its arguments.
    pub launch: Launch<'a>,
}

impl Stage<'_> {
    /// The number of the pipe that is passed for `parameter`, if one is.
    pub fn pipe(&self, parameter: usize) -> Option<usize> {
        match self.launch.arguments()[parameter] {
            Argument::Pipe { index, .. } => Some(index),
            _ => None,
        }
    }
}

/// A design that is being put together.
pub struct Wiring<'a> {
    id: u64,
    dataflow: Dataflow<'a>,
    stage_names: Names,
    pipe_names: Names,
}

/// Names that are taken, each with the last number that was tried after it.
#[derive(Default)]
struct Names(HashMap<Arc<str>, u32>);

impl Names {
    /// `wanted`, with a number if that is taken.
    fn take(&mut self, wanted: &Arc<str>) -> Arc<str> {
        let mut name = wanted.clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(wanted.clone()).or_default();
            *number += 1;
            name = format!("{wanted}_{number}").into();
        }
        self.0.insert(name.clone(), 0);
        name
    }
}

impl Default for Wiring<'_> {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let dataflow = Dataflow { stages: Vec::new(), pipes: Vec::new() };
        Self {
            id: NEXT.fetch_add(1, Ordering::Relaxed),
            dataflow,
            stage_names: Names::default(),
            pipe_names: Names::default(),
        }
    }
}

impl<'a> Wiring<'a> {
    /// Adds a pipe that holds `depth` items.
    pub fn pipe<T: Number>(
        &mut self,
        name: &str,
        depth: usize,
    ) -> Result<(Sender<T>, Receiver<T>), Error> {
        let refuse = |problem| Err(Error::Pipe { pipe: name.into(), problem });
        if !(1..=MAX_PIPE_DEPTH).contains(&depth) {
            return refuse(format!(
                "its depth is {depth}, outside the range [1, {MAX_PIPE_DEPTH}]"
            ));
        }
        if name.contains('\0') || name.len() > 1024 {
            return refuse("a name has at most 1024 bytes, and no NUL".into());
        }
        let (design, index, item) = (self.id, self.dataflow.pipes.len(), PhantomData);
        self.dataflow.pipes.push(Pipe {
            name: self.pipe_names.take(&name.into()),
            element: T::TYPE,
            depth: depth as u32,
        });
        Ok((Sender { design, index, item }, Receiver { design, index, item }))
    }

    /// Adds a task.
    pub fn add(
        &mut self,
        kernel: &'static Prepared,
        arguments: Vec<Argument<'a>>,
        on_host: bool,
    ) -> Result<(), Error> {
        let launch = Launch::checked(kernel, Extent::Once, arguments, Some(self.id))?;
        let stage = Stage { name: self.stage_names.take(kernel.program().name()), on_host, launch };
        for (index, parameter) in kernel.program().parameters().iter().enumerate() {
            let element = |pipe| self.dataflow.pipes.get(pipe).map(|pipe: &Pipe| pipe.element);
            if stage.pipe(index).is_some_and(|pipe| element(pipe) != Some(parameter.element)) {
                let problem = format!("argument {index} is not a pipe of its parameter's type");
                return Err(Error::Launch { kernel: stage.name, problem });
            }
        }
        self.dataflow.stages.push(stage);
        Ok(())
    }

    /// The design so far.
    pub fn dataflow(&self) -> &Dataflow<'a> {
        &self.dataflow
    }

    /// The finished design.
    pub fn into_dataflow(self) -> Dataflow<'a> {
        self.dataflow
    }
}

/// Tasks and the pipes between them.
pub struct Dataflow<'a> {
    stages: Vec<Stage<'a>>,
    pipes: Vec<Pipe>,
}

impl<'a> Dataflow<'a> {
    /// The tasks, in the order in which they were added.
    pub fn stages(&self) -> &[Stage<'a>] {
        &self.stages
    }

    /// The pipes, by their numbers.
    pub fn pipes(&self) -> &[Pipe] {
        &self.pipes
    }

    /// Fails unless each pipe has a writer and a reader. Hardware needs both, and a device would
    /// hang where the host reports a deadlock.
    pub fn check_joined(&self) -> Result<(), Error> {
        let mut ends = vec![[0; 2]; self.pipes.len()];
        for stage in &self.stages {
            for (index, parameter) in
                stage.launch.kernel().program().parameters().iter().enumerate()
            {
                if let Some(pipe) = stage.pipe(index) {
                    ends[pipe][usize::from(parameter.passing == Passing::Rx)] += 1;
                }
            }
        }
        match self.pipes.iter().zip(ends).find(|(_, ends)| *ends != [1, 1]) {
            None => Ok(()),
            Some((pipe, [writers, readers])) => Err(Error::Pipe {
                pipe: pipe.name.clone(),
                problem: format!(
                    "it needs one writer and one reader, but has {writers} and {readers}"
                ),
            }),
        }
    }

    /// Gives up the tasks and the pipes.
    pub fn into_parts(self) -> (Vec<Stage<'a>>, Vec<Pipe>) {
        (self.stages, self.pipes)
    }
}
