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
