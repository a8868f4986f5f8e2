-- A record is a JSON document of a domain type. The columns beside it are keys, or are derived from it
-- for an index. Money lives in records as text, and times are microseconds since 1970.
-- A store's key has its tenant's in the high bits, so every key leads with the tenant.

CREATE TABLE deployment (
    one BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    secret TEXT NOT NULL
);

CREATE TABLE tenant (
    tenant BIGINT PRIMARY KEY,
    id {id} NOT NULL UNIQUE,
    library_version BIGINT NOT NULL DEFAULT 0,
    last_job BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE api_key (
    hash {id} PRIMARY KEY,
    tenant BIGINT NOT NULL,
    record TEXT NOT NULL,
    created_at BIGINT NOT NULL
) {keyed};

CREATE TABLE esl_type (
    tenant BIGINT NOT NULL,
    id {id} NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
) {keyed};

CREATE TABLE design (
    tenant BIGINT NOT NULL,
    id {id} NOT NULL,
    version BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, id, version)
);

CREATE TABLE pack (
    tenant BIGINT NOT NULL,
    version BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, version)
);

-- Every write to a store first raises its clock.
CREATE TABLE store (
    store BIGINT PRIMARY KEY,
    tenant BIGINT NOT NULL,
    id {id} NOT NULL,
    record TEXT NOT NULL,
    simulated BOOLEAN NOT NULL,
    clock BIGINT NOT NULL DEFAULT 0,
    UNIQUE (tenant, id)
) {keyed, rewritten};

-- A deleted item keeps its row, for its price history and to refuse late messages.
CREATE TABLE item (
    store BIGINT NOT NULL,
    item_id {id} NOT NULL,
    deleted BOOLEAN NOT NULL,
    last_price_change BIGINT,
    record TEXT NOT NULL,
    PRIMARY KEY (store, item_id)
) {keyed, rewritten};

CREATE TABLE item_code (
    store BIGINT NOT NULL,
    code {id} NOT NULL,
    item_id {id} NOT NULL,
    PRIMARY KEY (store, code, item_id)
) {keyed};

-- In order of time, so that writing only ever appends. An item's entries are chained by `previous`.
CREATE TABLE price_history (
    store BIGINT NOT NULL,
    since BIGINT NOT NULL,
    item_id {id} NOT NULL,
    price TEXT,
    previous BIGINT,
    PRIMARY KEY (store, since, item_id)
) {keyed};

-- An ESL that has left its store keeps its row, as a tombstone for subscribers.
CREATE TABLE esl (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    tenant BIGINT NOT NULL,
    barcode {id} NOT NULL,
    esl_type {id} NOT NULL,
    record TEXT NOT NULL,
    link BIGINT,
    asset {id},
    position BIGINT NOT NULL,
    removed BOOLEAN NOT NULL,
    PRIMARY KEY (store, esl)
) {keyed};
CREATE UNIQUE INDEX esl_by_barcode ON esl (tenant, barcode) WHERE NOT removed;
CREATE INDEX esl_by_asset ON esl (store, asset, position, esl) WHERE asset IS NOT NULL;

CREATE TABLE asset (
    store BIGINT NOT NULL,
    asset {id} NOT NULL,
    parent {id},
    record TEXT NOT NULL,
    PRIMARY KEY (store, asset)
) {keyed};
CREATE INDEX asset_by_parent ON asset (store, parent) WHERE parent IS NOT NULL;

CREATE TABLE link (
    store BIGINT NOT NULL,
    link BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, link)
) {keyed};

CREATE TABLE link_item (
    store BIGINT NOT NULL,
    item_id {id} NOT NULL,
    esl BIGINT NOT NULL,
    link BIGINT NOT NULL,
    PRIMARY KEY (store, item_id, esl)
) {keyed};

CREATE TABLE due (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    lane BIGINT NOT NULL,
    since BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (store, esl)
) {queue};
CREATE INDEX due_urgent ON due (store, esl) WHERE lane = 0;

-- It lies over the ESLs after (at_store, at_esl), up to the end of last_store. An empty type is every type.
CREATE TABLE wide_change (
    tenant BIGINT NOT NULL,
    last_store BIGINT NOT NULL,
    esl_type {id} NOT NULL,
    at_store BIGINT NOT NULL,
    at_esl BIGINT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (tenant, last_store, esl_type)
) {queue};

CREATE TABLE esl_status (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    -- The store's clock when a subscriber last had reason to hear of it.
    stamp BIGINT NOT NULL,
    pass BIGINT NOT NULL DEFAULT 0,
    label TEXT NOT NULL DEFAULT '{}',
    problems TEXT,
    refresh_at BIGINT,
    delivery TEXT NOT NULL DEFAULT '{}',
    state BIGINT NOT NULL DEFAULT 0,
    -- Its place in the line for airtime, while a page can be handed out.
    turn BIGINT,
    tick_at BIGINT,
    PRIMARY KEY (store, esl)
) {queue};
-- Always true. It keeps a planner without statistics from taking this index for the primary key.
CREATE INDEX esl_status_by_stamp ON esl_status (store, stamp, esl) WHERE stamp > 0;
CREATE INDEX esl_status_by_turn ON esl_status (store, turn, esl) WHERE turn IS NOT NULL;
CREATE INDEX esl_status_by_tick ON esl_status (store, tick_at) WHERE tick_at IS NOT NULL;
CREATE INDEX esl_status_by_refresh ON esl_status (store, refresh_at) WHERE refresh_at IS NOT NULL;
CREATE INDEX esl_status_by_problems ON esl_status (store, problems) WHERE problems IS NOT NULL;

CREATE TABLE image (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    page BIGINT NOT NULL,
    png {bytes} NOT NULL,
    PRIMARY KEY (store, esl, page)
) {large, rewritten};

CREATE TABLE job (
    tenant BIGINT NOT NULL,
    job BIGINT NOT NULL,
    request_id {id},
    plan TEXT NOT NULL,
    dry_run BOOLEAN NOT NULL,
    state BIGINT NOT NULL,
    counts TEXT NOT NULL,
    steps BIGINT NOT NULL DEFAULT 0,
    position BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    ended_at BIGINT,
    PRIMARY KEY (tenant, job)
);
CREATE UNIQUE INDEX job_by_request ON job (tenant, request_id) WHERE request_id IS NOT NULL;
CREATE INDEX job_by_end ON job (ended_at, tenant);

-- A job's own rows, which each of its stores gets.
CREATE TABLE job_chunk (
    tenant BIGINT NOT NULL,
    job BIGINT NOT NULL,
    chunk BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, job, chunk)
);

-- What one step left behind: the rows that failed, and the rows that would undo it.
CREATE TABLE job_step (
    tenant BIGINT NOT NULL,
    job BIGINT NOT NULL,
    step BIGINT NOT NULL,
    store_id {id} NOT NULL,
    failures TEXT,
    undo TEXT,
    PRIMARY KEY (tenant, job, step)
);
CREATE INDEX job_step_with_failures ON job_step (tenant, job, step) WHERE failures IS NOT NULL;
