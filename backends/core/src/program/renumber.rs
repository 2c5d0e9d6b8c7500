//! Numbers loops as a module lists them: the kernel's own, then those of each function that it calls.
//! So a number from a report can be used in a property file.

use std::sync::Arc;

use super::{Block, Program, Statement};
use crate::Site;

/// Takes a program whose loops are numbered in the order of the trace.
pub(super) fn renumber_loops(program: &mut Program) {
    let mut old_numbers = Vec::new();
    number_function(&mut program.body, &mut old_numbers);
    let mut new_numbers = vec![0; old_numbers.len()];
    old_numbers.iter().zip(0..).for_each(|(&old, new)| new_numbers[old] = new);

    program.loops = old_numbers.iter().map(|&old| program.loops[old]).collect();
    let attached = program.attachments.iter_mut().filter_map(|(site, _)| match site {
        Site::Loop(number) => Some(number),
        _ => None,
    });
    for number in attached.chain(program.array_promises.iter_mut().map(|(number, _)| number)) {
        *number = new_numbers[*number as usize];
    }
}

fn number_function(body: &mut Block, old_numbers: &mut Vec<usize>) {
    let mut callees = Vec::new();
    number_block(body, old_numbers, &mut callees);
    callees.into_iter().for_each(|callee| number_function(callee, old_numbers));
}

fn number_block<'a>(
    block: &'a mut Block,
    old_numbers: &mut Vec<usize>,
    callees: &mut Vec<&'a mut Block>,
) {
    for statement in block {
        let inner = match statement {
            Statement::If(_, then, otherwise) => vec![then, otherwise],
            Statement::Loop(inner) => {
                let new = old_numbers.len() as u32;
                old_numbers.push(std::mem::replace(&mut inner.number, new) as usize);
                inner.properties =
                    inner.properties.take().map(|it| Arc::new((Site::Loop(new), it.1)));
                vec![&mut inner.test, &mut inner.body, &mut inner.step]
            }
            Statement::Call(call) => {
                callees.push(&mut call.body);
                continue;
            }
            _ => continue,
        };
        inner.into_iter().for_each(|block| number_block(block, old_numbers, callees));
    }
}
