CREATE TABLE deployment (
    one BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    secret TEXT NOT NULL,
    -- It is an old copy, so the glass may show what it does not know of.
    restored BOOLEAN NOT NULL DEFAULT FALSE,
    -- When that copy was made, if it is known.
    copied_at BIGINT,
    last_tenant BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE tenant (
    tenant BIGINT PRIMARY KEY,
    id {id} NOT NULL UNIQUE,
    library_version BIGINT NOT NULL DEFAULT 0,
    last_job BIGINT NOT NULL DEFAULT 0,
    last_store BIGINT NOT NULL DEFAULT 0,
    history_days BIGINT NOT NULL
);

CREATE TABLE api_key (
    hash {id} PRIMARY KEY,
    tenant BIGINT NOT NULL,
    id {id} NOT NULL,
    record TEXT NOT NULL,
    revoked_at BIGINT,
    UNIQUE (tenant, id)
) {keyed};

-- What a tenant has one version of: ESL types, ECC models, fonts, pictures, drafts, settings, rules and bridges.
CREATE TABLE library_part (
    tenant BIGINT NOT NULL,
    kind {id} NOT NULL,
    id {id} NOT NULL,
    record TEXT NOT NULL,
    file {bytes},
    PRIMARY KEY (tenant, kind, id)
);

CREATE TABLE bridge_use (
    tenant BIGINT NOT NULL,
    bridge {id} NOT NULL,
    is_write BOOLEAN NOT NULL,
    used_at BIGINT NOT NULL,
    used_by TEXT NOT NULL,
    PRIMARY KEY (tenant, bridge, is_write)
) {keyed};

-- A version without a record deletes the design.
CREATE TABLE design (
    tenant BIGINT NOT NULL,
    id {id} NOT NULL,
    version BIGINT NOT NULL,
    record TEXT,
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
    esls BIGINT NOT NULL DEFAULT 0,
    -- When the simulator's radio has sent all that it has booked.
    air_free_at BIGINT NOT NULL DEFAULT 0,
    -- Its histories are whole from this time on, and its link changes after this stamp.
    pruned_until BIGINT NOT NULL,
    pruned_stamp BIGINT NOT NULL DEFAULT 0,
    UNIQUE (tenant, id)
) {keyed, rewritten};
