"""Works out what an agent's file would hold without the gateway, however it was edited or saved since setup."""

import re
from dataclasses import dataclass, replace
from typing import Any

from gateway.settings.server import AGENT_PREFIX, PROVIDER_PREFIX
from gateway.setup.agent import TWIN_SUFFIX, local_address
from gateway.setup.editing.changes import Applied, Change, at, strings_in
from gateway.setup.editing.file import ConfigFile
from gateway.setup.receipt import Receipt, checksum


@dataclass(frozen=True)
class Restored:
    file: ConfigFile
    overwritten: tuple[Change, ...] = ()
    """Holds setup's changes that the user has since replaced with values of their own."""
    in_use: tuple[str, ...] = ()
    """Names the entries that setup added, and that stay because the config has come to depend on them."""
    twins: tuple[str, ...] = ()
    """Names the direct twins that were taken out, and whose providers can serve in their place."""

    def redirected(self) -> tuple[ConfigFile, list[Change]]:
        """Returns the file with each use of a twin moved to the provider that it repeated, and those changes."""
        file, changes = self.file, []
        for twin in self.twins:
            for _ in _uses_of(twin, self.file.values):
                use = _uses_of(twin, file.values)[0]  # a change alters the paths through the same list item
                changes.append(Change(use.path, use.value.replace(twin, twin.removesuffix(TWIN_SUFFIX), 1)))
                file, _record = file.changed(changes[-1:])
        return file, changes


def without_gateway(now: ConfigFile, receipt: Receipt | None) -> Restored:
    if not (receipt and now.data):
        return Restored(now)
    record: tuple[Applied, ...] = ()
    unedited = None
    for edited in receipt.files:
        if edited.path == str(now.path):
            backup = receipt.backup_path(now.path)
            if checksum(now.data) == edited.checksum and backup.is_file():
                unedited = replace(now, data=backup.read_bytes())
            record = edited.changes

    # An entry that has to stay may depend on another, so this goes on until no more are needed.
    in_use: list[str] = []
    while True:
        removed = [applied for applied in record if _entry_name(applied.change) not in in_use]
        if unedited and not in_use:
            file, overwritten = unedited, tuple[Change, ...]()
        else:
            file, overwritten = now.reverted(removed)
            file = _with_direct_urls(file, receipt)
        twins, needed = [], []
        for applied in removed:
            name = _entry_name(applied.change)
            if _is_plain_twin(applied.change, now.values):
                twins.append(name)
            elif name and _uses_of(name, file.values):
                needed.append(name)
        if not needed:
            return Restored(file, overwritten, tuple(in_use), tuple(twins))
        in_use += needed


def _entry_name(change: Change) -> str:
    """Returns the name of an entry that setup added for its own use, such as a direct twin, and otherwise nothing."""
    name = change.path[-1]
    return name if change.owned and isinstance(name, str) else ""


def _uses_of(name: str, values: Any) -> list[Change]:
    """Returns each value that refers to an entry: by its name alone, as `NAME/model`, or as `custom:NAME`."""
    uses = []
    for path, text in strings_in(values):
        if text.strip().removeprefix("custom:").partition("/")[0] == name:
            uses.append(Change(path, text))
    return uses


def _is_plain_twin(change: Change, values: Any) -> bool:
    """Tells whether an entry is a direct twin that is as setup wrote it, beside the provider that it repeats."""
    name = _entry_name(change)
    if not name.endswith(TWIN_SUFFIX) or at(values, *change.path) != change.value:
        return False
    return at(values, *change.path[:-1], name.removesuffix(TWIN_SUFFIX)) is not None


def _with_direct_urls(file: ConfigFile, receipt: Receipt) -> ConfigFile:
    """Replaces the gateway's URLs wherever they stand: under a new name or spelling, or in a copy of an entry."""
    text = file.text
    gateway = rf"http://{local_address(receipt.address)}(?:{AGENT_PREFIX}[\w.-]+)?{PROVIDER_PREFIX}"
    for prefix in sorted(receipt.upstreams, key=len, reverse=True):
        parts = re.split(rf"{gateway}{re.escape(prefix)}(?![\w.-])", text)
        text = receipt.upstreams[prefix].join(parts)
    return file.with_text(text)


def keys_that_point_at(address: str, file: ConfigFile) -> list[str]:
    """Returns the keys whose values hold a URL at the address."""
    pattern = re.compile(local_address(address))
    values = file.values if file.data else {}
    return [str(Change(path, None)) for path, text in strings_in(values) if pattern.search(text)]
