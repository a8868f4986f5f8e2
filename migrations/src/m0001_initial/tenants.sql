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
