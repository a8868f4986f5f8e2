-- A deleted item keeps its row, for its price history and to refuse late messages.
CREATE TABLE item (
    store BIGINT NOT NULL,
    item_id {id} NOT NULL,
    deleted BOOLEAN NOT NULL,
    last_price_change BIGINT,
    -- What its last change was marked with, or empty. An import reads these and not the records.
    tag TEXT NOT NULL,
    -- Its name, as searches compare it.
    search TEXT NOT NULL,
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
