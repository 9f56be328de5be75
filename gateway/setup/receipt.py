"""Keeps the record of what `gateway setup` changed for an agent, beside the backups. It holds no key."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from gateway.errors import SetupError
from gateway.settings.server import PROVIDER_PREFIX
from gateway.setup.editing.changes import Applied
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
class Receipt:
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


def read_receipt(agent: str) -> Receipt | None:
    path = receipt_path(agent)
    try:
        receipt = msgspec.json.decode(path.read_bytes(), type=Receipt)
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


def read_receipts() -> list[Receipt]:
    """Returns the receipt of each agent that is set up."""
    found = (read_receipt(path.parent.name) for path in sorted(setup_folder("").glob(f"*/{_NAME}")))
    return [receipt for receipt in found if receipt]


def settings_files() -> list[Path]:
    """Returns the settings file of each gateway that setup made. An unreadable receipt is `doctor`'s to report."""
    try:
        return [Path(receipt.settings) for receipt in read_receipts() if Path(receipt.settings).exists()]
    except SetupError:
        return []
