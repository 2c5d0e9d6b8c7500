//! Removes values that nothing uses, such as the ids in dimensions that a kernel never looks at.

use super::{Block, Expression, Statement};

/// `used` has an item for each value. One backward pass is enough, as values precede their uses.
pub(super) fn prune(block: &mut Block, used: &mut [bool]) {
    let mut kept = Block::with_capacity(block.len());
    while let Some(mut statement) = block.pop() {
        if let Statement::Define(id, expression) = &statement
            && !used[id.0 as usize]
            && is_pure(expression)
        {
            continue;
        }
        statement.operands().for_each(|id| used[id.0 as usize] = true);
        let last_first = match &mut statement {
            Statement::If(_, then, otherwise) => vec![otherwise, then],
            Statement::Loop(inner) => vec![&mut inner.step, &mut inner.body, &mut inner.test],
            Statement::Call(call) => vec![&mut call.body],
            _ => Vec::new(),
        };
        last_first.into_iter().for_each(|inner| prune(inner, used));
        kept.push(statement);
    }
    kept.reverse();
    *block = kept;
}

/// A load is not pure, because it can fault.
fn is_pure(expression: &Expression) -> bool {
    use Expression::{Argument, Binary, Builtin, Select, Unary};
    matches!(expression, Argument(_) | Builtin(_) | Unary(..) | Binary(..) | Select(..))
}
