-- A workspace's Markdown, where several machines share it.
CREATE TABLE files (
    tenant TEXT NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    data {blob} NOT NULL,
    PRIMARY KEY (tenant, path)
);
