"""Stores which lines are withheld, what each correction corrects, and which requests to forget were carried out.

The file holds ids and digests but no wording, so a purge has nothing to erase in it.
"""

from collections.abc import Callable
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from gateway.errors import WorkspaceError
from gateway.state.files import OWN_FOLDER, Files

PATH = f"{OWN_FOLDER}/changes.json"
CORRECTION_OF_NOTES = "a correction of your own notes"
"""The reason that a recorded correction carries."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class LineReference(_Record):
    """Names one line of the user's own files, so that it is found again after it has moved or been edited a little."""

    id: str
    path: str
    section: str = ""
    """A digest of its headings and parent, which tells it from the same words elsewhere in the file."""
    words: tuple[str, ...] = ()
    """A short digest of each of its words."""
    beside: tuple[str, ...] = ()
    """The ids of the other lines that already looked like an edit of it."""


class Withholding(LineReference):
    """Names a line that is kept from the model."""

    time: AwareDatetime


class Receipt(_Record):
    """Says what one plain request to forget removed, so that a resend of the turn removes nothing more."""

    time: AwareDatetime
    forgotten: tuple[str, ...] = ()
    """The ids of recorded memories."""
    withheld: tuple[str, ...] = ()
    """The place and id of each line of the user's own files."""
    words: tuple[str, ...] = ()
    """If nothing matched, a short digest of each word. Another replica may not have recorded the memory yet."""
    is_guess: bool = True
    """Whether an earlier release's rules took ordinary talk for the request."""


class ChangeLog(_Record):
    format: Literal[1] = 1
    withheld: tuple[Withholding, ...] = ()
    updates: dict[str, LineReference] = {}
    """Maps the id of each recorded correction to the line that it corrects."""
    receipts: dict[str, Receipt] = {}
    """By a digest of the conversation up to the turn, oldest first."""
    corrections: dict[str, tuple[str, ...]] = {}
    """An earlier release's links from a memory to lines. `upgrade` moves each to `updates` or `guessed`."""
    guessed: dict[str, tuple[str, ...]] = {}
    """The links that an earlier release's rules made. They are never sent."""


def read_log(files: Files) -> ChangeLog:
    """Returns the workspace's change log. Raises `WorkspaceError` if it exists and cannot be read."""
    try:
        return ChangeLog.model_validate_json(files.read(PATH).decode("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return ChangeLog()
    except OSError as error:
        raise WorkspaceError(f"{PATH} cannot be read: {error.strerror}. Check its permissions.") from error
    except (ValidationError, UnicodeError) as error:
        raise WorkspaceError(
            f"{PATH} is damaged or of a later format. Mend it, or delete it: withheld lines are then sent again."
        ) from error


def update_log(files: Files, change: Callable[[ChangeLog], dict[str, object]]) -> None:
    """Replaces the fields that `change` returns, atomically."""
    try:
        with files.lock():
            old = read_log(files)
            if (new := old.model_copy(update=change(old))) != old:
                files.write(PATH, new.model_dump_json(indent=1).encode())
    except OSError as error:
        raise WorkspaceError(f"{PATH} cannot be written: {error.strerror}. Check its permissions and disk.") from error
