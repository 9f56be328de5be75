-- The limits whose owner has been warned in chat. As in limit_lifts, `tenant` names the limit and `day` a day or a month.
CREATE TABLE limit_warnings (
    tenant TEXT NOT NULL,
    day TEXT NOT NULL,
    dollars {real} NOT NULL,
    PRIMARY KEY (tenant, day, dollars)
);
