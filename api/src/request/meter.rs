//! Counts the memory that one request takes, and stops the request at its limit.

use std::sync::Arc;

use parking_lot::Mutex;
use shelfgraph_domain::refusal::{Code, Refusal};
use shelfgraph_storage::{Allowance, Caller};

use crate::fault::{Fault, Result};
use crate::memory_pool::{FREE_BYTES, Hold, MEMORY};

pub struct Meter(Mutex<State>);

struct State {
    hold: Hold,
    /// The bytes of the document and the variables, which last as long as the request.
    input: usize,
    /// The bytes of records and unfinished fields, which are freed once the answer is complete.
    work: usize,
    answer: usize,
    /// The first refusal is final, because a part of the answer is missing after it.
    refusal: Option<Fault>,
}

impl Meter {
    pub fn new(caller: &Caller) -> Arc<Self> {
        let hold = MEMORY.empty_hold(caller.tenant.key());
        Arc::new(Self(Mutex::new(State { hold, input: 0, work: 0, answer: 0, refusal: None })))
    }

    /// Adds to the input, and waits until there is room for that and for `ahead` bytes more.
    pub async fn admit(&self, input: usize, ahead: usize) -> Result<()> {
        let input = {
            let mut state = self.0.lock();
            state.input = state.input.saturating_add(input);
            state.input
        };
        check_fits(input)?;
        let wanted = input.saturating_add(ahead).min(MEMORY.share()).saturating_sub(FREE_BYTES);
        MEMORY.wait_for(|| self.0.lock().hold.start_with(wanted)).await
    }

    /// Takes all of the input's memory from the pool, for an operation on a socket. One socket can have many
    /// operations, so they do not get `FREE_BYTES` for their input.
    pub fn hold_input(&self) -> Result<()> {
        let mut state = self.0.lock();
        let input = state.input;
        state.hold.grow_to(input)
    }

    pub fn add_work(&self, bytes: usize) -> Result<()> {
        let mut state = self.0.lock();
        state.work = state.work.saturating_add(bytes);
        state.cover()
    }

    /// Ends `work` bytes of work, which have added `answer` bytes to the answer.
    pub fn add_answer(&self, answer: usize, work: usize) -> Result<()> {
        let mut state = self.0.lock();
        state.work = state.work.saturating_sub(work);
        state.answer = state.answer.saturating_add(answer);
        state.cover()
    }

    /// Ends all the work on an answer, and says whether any of it was refused.
    pub fn end_work(&self) -> Result<()> {
        let mut state = self.0.lock();
        state.work = 0;
        let Some(refusal) = state.refusal.take() else { return Ok(()) };
        state.answer = 0;
        Err(refusal)
    }

    /// Call this when the answer has become a text of `bytes` bytes. The returned hold covers the text until it is
    /// sent.
    pub fn hand_over(&self, bytes: usize) -> Hold {
        let mut state = self.0.lock();
        state.answer = 0;
        state.refusal = None;
        let text = state.hold.split_off(bytes.saturating_sub(FREE_BYTES));
        let input = state.input;
        state.hold.shrink_to(input);
        text
    }
}

impl Allowance for Meter {
    fn allows(&self, bytes: usize) -> bool {
        self.add_work(bytes).is_ok()
    }
}

impl State {
    fn cover(&mut self) -> Result<()> {
        let used = self.input.saturating_add(self.work).saturating_add(self.answer);
        if self.refusal.is_none() && used > self.hold.amount() + FREE_BYTES {
            // The hold grows in steps, so that only a few of a request's fields need to lock the pool.
            let wanted = (used - FREE_BYTES).saturating_add(used / 16).min(MEMORY.share());
            self.refusal = check_fits(used).and_then(|()| self.hold.grow_to(wanted)).err();
        }
        self.refusal.clone().map_or(Ok(()), Err)
    }
}

pub fn check_fits(bytes: usize) -> Result<()> {
    let limit = MEMORY.share();
    if bytes > limit {
        let message = format!(
            "this request needs more than the limit of {limit} bytes of memory; send or ask for fewer rows or fields"
        );
        return Err(Refusal::new(Code::TooLarge, message).into());
    }
    Ok(())
}
