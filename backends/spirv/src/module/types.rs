//! Types and constants by their ids.

use rspirv::spirv::{Op, StorageClass};

use super::{ById, Instruction, Module, walk};
use crate::Error;

pub(super) fn index(module: &Module<'_>) -> Result<ById, Error> {
    let definitions = walk(module.words(), module.code()?.globals.clone()).filter_map(|global| {
        let position = match global.op()? {
            Op::TypeForwardPointer => return None,
            Op::Constant => 2,
            op => op.is_type().then_some(1)?,
        };
        Some((*global.words.get(position)?, global.at as u32))
    });
    Ok(ById::new(definitions.collect()))
}

impl Module<'_> {
    /// The type or `OpConstant` that has this id.
    pub(crate) fn definition(&self, id: u32) -> Result<Option<Instruction<'_>>, Error> {
        Ok(self.types()?.of(id).next().map(|at| self.at(at)))
    }

    /// The storage class of a pointer argument. A struct that is passed by value is none, although
    /// its type is a pointer.
    pub(crate) fn pointer_class(&self, type_id: u32) -> Result<Option<u32>, Error> {
        let is_pointer =
            |found: &Instruction| found.is(Op::TypePointer) || found.is(Op::TypeUntypedPointerKHR);
        let class = self.definition(type_id)?.filter(is_pointer).map(|pointer| pointer.word(2));
        Ok(class.transpose()?.filter(|&class| class != StorageClass::Function as u32))
    }

    /// The value of an `OpConstant` of one word.
    pub(crate) fn constant(&self, id: u32) -> Result<Option<u32>, Error> {
        let constant = self.definition(id)?.filter(|found| found.is(Op::Constant));
        Ok(constant
            .and_then(|constant| if let [value] = constant.tail(3) { Some(*value) } else { None }))
    }
}
