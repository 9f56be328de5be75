"""Records what setup changed for an agent, without any key, and works out from that its files without the gateway."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from gateway.errors import SetupError
from gateway.settings.server import AGENT_PREFIX, PROVIDER_PREFIX
from gateway.setup.agent import TWIN_SUFFIX, local_address
from gateway.setup.editing import Applied, Change, ConfigFile, at, strings_in
from gateway.state import state_folder
from gateway.state.locations import DEFAULT_TENANT

_NAME = "receipt.json"


@dataclass(frozen=True)
class EditedFile:
    path: str
    checksum: str
    """Gives the hash of the file as setup left it."""
    changes: tuple[Applied, ...]


@dataclass(frozen=True)
class SetupReceipt:
    """Records one agent's setup. It is saved to disk, so fields may be added but never renamed or removed."""

    agent: str
    config: str
    settings: str
    settings_checksum: str | None
    """Gives the hash of the gateway's settings while they hold only what setup wrote, and is otherwise None."""
    files: tuple[EditedFile, ...]
    own_files: tuple[str, ...]
    upstreams: dict[str, str]
    senders: tuple[str, ...]
    """Holds the owners that setup found for the top-level workspace."""
    service_file: str | None
    created: float
    address: str = ""
    """Gives the gateway's URL, with no path."""
    agents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Holds the owners that setup found for each entry that it wrote under `agents`."""
    kept_entries: tuple[str, ...] = ()
    """Names the entries that an earlier setup added to the agent's config, and that the user has made their own."""

    def owners_offered(self, section: str) -> tuple[str, ...]:
        return self.senders if section == DEFAULT_TENANT else self.agents.get(section, ())

    def backup_path(self, file: Path) -> Path:
        name = file.name.lstrip(".")
        if file.parent != Path(self.config).parent:  # each assistant has files of the same names
            name += f".{checksum(bytes(file))[:8]}"
        return setup_folder(self.agent) / f"{name}.backup"

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self))


def setup_folder(agent: str) -> Path:
    return state_folder(None) / "setup" / agent


def receipt_path(agent: str) -> Path:
    return setup_folder(agent) / _NAME


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_receipt(agent: str) -> SetupReceipt | None:
    path = receipt_path(agent)
    try:
        receipt = msgspec.json.decode(path.read_bytes(), type=SetupReceipt)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError) as error:
        remedy = f"Copy the backup in {path.parent} over the agent's config, then delete that folder."
        raise SetupError(f"The record of an earlier setup, {path}, cannot be read ({error}). {remedy}") from None
    if receipt.address:
        return receipt
    # A receipt with no address has it in the URLs that were written.
    written = re.search(rf'(http://[^/"]+){PROVIDER_PREFIX}', receipt.encoded().decode())
    return replace(receipt, address=written[1] if written else "http://127.0.0.1:0")


def read_receipts() -> list[SetupReceipt]:
    """Returns the receipt of each agent that is set up."""
    found = (read_receipt(path.parent.name) for path in sorted(setup_folder("").glob(f"*/{_NAME}")))
    return [receipt for receipt in found if receipt]


def settings_files() -> list[Path]:
    """Returns the settings file of each gateway that setup made. An unreadable receipt is `doctor`'s to report."""
    try:
        return [Path(receipt.settings) for receipt in read_receipts() if Path(receipt.settings).exists()]
    except SetupError:
        return []


@dataclass(frozen=True)
class RestoredFile:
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


def without_gateway(now: ConfigFile, receipt: SetupReceipt | None) -> RestoredFile:
    if not (receipt and now.data):
        return RestoredFile(now)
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
            return RestoredFile(file, overwritten, tuple(in_use), tuple(twins))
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


def _with_direct_urls(file: ConfigFile, receipt: SetupReceipt) -> ConfigFile:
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
