"""Says which files are not memory: the agents' scratch files, and those that `search.exclude` names."""

from collections.abc import Iterable, Mapping

from gateway.resources import load_data
from gateway.settings.clients import Profile
from gateway.settings.globs import Globs


def excluded_files(exclude: Iterable[str] = (), clients: Mapping[str, Profile] | None = None) -> Globs:
    """Returns the globs of every profile, since any client may share a workspace with an agent, and then `exclude`."""
    globs: list[str] = []
    for built_in in load_data("clients").values():
        globs += built_in.get("scratch", ())
    for profile in (clients or {}).values():
        globs += profile.scratch
    return Globs([*globs, *exclude])
