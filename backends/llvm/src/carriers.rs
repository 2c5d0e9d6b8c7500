//! Reads, writes and erases rows in the attachments and attributes of a function.

use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use kernel_knobs_properties::{Scope, Setting};

use crate::encoding::Carrier;
use crate::metadata::Nodes;
use crate::{Encoding, Metadata};

pub(crate) const FUNCTION_DECORATIONS: &str = "spirv.Decorations";
pub(crate) const PARAMETER_DECORATIONS: &str = "spirv.ParameterDecorations";
const NO_VALUE: Metadata = Metadata::Integer(u32::MAX);

/// Attachments or attributes. An attribute's value is its number, or else an empty tuple.
pub(crate) type Named = BTreeMap<String, Metadata>;

/// All that can hold properties in the header of a function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    pub(crate) attachments: Named,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) nodes: Arc<Nodes>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) scope: Scope,
    pub(crate) attributes: Named,
}

// `index` is that of a parameter. The rows of a whole function do not look at it.
impl Header {
    pub(crate) fn read(&self, row: &Encoding, index: usize) -> Option<Setting> {
        let nodes = &*self.nodes;
        let attached = |name: &str| Some(self.attachments.get(name)?.operands(nodes));
        let in_tuples =
            |tuples: &[Metadata]| tuples.iter().find_map(|it| row.read(it.operands(nodes)));
        let alone = |operand| row.read(slice::from_ref(operand));
        match row.carrier {
            Carrier::Attachment(name) => row.read(attached(name)?),
            Carrier::Member(name) => attached(name)?.iter().find_map(alone),
            Carrier::FunctionDecoration => in_tuples(attached(FUNCTION_DECORATIONS)?),
            Carrier::ParameterDecoration => {
                in_tuples(attached(PARAMETER_DECORATIONS)?.get(index)?.operands(nodes))
            }
            Carrier::PerParameter(name) => {
                alone(attached(name)?.get(index).filter(|&value| *value != NO_VALUE)?)
            }
            Carrier::Attribute(name) => alone(self.parameters[index].attributes.get(name)?),
            Carrier::EveryPointer(_) | Carrier::Loop(_) => None,
        }
    }

    pub(crate) fn erase(&mut self, row: &Encoding, index: usize) {
        if self.read(row, index).is_none() {
            return;
        }
        let nodes = Arc::clone(&self.nodes);
        let is_other_tuple = |tuple: &Metadata| row.read(tuple.operands(&nodes)).is_none();
        match row.carrier {
            Carrier::Attachment(name) => self.retain(name, |_| false),
            Carrier::Member(name) => {
                self.retain(name, |it| row.read(slice::from_ref(it)).is_none())
            }
            Carrier::FunctionDecoration => self.retain(FUNCTION_DECORATIONS, is_other_tuple),
            Carrier::ParameterDecoration => self.decorations(index).retain(is_other_tuple),
            Carrier::PerParameter(name) => self.operands(name)[index] = NO_VALUE,
            Carrier::Attribute(name) => drop(self.parameters[index].attributes.remove(name)),
            Carrier::EveryPointer(_) | Carrier::Loop(_) => {}
        }
    }

    pub(crate) fn write(&mut self, row: &Encoding, setting: &Setting, index: usize) {
        let mut operands = row.write(setting);
        match row.carrier {
            Carrier::Attachment(name) => *self.operands(name) = operands,
            Carrier::Member(name) => self.operands(name).extend(operands),
            Carrier::ParameterDecoration => self.decorations(index).push(Metadata::Tuple(operands)),
            Carrier::Attribute(name) => {
                let value = operands.pop().unwrap_or(Metadata::EMPTY);
                self.parameters[index].attributes.insert(name.into(), value);
            }
            Carrier::EveryPointer(name) => {
                for pointer in self.parameters.iter_mut().filter(|it| it.scope == Scope::Pointer) {
                    pointer.attributes.insert(name.into(), Metadata::EMPTY);
                }
            }
            Carrier::FunctionDecoration | Carrier::PerParameter(_) | Carrier::Loop(_) => {
                unreachable!("no row of a function writes to {:?}", row.carrier)
            }
        }
    }

    fn operands(&mut self, name: &str) -> &mut Vec<Metadata> {
        self.attachments.entry(name.into()).or_insert(Metadata::EMPTY).operands_mut(&self.nodes)
    }

    /// An attachment goes with its last operand.
    fn retain(&mut self, name: &str, keep: impl Fn(&Metadata) -> bool) {
        let operands = self.operands(name);
        operands.retain(keep);
        if operands.is_empty() {
            self.attachments.remove(name);
        }
    }

    fn decorations(&mut self, index: usize) -> &mut Vec<Metadata> {
        let (count, nodes) = (self.parameters.len(), Arc::clone(&self.nodes));
        let lists = self.operands(PARAMETER_DECORATIONS);
        lists.resize(count.max(lists.len()), Metadata::EMPTY);
        lists[index].operands_mut(&nodes)
    }
}
