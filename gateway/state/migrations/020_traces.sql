-- Ids sort by time.
CREATE TABLE traces (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    created {real} NOT NULL,
    size INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- A hook's diffs, which most traces have in common.
CREATE TABLE trace_diffs (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    used {real} NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- Sums by the hour, which outlive the traces.
CREATE TABLE totals (
    tenant TEXT NOT NULL,
    hour BIGINT NOT NULL,
    model TEXT NOT NULL,
    shadow INTEGER NOT NULL,
    requests BIGINT NOT NULL,
    light BIGINT NOT NULL,
    measured BIGINT NOT NULL,
    assumed BIGINT NOT NULL,
    tokens_direct BIGINT NOT NULL,
    tokens_sent BIGINT NOT NULL,
    tokens_cached BIGINT NOT NULL,
    dollars_direct {real} NOT NULL,
    dollars_whole {real} NOT NULL,
    dollars_sent {real} NOT NULL,
    PRIMARY KEY (tenant, hour, model, shadow)
);
