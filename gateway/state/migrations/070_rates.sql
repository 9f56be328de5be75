-- For each tenant with a rate limit, the time until which its requests so far have paid.
CREATE TABLE rates (
    tenant TEXT PRIMARY KEY,
    paid_until {real} NOT NULL
);
