CREATE TABLE gateway (
    store BIGINT NOT NULL,
    gateway {id} NOT NULL,
    last_seen_at BIGINT NOT NULL,
    PRIMARY KEY (store, gateway)
) {keyed, rewritten};

CREATE TABLE command (
    store BIGINT NOT NULL,
    kind BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, kind, esl)
) {queue};

-- What a page showed until its next receipt; what it shows now is in its delivery. In the order of their ends, so that
-- writing appends and pruning cuts off the start. `since` is the end of the one before.
CREATE TABLE showing (
    store BIGINT NOT NULL,
    until BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    page BIGINT NOT NULL,
    since BIGINT NOT NULL,
    record {bytes} NOT NULL,
    PRIMARY KEY (store, until, esl, page)
) {keyed};

-- Receipts by the minute, for one day: each minute of the day has one row, which the next day overwrites.
CREATE TABLE glass_time (
    tenant BIGINT NOT NULL,
    minute_of_day BIGINT NOT NULL,
    store BIGINT NOT NULL,
    minute BIGINT NOT NULL,
    receipts BIGINT NOT NULL,
    total BIGINT NOT NULL,
    longest BIGINT NOT NULL,
    PRIMARY KEY (tenant, minute_of_day, store)
) {keyed, rewritten};
