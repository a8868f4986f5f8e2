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
