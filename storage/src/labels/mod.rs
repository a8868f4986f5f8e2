//! Which ESLs must be drawn again, what they are drawn from, and what was drawn.

pub(crate) mod backlog;
pub(crate) mod commit;
pub(crate) mod due;
pub(crate) mod fan_out;
pub(crate) mod images;
pub(crate) mod inputs;
pub(crate) mod load;
pub(crate) mod status;
pub(crate) mod submissions;
pub(crate) mod timers;
