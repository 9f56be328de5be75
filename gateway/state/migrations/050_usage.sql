-- How much each recorded memory is used. A use adds a weight that doubles with every half-life since a fixed day,
-- so uses can be added in any order, by any replica, and are scaled to the present when they are read.
CREATE TABLE memory_use (
    tenant TEXT NOT NULL,
    memory_id TEXT NOT NULL,
    weight {real} NOT NULL,
    PRIMARY KEY (tenant, memory_id)
);

-- What the user worked on each day: the count of turns, and which of 65,536 hash buckets their words fell in.
CREATE TABLE day_use (
    tenant TEXT NOT NULL,
    day INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    buckets {blob} NOT NULL,
    PRIMARY KEY (tenant, day)
);
