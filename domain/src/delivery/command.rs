//! What a gateway can be asked to do to an ESL, besides showing frames.

use serde::{Deserialize, Serialize};

use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(i64)]
pub enum CommandKind {
    Flash = 0,
    ShowPage = 1,
    SendAgain = 2,
}

/// A command for one ESL. A newer command replaces a command of the same kind that still waits for that ESL.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Command {
    pub kind: CommandKind,
    pub seconds: Option<u32>,
    pub page: Option<u8>,
    pub expires_at: Moment,
}
