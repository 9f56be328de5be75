-- One row for each forwarded request. `link` is the hash chain over the client's turns.
CREATE TABLE ledger_entries (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    link TEXT NOT NULL,
    length INTEGER NOT NULL,
    persona TEXT NOT NULL,
    memory TEXT NOT NULL,
    prefix TEXT NOT NULL,
    light INTEGER NOT NULL,
    bootstrap TEXT NOT NULL,
    created {real} NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX ledger_entries_by_link ON ledger_entries (tenant, link, created);
CREATE INDEX ledger_entries_by_prefix ON ledger_entries (tenant, prefix, light, created);

-- Forwarded system prompts, stored once however many entries use them.
CREATE TABLE ledger_bootstraps (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

-- Which entry a reply answered, found by what the reply said or by the provider's name for it.
CREATE TABLE ledger_replies (
    tenant TEXT NOT NULL,
    name TEXT NOT NULL,
    entry TEXT NOT NULL,
    created {real} NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, name, entry)
);
