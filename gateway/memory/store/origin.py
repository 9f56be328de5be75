"""Links memories to the requests that recorded them. It matches by time, so it needs no stored id."""

from gateway.memory.store import Memory
from gateway.state.trace import Trace
from gateway.state.traces import Traces

_RECORDING_TOOL = "record_to_memory"
# A memory's time is stored to the millisecond.
_PRECISION = 0.0011
_LONGEST_REQUEST_SECONDS = 900
_MAX_CANDIDATES = 50


def was_recorded_by(memory: Memory, trace: Trace) -> bool:
    """Returns whether the memory has the request's own time, or the model recorded it during the request."""
    delay = memory.time.timestamp() - trace.created
    return abs(delay) < _PRECISION or (_RECORDING_TOOL in trace.tool_calls and 0 < delay <= trace.seconds)


def origin_of(memory: Memory, traces: Traces) -> Trace | None:
    """Returns the trace of the request that recorded the memory, if there was one and it is still kept."""
    time = memory.time.timestamp()
    before, after = (f"{max(0, int(each * 1e6)):014x}" for each in (time + _PRECISION, time - _LONGEST_REQUEST_SECONDS))
    candidates = traces.newest(_MAX_CANDIDATES, before=before, after=after)
    return next((trace for trace in candidates if was_recorded_by(memory, trace)), None)
