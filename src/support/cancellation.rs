//! Whether the request that this thread works on has been called off.

use std::cell::RefCell;

type Question = Box<dyn Fn() -> bool>;

thread_local! {
    static IS_CANCELLED: RefCell<Option<Question>> = const { RefCell::new(None) };
}

/// While it lives, `is_requested` on this thread gives the answer of its question.
pub struct Watch(());

impl Watch {
    pub fn new(is_cancelled: impl Fn() -> bool + 'static) -> Self {
        IS_CANCELLED.set(Some(Box::new(is_cancelled)));
        Self(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        IS_CANCELLED.set(None);
    }
}

pub fn is_requested() -> bool {
    IS_CANCELLED.with_borrow(|question| question.as_ref().is_some_and(|ask| ask()))
}
