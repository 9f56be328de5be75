"""Measures what splitting a bill by source adds to a tool-loop turn of 100,000 tokens. It fails above 10%.

The turn is only rewritten, traced, billed and stored here. With its relay included, the share is smaller.
"""

import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.billing.meter import running
from benchmarks.overhead import Requests
from gateway.assemble.bill import Charge, bill_of, split_bill
from gateway.assemble.tracing import trace_of
from gateway.runtime.auth import Caller
from gateway.runtime.rewrite import rewrite_request
from gateway.state.locations import DEFAULT_TENANT
from gateway.state.spending import add_spending
from gateway.wire import CHAT

MOST = 0.1


@click.command(help=__doc__)
@click.argument("captures", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(captures: Path) -> None:
    openings, later = Requests(captures).long_loops(100)
    turns, splits = [], []
    with running({"search": {"meaning": False}}, {}) as config:
        tenant = config.tenants[DEFAULT_TENANT]
        caller, database = Caller(config, tenant, {}), tenant.ledger.tables.database
        for body in openings:
            rewrite_request(caller, CHAT, body)
        for number, body in enumerate(later):
            began = time.thread_time()
            rewritten = rewrite_request(caller, CHAT, body)
            context, plan = rewritten.context, rewritten.plan
            bill = bill_of(context, plan, [], shadow=False)
            trace = replace(trace_of(context, plan, f"{number:024x}")[0], bill=bill)
            tenant.traces.add([trace])
            turns.append(time.thread_time() - began)
            with database.transaction():
                began = time.thread_time()
                direct = Charge(bill.tokens_direct, plan.cached_tokens.direct, bill.dollars_direct, 0)
                split_bill(context, plan, direct, Charge(bill.tokens_sent, bill.tokens_cached, bill.dollars_sent, 0))
                add_spending(database, "again", [trace])
                splits.append(time.thread_time() - began)
    turn, split = statistics.median(turns), statistics.median(splits)
    click.echo(
        f"Of {turn * 1000:.2f} ms for a turn of {rewritten.request.tokens:,} tokens, "
        f"the split and its rows take {split * 1000:.2f} ms: {split / turn:.1%}."
    )
    sys.exit(split / turn > MOST)


if __name__ == "__main__":
    main()
