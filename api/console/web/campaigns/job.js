// One job, live: its counts and failures, and stopping, retrying or rolling it back.

import { ERRORS, found, gql, mutate, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { coalesced, persist, subscribe } from "../core/live.js";
import { go, to } from "../core/place.js";
import { may } from "../core/session.js";
import { counted, moment, spoken } from "../core/words.js";
import { button } from "../parts/controls.js";
import { askFirst } from "../parts/dialog.js";
import { card, facts, figures, heading, link, muted, pagedTable, stack, stateBadge } from "../parts/layout.js";
import { addressOf, hasEnded, JOB, numberOf, progressOf, titleOf } from "./jobs.js";

const READ = gql`query($id: ID!) { job(id: $id) { ...Progress } } ${JOB}`;
const CHANGES = gql`subscription($id: ID!) { jobUpdated(id: $id) { ...Progress } } ${JOB}`;
const FAILURES = gql`query($id: ID!, $after: String) { job(id: $id) { failures(after: $after) {
  nodes { storeId itemId barcode code message } pageInfo { hasNextPage endCursor } } } }`;
const CANCEL = gql`mutation($id: ID!) { jobCancel(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;
const RETRY = gql`mutation($id: ID!) { jobRetry(id: $id) { job { id } userErrors { ...Errors } } } ${ERRORS}`;
const ROLLBACK = gql`mutation($id: ID!) { jobRollback(id: $id) { job { id } userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(payload: Api.JobPayload) => void} */
export const open = ({ job }) => go(addressOf(found(job, "such job")));

/** @type {(id: string) => Promise<HTMLElement>} */
export const failuresOf = (id) =>
  pagedTable(
    ["Store", "Item or ESL", "Cause", "Message"],
    async (after) => found((await query(FAILURES, { id, after })).job, "such job").failures,
    ({ storeId, itemId, barcode, code, message }) => [storeId, barcode ?? itemId, spoken(code), message],
    muted("No row has failed."),
  );

/** @type {(job: Api.Job) => HTMLElement} */
export const countsOf = (job) =>
  figures({
    Rows: job.total,
    Succeeded: job.succeeded,
    Changed: job.changed,
    Skipped: job.skipped,
    Failed: job.failed,
  });

/** @type {(id: string, signal: AbortSignal, show: (job: Api.Job) => void) => void} */
export function followJob(id, signal, show) {
  const end = new AbortController();
  subscribe(CHANGES, {
    signal: AbortSignal.any([signal, end.signal]),
    variables: () => ({ id }),
    onData({ jobUpdated }) {
      if (hasEnded(jobUpdated)) end.abort();
      show(jobUpdated);
    },
  });
}

/** @type {(job: Api.Job) => import("../core/dom.js").Child} */
function actions(job) {
  const { id } = job;
  if (!may(job.kind === "SET_ITEMS" ? "editItems" : "link")) return null;
  if (!hasEnded(job)) {
    return askFirst("Stop", "Stop it?", "What it has done stays, until you roll it back.", () =>
      mutate(CANCEL, { id }),
    );
  }
  return (
    !job.dryRun && [
      job.failed > 0 && button("Retry the failed rows", async () => open((await mutate(RETRY, { id })).jobRetry)),
      job.changed > 0 &&
        job.kind !== "ROLLBACK" &&
        askFirst(
          "Roll back",
          `Roll back ${counted(job.changed, "change")}?`,
          "Whatever has been changed since is left alone.",
          async () => open((await mutate(ROLLBACK, { id })).jobRollback),
        ),
    ]
  );
}

/** @type {import("../core/place.js").Page} */
export async function jobPage({ ids: [id], signal }) {
  const [top, body, failures] = [h("div"), stack(), stack()];
  const listFailures = coalesced(() => persist(signal, async () => fill(failures, await failuresOf(id))));
  const shown = { state: "", failed: -1 };
  function show(/** @type {Api.Job} */ job) {
    if (job.state !== shown.state) {
      fill(top, heading(titleOf(job), [link(to("campaigns"), "Campaigns"), " ", stateBadge(job.state)], actions(job)));
    }
    if (job.failed !== shown.failed) listFailures();
    Object.assign(shown, { state: job.state, failed: job.failed });
    fill(
      body,
      countsOf(job),
      card(
        "",
        progressOf(job),
        facts({
          Stores: job.storeIds.join(", "),
          Started: `${moment(job.createdAt)}, by ${job.author}`,
          Ended: job.endedAt && moment(job.endedAt),
          Of: job.earlier && link(addressOf(job.earlier), `#${numberOf(job.earlier)}`),
        }),
        job.skipped > 0 &&
          muted("A row is skipped if its store lacks the item, no ESL shows it, or it has changed since."),
      ),
    );
  }
  const job = found((await query(READ, { id })).job, "such campaign");
  show(job);
  if (!hasEnded(job)) followJob(id, signal, show);
  return [top, body, card("Failures", failures)];
}
