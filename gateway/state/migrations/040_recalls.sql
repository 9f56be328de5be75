-- One row for each memory that has been recalled. It holds the chunk's key, never its text.
CREATE TABLE recalls (
    tenant TEXT NOT NULL,
    chunk TEXT NOT NULL,
    recalled_at {real} NOT NULL, -- seconds since 1970
    welcome {real} NOT NULL, -- 1 at first, then moved by the user's reactions
    awaiting INTEGER NOT NULL, -- 1 until the reaction to the latest recall is known
    PRIMARY KEY (tenant, chunk)
);
