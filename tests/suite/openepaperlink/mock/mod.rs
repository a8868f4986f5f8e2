//! An OpenEPaperLink access point on loopback, with the firmware's quirks.

mod routes;
mod tag;
pub mod types;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::broadcast;

pub use self::tag::Tag;

const SLOTS: usize = 250;

#[derive(Default)]
pub struct State {
    pub tags: Vec<Tag>,
    pub is_down: bool,
    /// It answers uploads with 200 as always, but saves and converts none.
    pub is_paused: bool,
    /// It saves uploads, and converts none.
    pub is_behind: bool,
    pub drops_pushes: bool,
    pub has_new_type: bool,
    pub refusals: usize,
    pub backups: usize,
    pub most_pending: usize,
    /// Uploads that overlapped another, or were dithered. Their images are lost.
    pub spoilt: usize,
    uploading: usize,
    serial: usize,
}

#[derive(Clone)]
pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
    /// `None` closes every socket.
    pushes: broadcast::Sender<Option<String>>,
}

impl Mock {
    /// With a tag of each of the types, in that order.
    pub async fn start(codes: impl IntoIterator<Item = u8>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let tags = codes.into_iter().enumerate().map(|(number, code)| Tag::new(number, code)).collect();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::new(Mutex::new(State { tags, ..State::default() })),
            pushes: broadcast::Sender::new(4096),
        };
        tokio::spawn(axum::serve(listener, routes::all(mock.clone())).into_future());
        let running = mock.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_millis(5)).await;
                running.tick();
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn mac(&self, number: usize) -> String {
        self.state().tags[number].mac.clone()
    }

    pub fn read<T>(&self, number: usize, read: impl FnOnce(&Tag) -> T) -> T {
        read(&self.state().tags[number])
    }

    pub fn change(&self, number: usize, change: impl FnOnce(&mut Tag)) {
        let mut state = self.state();
        change(&mut state.tags[number]);
        self.push(&state, number);
    }

    /// It comes back with what it last saved, and with nothing pending.
    pub fn crash(&self) {
        let mut state = self.state();
        for tag in &mut state.tags {
            tag.time_out();
            tag.record = tag.saved.clone();
            tag.pending = 0;
            tag.file = None;
        }
        state.is_down = true;
        _ = self.pushes.send(None);
    }

    fn push(&self, state: &State, number: usize) {
        if !state.drops_pushes {
            _ = self.pushes.send(Some(json!({ "tags": [state.tags[number].json()] }).to_string()));
        }
    }

    fn tick(&self) {
        let mut state = self.state();
        let now = tag::now();
        let interval = 1 + state.tags.len() as i64 / 10;
        let mut pending = state.tags.iter().filter(|tag| tag.slot.is_some()).count();
        for number in 0..if state.is_down { 0 } else { state.tags.len() } {
            let has_type = state.has_new_type || state.tags[number].code != types::NEW;
            let converts = has_type && !state.is_paused && !state.is_behind;
            let tag = &mut state.tags[number];
            if converts && tag.record.next_update == 0 {
                let had_slot = tag.slot.is_some();
                tag.convert();
                pending += usize::from(!had_slot && tag.slot.is_some());
                tag.slot.take_if(|_| pending > SLOTS);
            } else if !tag.is_asleep && (tag.slot.is_some() || now - tag.record.last_seen >= interval) {
                tag.check_in();
            } else {
                continue;
            }
            self.push(&state, number);
        }
        state.most_pending = state.most_pending.max(pending);
    }
}
