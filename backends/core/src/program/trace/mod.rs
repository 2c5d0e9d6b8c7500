//! The backend that runs a kernel once, with names for values, to get its [`Program`].

mod arguments;
mod control;
mod memory;
mod scalars;
mod state;
mod typed;

use std::cell::RefCell;
use std::sync::Arc;

use state::State;
pub(crate) use typed::TracedArguments;

use super::{Program, Space};
use crate::{Error, Location};

/// The backend that records a kernel as a [`Program`].
#[derive(Clone, Copy, Debug)]
pub struct Tracer(());

thread_local! {
    /// Operators have no way to pass it along.
    static STATE: RefCell<Option<State>> = const { RefCell::new(None) };
}

/// Notes the caller's line, for whatever `action` records or finds wrong.
#[track_caller]
fn with_state<R>(action: impl FnOnce(&mut State) -> R) -> R {
    with_state_at(std::panic::Location::caller(), action)
}

/// For a caller that is a closure, which cannot pass its own caller's line on.
fn with_state_at<R>(location: Location, action: impl FnOnce(&mut State) -> R) -> R {
    STATE.with_borrow_mut(|state| {
        let state = state.as_mut().expect("a kernel's values exist only in its body and thread");
        state.location = location;
        action(state)
    })
}

pub(crate) fn trace(name: Arc<str>, space: Space, body: &dyn Fn(Tracer)) -> Result<Program, Error> {
    /// Puts back the trace that this one interrupted, even if the body panics.
    struct Outer(Option<State>);
    impl Drop for Outer {
        fn drop(&mut self) {
            STATE.set(self.0.take());
        }
    }

    let _outer = Outer(STATE.replace(Some(State::new(name, space))));
    body(Tracer(()));
    STATE.take().expect("it was set above").finish()
}
