//! Makes the calls to the access point that the tags need, one call at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::access_point::{AccessPoint, Listing};
use super::record::Record;
use super::tag::{Step, Tag};
use super::tags::Tags;
use super::upload::Signature;
use super::{Outage, Timing, tag_type};

/// The whole list of tags is read this often, in case a push message was lost.
const SURVEYS: Duration = Duration::from_mins(5);

pub struct Radio<'a> {
    pub access_point: AccessPoint,
    pub tags: &'a Mutex<Tags>,
    pub timing: Timing,
}

struct Schedule {
    survey: Instant,
    sending: Instant,
    refusals: Outage,
    has_listed_all: bool,
}

impl Radio<'_> {
    pub async fn listen(&self) {
        let mut outage = Outage::default();
        loop {
            let hear = async {
                let mut pushes = self.access_point.pushes().await?;
                self.tags.lock().miss_pushes();
                self.tags.lock().wants_survey = true;
                outage.note("listening to the access point", Ok(()), self.timing).await;
                loop {
                    let records = pushes.next().await?;
                    records.into_iter().for_each(|record| self.tags.lock().hear(record));
                }
            };
            let ended = hear.await;
            self.tags.lock().miss_pushes();
            outage.note("listening to the access point", ended, self.timing).await;
        }
    }

    pub async fn work(&self) {
        let mut outage = Outage::default();
        let mut due = Schedule {
            survey: Instant::now(),
            sending: Instant::now(),
            refusals: Outage::default(),
            has_listed_all: false,
        };
        loop {
            match self.serve_next_tag(&mut due).await {
                Ok(false) => self.timing.tick().await,
                outcome => {
                    self.tags.lock().is_on_air = outcome.is_ok();
                    outage.note("calling the access point", outcome.map(drop), self.timing).await;
                }
            }
        }
    }

    /// Returns false if there was nothing to do.
    async fn serve_next_tag(&self, due: &mut Schedule) -> Result<bool> {
        self.tags.lock().give_up_overdue();
        if std::mem::take(&mut self.tags.lock().wants_survey) {
            due.survey = Instant::now();
        }
        let unlearnt = self.tags.lock().type_to_learn();
        let next = self.tags.lock().next(due.sending <= Instant::now());
        if due.survey <= Instant::now() {
            self.survey(due).await?;
        } else if let Some(code) = unlearnt {
            let tag_type = self.access_point.tag_type(code).await?;
            if tag_type.is_none() {
                tracing::warn!("{}", tag_type::unknown(code));
            }
            self.tags.lock().learn_type(code, tag_type);
        } else if let Some((mac, may_send)) = next {
            // The tag is read again after a failed call, because the call may still have had its effect.
            let read_again = |_: &_| _ = self.tags.lock().change(&mac, Tag::read_soon);
            let attended = self.attend(&mac, may_send).await.inspect_err(read_again);
            if !may_send {
                return attended.map(|()| true);
            }
            // Refusals are tracked as a separate outage, because a paused access point refuses uploads but still
            // answers other calls.
            due.refusals.note("sending to a tag", attended, self.timing).await;
            due.sending = Instant::now() + self.timing.pace;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads the list of tags. The tags that no result page reaches are read from a backup, but only once. After that,
    /// the access point pushes each new tag when it checks in.
    async fn survey(&self, due: &mut Schedule) -> Result<()> {
        let Listing { mut records, is_complete } = self.access_point.list_tags().await?;
        if !due.has_listed_all {
            if !is_complete {
                records = self.access_point.back_up_tags().await?;
            }
            tracing::info!("{} lists {} tags", self.access_point.url, records.len());
        }
        self.tags.lock().survey(records);
        due.has_listed_all = true;
        due.survey = Instant::now() + SURVEYS;
        Ok(())
    }

    async fn attend(&self, mac: &str, may_send: bool) -> Result<()> {
        self.tags.lock().change(mac, |tag| tag.is_stirred = false);
        let Some(record) = self.access_point.tag(mac).await? else {
            self.tags.lock().remove(mac);
            return Ok(());
        };
        let step = self.tags.lock().change(mac, |tag| tag.step(record.clone(), may_send, self.timing));
        let step = step.unwrap_or(Step::Rest);
        let is_taken = match step {
            Step::Rest => false,
            Step::Shown => {
                self.tags.lock().show(mac);
                false
            }
            Step::Fail(detail) => {
                self.tags.lock().fail(mac, detail);
                false
            }
            Step::Clear => self.access_point.clear_pending(mac).await.map(|()| true)?,
            Step::ForgetHash => self.access_point.forget_hash(mac).await.map(|()| true)?,
            Step::Flash(flash) => self.access_point.flash(mac, flash.pattern).await.map(|()| true)?,
            Step::Upload(signature) => self.upload(&record, signature).await?,
        };
        self.tags.lock().change(mac, |tag| match is_taken {
            true => tag.took(&step, record),
            // A push that arrived before the answer may be newer than the answer, so the tag is read again.
            false if tag.is_stirred => tag.read_soon(),
            false => {}
        });
        Ok(())
    }

    /// Returns true only if the tag's current frame was uploaded. The frame may be withdrawn or replaced during the
    /// call.
    async fn upload(&self, record: &Record, signature: Signature) -> Result<bool> {
        let mac = &record.mac;
        let held = || self.tags.lock().change(mac, |tag| tag.frame.as_ref().map(|it| (it.id.clone(), it.png.clone())));
        let Some(frame) = held().flatten() else { return Ok(false) };
        let tag_type = self.tags.lock().type_of(record).cloned().with_context(|| tag_type::unknown(record.hw_type));
        match tag_type.and_then(|it| Ok((it.rotation(record.rotate), it.jpeg(record.hw_type, &frame.1)?))) {
            Ok((rotation, jpeg)) => self.access_point.upload(record, signature, rotation, jpeg).await?,
            Err(unfit) => self.tags.lock().fail(mac, &format!("{unfit:#}")),
        }
        Ok(held().flatten() == Some(frame))
    }
}
