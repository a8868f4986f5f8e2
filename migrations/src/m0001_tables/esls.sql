-- One that has been removed keeps its row, for subscribers and its history. It keeps its barcode too, unless it has moved.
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
    department TEXT,
    removed BOOLEAN NOT NULL,
    moved BOOLEAN NOT NULL,
    PRIMARY KEY (store, esl)
) {keyed};
CREATE UNIQUE INDEX esl_by_barcode ON esl (tenant, barcode) WHERE NOT moved;
CREATE INDEX esl_moved ON esl (store, barcode) WHERE moved;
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
    forced_design {id},
    record TEXT NOT NULL,
    PRIMARY KEY (store, link)
) {keyed, rewritten};

CREATE TABLE link_item (
    store BIGINT NOT NULL,
    item_id {id} NOT NULL,
    esl BIGINT NOT NULL,
    link BIGINT NOT NULL,
    PRIMARY KEY (store, item_id, esl)
) {keyed};
CREATE INDEX link_item_in_chain ON link_item (item_id, store, esl) WHERE link > 0;

-- The ESLs that an item has been taken off, to find its display history.
CREATE TABLE past_link_item (
    store BIGINT NOT NULL,
    item_id {id} NOT NULL,
    esl BIGINT NOT NULL,
    PRIMARY KEY (store, item_id, esl)
) {keyed};

-- In the order of the store's clock, so that writing only ever appends.
CREATE TABLE link_change (
    store BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    place BIGINT NOT NULL,
    link BIGINT NOT NULL,
    esl BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    by_rule BOOLEAN NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (store, stamp, place)
) {keyed};
CREATE INDEX link_change_by_link ON link_change (store, link, stamp, place) WHERE link > 0;

CREATE TABLE esl_alias (
    store BIGINT NOT NULL,
    alias {id} NOT NULL,
    barcode {id} NOT NULL,
    PRIMARY KEY (store, alias)
) {keyed};
