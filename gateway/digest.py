"""Short stable names for text, the same in every process and release."""

import hashlib


def digest(*parts: str | bytes) -> str:
    """128 bits of SHA-256 over the parts, in hex. Lone surrogates are allowed."""
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass")
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()[:32]
