//! A child process that can be killed, stalled and started again.

use std::fs::File;
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::until;

pub fn shelfgraph(args: &[&str]) -> Command {
    let mut command =
        Command::new(std::env::var("SHELFGRAPH_TEST_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_shelfgraph").into()));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("SHELFGRAPH_")) {
        command.env_remove(name);
    }
    command.args(args).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

pub struct Process {
    command: Command,
    child: Child,
    log: NamedTempFile,
    /// Where in the log its present life begins.
    born_at: usize,
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let append = || File::options().append(true).open(log.path()).unwrap();
        let child = command.stdin(Stdio::null()).stdout(append()).stderr(append()).spawn().unwrap();
        Self { command, child, log, born_at: 0 }
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()[self.born_at..]).into_owned()
    }

    /// Waits for a line with `words`, and returns the rest of it.
    pub async fn says(&mut self, words: &str) -> String {
        until(words, async || {
            let ended = self.has_ended();
            let output = self.output();
            let rest = output
                .split_once(words)
                .and_then(|(_, rest)| rest.split_once('\n'))
                .map(|(rest, _)| rest.trim().to_owned());
            assert!(rest.is_some() || !ended, "it ended before saying {words:?}:\n{output}");
            rest
        })
        .await
    }

    /// The most memory that it has held. Only Linux tells.
    pub fn peak_mib(&self) -> Option<usize> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let kib: usize = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(kib / 1024)
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn signal(&mut self, name: &str) {
        if !self.has_ended() {
            Command::new("kill").args(["-s", name, &self.child.id().to_string()]).status().unwrap();
        }
    }

    pub async fn ends(&mut self) -> ExitStatus {
        until("the process to end", async || self.child.try_wait().unwrap()).await
    }

    pub async fn stop(&mut self, signal: &str) -> ExitStatus {
        self.signal(signal);
        self.ends().await
    }

    pub fn start_again(&mut self) {
        self.born_at = std::fs::read(self.log.path()).unwrap().len();
        self.child = self.command.spawn().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if std::thread::panicking() {
            let output = self.output();
            let last_lines = Vec::from_iter(output.lines().rev().take(15)).into_iter().rev();
            eprintln!("-- {:?}\n{}", self.command.get_args().next(), Vec::from_iter(last_lines).join("\n"));
        }
    }
}
