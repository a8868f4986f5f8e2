-- An ESL whose label must be worked out again. Lane 0 is urgent, and `since` is the time of its oldest change.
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
    label {bytes} NOT NULL DEFAULT {no fields},
    problems TEXT,
    design {id},
    refresh_at BIGINT,
    delivery {bytes} NOT NULL DEFAULT {no fields},
    state BIGINT NOT NULL DEFAULT 0,
    -- Its place in the line for airtime, while a page can be handed out.
    turn BIGINT,
    tick_at BIGINT,
    -- Only this gateway is given its frames, if gateways name themselves.
    gateway {id},
    PRIMARY KEY (store, esl)
) {queue, rewritten};
-- Always true. It keeps a planner without statistics from taking this index for the primary key.
CREATE INDEX esl_status_by_stamp ON esl_status (store, stamp, esl) WHERE stamp > 0;
CREATE INDEX esl_status_by_turn ON esl_status (store, turn, esl, gateway) WHERE turn IS NOT NULL;
-- The merger waits for an outside renderer.
CREATE INDEX esl_status_held ON esl_status (store, esl) WHERE state = 3;
CREATE INDEX esl_status_by_tick ON esl_status (store, tick_at) WHERE tick_at IS NOT NULL;
CREATE INDEX esl_status_by_refresh ON esl_status (refresh_at, store) WHERE refresh_at IS NOT NULL;
CREATE INDEX esl_status_by_problems ON esl_status (store, problems) WHERE problems IS NOT NULL;

-- Each page has two slots: for its merged image, and for an ECC image that a Studio one has won over.
CREATE TABLE image (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    png {bytes} NOT NULL,
    PRIMARY KEY (store, esl, slot)
) {large, rewritten};

-- What outside renderers have last sent.
CREATE TABLE submission (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    track BIGINT NOT NULL,
    page BIGINT NOT NULL,
    record TEXT NOT NULL,
    png {bytes} NOT NULL,
    PRIMARY KEY (store, esl, track, page)
) {large, rewritten};

-- The last thing of each kind that outside renderers and bridges are to hear of an ESL.
CREATE TABLE notice (
    store BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    subject BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, esl, subject)
) {queue};
CREATE INDEX notice_by_stamp ON notice (store, subject, stamp, esl) WHERE stamp > 0;
