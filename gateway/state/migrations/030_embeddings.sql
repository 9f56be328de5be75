-- A cache: every row can be made again from the Markdown. `passage` is a digest of the text that was embedded.
CREATE TABLE embeddings (
    tenant TEXT NOT NULL,
    passage TEXT NOT NULL,
    model TEXT NOT NULL,
    embedding {vector} NOT NULL,
    words {blob} NOT NULL,
    used {real} NOT NULL,
    PRIMARY KEY (tenant, passage, model)
);
