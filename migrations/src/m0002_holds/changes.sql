-- While `restored` is set, this says that the keys have been put on hold already.
ALTER TABLE deployment ADD COLUMN keys_held BOOLEAN NOT NULL DEFAULT FALSE;
-- The first start after the last restore. New ESLs and stores take their first numbers from it.
ALTER TABLE deployment ADD COLUMN restored_at BIGINT;
ALTER TABLE api_key ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE store ADD COLUMN held_since BIGINT;

-- An item whose price comes from a backup, and has not been sent again.
CREATE TABLE held_item (
    store BIGINT NOT NULL,
    item_id {id} NOT NULL,
    PRIMARY KEY (store, item_id)
) {queue};

-- A store that is deleted, while its history is not.
CREATE TABLE deleted_store (
    store BIGINT PRIMARY KEY
);
INSERT INTO deleted_store (store)
SELECT store FROM (SELECT store FROM showing UNION SELECT store FROM link_change UNION SELECT store FROM price_history) AS used
WHERE store NOT IN (SELECT store FROM store);

-- Each store of each unfinished job.
CREATE TABLE job_line (
    tenant BIGINT NOT NULL,
    store_id {id} NOT NULL,
    dry_run BOOLEAN NOT NULL,
    job BIGINT NOT NULL,
    PRIMARY KEY (tenant, store_id, dry_run, job)
) {queue};
INSERT INTO job_line (tenant, store_id, dry_run, job)
SELECT tenant, stores.value, dry_run, job FROM job, {stores of the job} AS stores WHERE ended_at IS NULL;

ALTER TABLE job_step ADD COLUMN skips TEXT;
CREATE INDEX job_step_with_skips ON job_step (tenant, job, step) WHERE skips IS NOT NULL;

-- Every ESL is looked at once more, since format 1 may hold a simulator's receipt for real glass.
INSERT INTO wide_change (tenant, last_store, esl_type, at_store, at_esl, since)
SELECT tenant, (tenant + 1) * 16777216 - 1, '', tenant * 16777216, 0, {now} FROM tenant WHERE TRUE
ON CONFLICT (tenant, last_store, esl_type) DO UPDATE SET at_store = excluded.at_store, at_esl = 0;
