//! Runs the tasks of a design as coroutines that take turns on the calling thread.
//!
//! So depths are exact, every run is the same, and a deadlock is seen as soon as it happens.

use corosensei::{Coroutine, CoroutineResult, Yielder};
use kernel_knobs_core::launch::{Dataflow, Pipe, Prepared, Stage};
use kernel_knobs_core::program::Passing;
use kernel_knobs_core::{Blocked, Error, PipeFill, Place, Printable, Report, Site};

use crate::checked::{self, Monitor, Trips};
use crate::chunk::{Chunk, Ports, Slot};
use crate::fault::{self, Raised};
use crate::launch::stack_for;
use crate::native::{Port, Ring, Wait};
use crate::{Emulator, Entry};

/// How many non-blocking reads and writes may fail, with no item moving, before that is a deadlock.
pub const MAX_IDLE_POLLS: usize = 1 << 24;

/// A task that has started.
struct Task<'a> {
    name: std::sync::Arc<str>,
    kernel: &'a Prepared,
    /// It borrows for `'a`, although its type cannot say so.
    coroutine: Coroutine<(), Wait, Result<(), Raised>>,
    monitor: Option<Box<Monitor>>,
    pipes: Vec<usize>,
    wait: Option<Wait>,
}

impl Emulator {
    /// Runs a design to its end. `code` has the code of each stage, in order.
    pub fn run_dataflow(self, dataflow: Dataflow<'_>, code: &[Entry]) -> Result<Report, Error> {
        let mut report = Report::default();
        for stage in dataflow.stages() {
            report.append(self.admit(&stage.launch, &stage.name)?);
        }
        let (stages, pipes) = dataflow.into_parts();
        // Checked emulation gives a pipe room only when the design cannot go on without it, so
        // that the highest fill is the depth that the pipe needs, and not the depth that it has.
        let ring = |&Pipe { depth, .. }| {
            Ring::new(depth as usize, if self.checked { 1 } else { depth as usize })
        };
        let rings: Vec<_> = pipes.iter().map(ring).collect();
        let on_host: Vec<_> = stages.iter().map(|stage| stage.on_host).collect();
        let tasks =
            stages.into_iter().zip(code).map(|(stage, code)| self.start(stage, code, &rings));
        let mut tasks = tasks.collect::<Result<Vec<_>, _>>()?;

        schedule(&mut tasks, &rings, &pipes)?;
        check_nothing_is_lost(&tasks, &on_host, &rings, &pipes)?;

        for (task, _) in tasks.into_iter().zip(on_host).filter(|(_, on_host)| !on_host) {
            report
                .loops
                .extend(Trips::of(task.monitor).into_report(task.kernel.program(), &task.name));
        }
        for (Pipe { name, .. }, ring) in pipes.into_iter().zip(&rings) {
            if ring.fill() > 0 {
                let left =
                    format_args!("pipe {} ends with {} unread", Printable(&name), items(ring));
                report.note(&Place::new("", Site::Module), left);
            }
            if self.checked {
                report.pipes.push(PipeFill {
                    name,
                    depth: ring.depth,
                    highest: ring.highest.get(),
                });
            }
        }
        Ok(report)
    }

    #[expect(unsafe_code)]
    fn start<'a>(
        self,
        stage: Stage<'a>,
        code: &'a Entry,
        rings: &'a [Ring],
    ) -> Result<Task<'a>, Error> {
        let (kernel, mut chunk) = (stage.launch.kernel(), Chunk::whole(stage.launch)?);
        let monitor = self.checked.then(|| Monitor::new(kernel, &chunk));
        let pipe = |slot: &Slot<'_>| if let Slot::Pipe(pipe) = slot { Some(*pipe) } else { None };
        let pipes: Vec<_> = chunk.slots.iter().filter_map(pipe).collect();
        let own_pipes = pipes.clone();
        let body = move |yielder: &Yielder<(), Wait>, ()| {
            let port = |pipe| Port { pipe, ring: &rings[pipe], yielder };
            let ports: Vec<_> = own_pipes.into_iter().map(port).collect();
            fault::catch(|| code.run(self.checked, &mut chunk, Ports(&ports)))
        };
        // SAFETY: `body` borrows for `'a`. The coroutine lives in a `Task<'a>`, which never leaves
        // `run_dataflow` and is dropped there, unwinding the body, before what it borrows.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack_for(kernel)?, body) };
        Ok(Task { name: stage.name, kernel, coroutine, monitor, pipes, wait: None })
    }
}

impl Task<'_> {
    fn can_run(&self, rings: &[Ring]) -> bool {
        match self.wait {
            Some(Wait { pipe, writing: true, blocking: true, .. }) => {
                rings[pipe].fill() < rings[pipe].room.get()
            }
            Some(Wait { pipe, writing: false, blocking: true, .. }) => rings[pipe].fill() > 0,
            _ => !self.coroutine.done(),
        }
    }

    /// Runs the task until it waits or ends, and gives whether it moved an item or ended.
    fn take_turn(&mut self, rings: &[Ring]) -> Result<bool, Error> {
        let pipes = &self.pipes;
        let transfers =
            || pipes.iter().map(|&pipe| rings[pipe].transfers()).fold(0, usize::wrapping_add);
        let before = transfers();
        self.wait = match checked::under(&mut self.monitor, || self.coroutine.resume(())) {
            CoroutineResult::Yield(wait) => Some(wait),
            CoroutineResult::Return(Ok(())) => None,
            CoroutineResult::Return(Err(raised)) => return Err(raised.in_kernel(&self.name)),
        };
        Ok(self.wait.is_none() || transfers() != before)
    }
}

/// A task may leave items unread, as hardware does. Those for the host, or for nobody, are results.
fn check_nothing_is_lost(
    tasks: &[Task<'_>],
    on_host: &[bool],
    rings: &[Ring],
    pipes: &[Pipe],
) -> Result<(), Error> {
    let mut has_task_to_read = vec![false; pipes.len()];
    for (task, _) in tasks.iter().zip(on_host).filter(|(_, on_host)| !**on_host) {
        let ends = task.kernel.program().parameters().iter().filter(|it| it.port.is_none());
        for (end, &pipe) in ends.zip(&task.pipes) {
            has_task_to_read[pipe] |= end.passing == Passing::Rx;
        }
    }
    let is_lost = |&pipe: &usize| rings[pipe].fill() > 0 && !has_task_to_read[pipe];
    let Some(pipe) = (0..pipes.len()).find(is_lost) else { return Ok(()) };
    let problem = format!(
        "{} would be lost: no task reads it, and no slice on the host has room",
        items(&rings[pipe])
    );
    Err(Error::Pipe { pipe: pipes[pipe].name.clone(), problem })
}

fn items(ring: &Ring) -> String {
    match ring.fill() {
        1 => "1 item".into(),
        count => format!("{count} items"),
    }
}

/// Gives turns until all tasks have ended. Dropping the others ends them after an error.
fn schedule(tasks: &mut [Task<'_>], rings: &[Ring], pipes: &[Pipe]) -> Result<(), Error> {
    let mut owners = vec![Vec::new(); rings.len()];
    for (index, task) in tasks.iter().enumerate() {
        task.pipes.iter().for_each(|&pipe| owners[pipe].push(index));
    }
    // A task can go on only after a neighbour has moved an item, or if it was only polling.
    let mut ready = Queue::of_all(tasks.len());
    let mut idle_polls = 0;
    loop {
        while let Some(index) = ready.pop() {
            let task = &mut tasks[index];
            if !task.can_run(rings) {
                continue;
            }
            if task.take_turn(rings)? {
                idle_polls = 0;
                task.pipes
                    .iter()
                    .flat_map(|&pipe| &owners[pipe])
                    .for_each(|&owner| ready.push(owner));
                continue;
            }
            if task.wait.is_some_and(|wait| !wait.blocking) {
                ready.push(index);
                idle_polls += 1;
                if idle_polls % (2 * tasks.len()) == 0 || idle_polls > MAX_IDLE_POLLS {
                    break;
                }
            }
        }
        if let Some(writer) = make_room(tasks, rings, &owners) {
            ready.push(writer);
        } else if ready.is_empty() || idle_polls > MAX_IDLE_POLLS {
            break;
        }
    }
    let blocked = tasks.iter().filter_map(|task| {
        let Wait { pipe, writing, location, .. } = task.wait?;
        Some(Blocked {
            kernel: task.name.clone(),
            pipe: pipes[pipe].name.clone(),
            writing,
            location,
        })
    });
    let blocked: Vec<_> = blocked.collect();
    if blocked.is_empty() { Ok(()) } else { Err(Error::Deadlock(blocked)) }
}

/// Parks' algorithm: lets one pipe hold one more item, and gives the task that waits for that.
///
/// It prefers a pipe at the end of the chain of waiting tasks, since those before it are full only
/// because of it, and among those the one with the least room.
fn make_room(tasks: &[Task<'_>], rings: &[Ring], owners: &[Vec<usize>]) -> Option<usize> {
    let cramped_ring = |index: usize| {
        let wait = tasks[index].wait.filter(|wait| wait.writing && wait.blocking)?;
        Some(&rings[wait.pipe]).filter(|ring| ring.room.get() < ring.depth)
    };
    let awaited = |index: usize| {
        let peer = owners[tasks[index].wait?.pipe].iter().find(|&&owner| owner != index)?;
        tasks[*peer].wait.map(|_| *peer)
    };
    let any = (0..tasks.len()).find(|&index| cramped_ring(index).is_some())?;
    let chain =
        |start| std::iter::successors(Some(start), |&index| awaited(index)).take(tasks.len());
    let cycle_or_end = chain(chain(any).last()?);
    let cramped = cycle_or_end.filter_map(|index| Some((cramped_ring(index)?.room.get(), index)));
    let writer = cramped.min().map_or(any, |(_, index)| index);
    cramped_ring(writer)?.room.update(|room| room + 1);
    Some(writer)
}

/// Task numbers in the order of their turns, each at most once.
struct Queue {
    order: std::collections::VecDeque<usize>,
    is_queued: Vec<bool>,
}

impl Queue {
    fn of_all(count: usize) -> Self {
        Self { order: (0..count).collect(), is_queued: vec![true; count] }
    }

    fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    fn push(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_queued[index], true) {
            self.order.push_back(index);
        }
    }

    fn pop(&mut self) -> Option<usize> {
        self.order.pop_front().inspect(|&index| self.is_queued[index] = false)
    }
}
