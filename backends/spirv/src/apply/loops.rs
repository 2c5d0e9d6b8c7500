//! Tunes the loops of a kernel.

use kernel_knobs_core::{Place, Site};
use kernel_knobs_properties::{PropertySet, Scope};
use rspirv::spirv::Op;

use super::{Job, Pass};
use crate::encoding::features::UNSTRUCTURED_LOOPS;
use crate::encoding::{LoopControl, Plan, Subject};
use crate::module::{
    Callers, Flow, Loop, Loops, Names, Opening, Openings, Tour, mask_position, text,
};
use crate::{Error, Module};

/// What all kernels of a pass share. It is built for the first that has a loop to tune.
pub(super) struct Shared {
    callers: Callers,
    loops: Loops,
    tour: Tour,
    flow: Flow,
}

impl Shared {
    fn new(module: &Module<'_>) -> Result<Self, Error> {
        let (callers, functions) = (Callers::new(module)?, module.code()?.functions.len());
        Ok(Self {
            callers,
            loops: Loops::new(functions),
            tour: Tour::new(functions),
            flow: Flow::default(),
        })
    }
}

impl Pass<'_> {
    pub(super) fn tune_loops(
        &mut self,
        job: &Job<'_>,
        shared: &mut Option<Shared>,
    ) -> Result<(), Error> {
        let Some((&highest, _)) = job.tuning.loops.last_key_value() else { return Ok(()) };
        let (module, code) = (self.module, self.module.code()?);
        let shared = match shared {
            Some(shared) => shared,
            None => shared.insert(Shared::new(module)?),
        };
        let mut count = 0;
        for &function in shared.tour.functions(code, job.kernel.entry_point)? {
            let (first, loops) = (count, shared.loops.of(module, function)?);
            count += loops.len() as u32;
            let wanted = job.tuning.loops.range(first..count).filter(|(_, new)| !new.is_empty());
            let Some((&number, _)) = wanted.clone().next() else { continue };
            if let Some(other) = shared.callers.besides(job.kernel.entry_point, function) {
                let id = code.functions[function].id;
                return Err(Error::SharedLoop {
                    place: job.place(Site::Loop(number)),
                    function: Names::new(module, |named| named == id)?.get_or_id(id)?,
                    other: text::lossy(module.at(other).tail(3)).into_owned(),
                });
            }
            shared.flow.read(module, &code.functions[function]);
            let mut openings = Openings::new(&shared.flow);
            for (&number, new) in wanted {
                let (found, place) =
                    (loops[(number - first) as usize], job.place(Site::Loop(number)));
                self.tune_loop(found, &mut openings, new, &place, self.subject(job))?;
            }
        }
        if highest >= count {
            return Err(Error::NoSuchPart {
                place: job.place(Site::Loop(highest)),
                count: count as usize,
            });
        }
        Ok(())
    }

    fn tune_loop(
        &mut self,
        found: Loop,
        openings: &mut Openings<'_>,
        new: &PropertySet,
        place: &Place,
        mut subject: Subject,
    ) -> Result<(), Error> {
        let refuse =
            |reason| new.iter().next().map_or(Ok(()), |it| Err(Error::unmet(place, it, reason)));
        let mut plan = Plan::default();
        // The instruction that is to carry the control: its span, its opcode, its leading operands.
        let (span, op, blocks) = match found {
            Loop::Marked { control } => {
                let control = self.module.at(control);
                plan.loop_control = LoopControl::parse(control, self.target)?;
                let op =
                    if control.is(Op::LoopMerge) { Op::LoopMerge } else { Op::LoopControlINTEL };
                (control.span(), op, control.words[1..mask_position(control)].to_vec())
            }
            Loop::Unmarked { header } => match openings.find(self.module, header)? {
                Some(Opening { at, merge: Some(blocks) }) => {
                    (at..at, Op::LoopMerge, blocks.to_vec())
                }
                Some(Opening { at, merge: None }) => (at..at, Op::LoopControlINTEL, Vec::new()),
                None => {
                    return refuse(
                        "the loop starts with a switch or a selection, which leaves no room",
                    );
                }
            },
        };
        let is_unstructured = op == Op::LoopControlINTEL;
        if is_unstructured && (subject.shader || !self.target.has(&UNSTRUCTURED_LOOPS)) {
            subject.obstacle = Some(UNSTRUCTURED_LOOPS.lacked);
        }
        if self.merge(&mut plan, new, Scope::Loop, place, &subject)?.is_empty() {
            return Ok(());
        }
        if !plan.loop_control.has_unknown_bits_last(self.target) {
            return refuse("the loop has an unknown control, after which no other can be written");
        }
        if is_unstructured && subject.obstacle.is_none() {
            self.needs.add(&UNSTRUCTURED_LOOPS, self.target);
        }
        self.edits.replace(span, op as u32, &[&blocks, &plan.loop_control.words()])
    }
}
