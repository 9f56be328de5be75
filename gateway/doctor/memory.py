"""Checks of the workspaces, and of the model that searches them by meaning."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from gateway.doctor.context import DoctorContext
from gateway.doctor.finding import FOR_A_SERVICE, Finding
from gateway.doctor.guesses import guesses
from gateway.errors import GatewayError
from gateway.memory.embeddings.models import Models
from gateway.memory.workspace.registry import CorpusRegistry
from gateway.state import is_postgresql
from gateway.state.files import OWN_FOLDER
from gateway.state.locations import DEFAULT_TENANT, open_files

_MAX_NAMED = 5


def workspaces(context: DoctorContext) -> Iterator[Finding]:
    for tenant, folder in context.folders.items():
        try:
            findings = list(_workspace(context, tenant, folder))
        except GatewayError as error:
            findings = [Finding("failed", str(error))]
        yield from (Finding(each.verdict, context.whose(tenant) + each.message) for each in findings)


def _workspace(context: DoctorContext, tenant: str, folder: Path | None) -> Iterator[Finding]:
    # Read the folder directly, because opening it on PostgreSQL would import it for every replica to serve.
    database = context.database if context.database and not folder else context.scratch
    files = open_files(database, tenant, folder)
    if files is None:
        yield Finding("ok", "None is set: only a MEMORY.md that a client embeds is searched, and nothing is recorded.")
        return
    keywords_only = context.settings.search.model_copy(update={"meaning": False})
    with closing(CorpusRegistry(keywords_only, None, context.settings.clients)) as registry:
        workspace = registry.workspace(files, tenant, extras=tenant == DEFAULT_TENANT)
        workspace.load()
    corpus, name = workspace.corpus, folder or "The workspace in the database"
    context.chinese_shares.append(corpus.snapshot.index.chinese_share)
    problems = sorted(workspace.problems.items())
    yield from (Finding("failed", f"{path} cannot be read: {why}") for path, why in problems[:_MAX_NAMED])
    if len(problems) > _MAX_NAMED:
        yield Finding("failed", f"{len(problems) - _MAX_NAMED:,} more files cannot be read.")
    is_written = context.settings.memory.record and not is_postgresql(context.settings.state)
    if folder and is_written and not _is_writable(folder):
        yield Finding("failed", f"{folder / OWN_FOLDER} cannot be written. Allow it, or set memory.record: false.")
    if corpus.size:
        yield Finding("ok", f"{name} holds {corpus.size:,} entries, of {corpus.tokens:,} tokens.")
    else:
        yield Finding("warning", f"{name} has no notes in MEMORY.md or memory/. Check that --workspace is right.")
    yield from guesses(workspace, files, folder)


def _is_writable(folder: Path) -> bool:
    own = folder / OWN_FOLDER
    nearest = next(place for place in (own, *own.parents) if place.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def model(context: DoctorContext) -> Iterator[Finding]:
    """Loads and tries the embedding model as the server would, downloading it if needed."""
    search = context.settings.search
    if not (search.enabled and search.meaning):
        yield Finding("ok", "Meaning search is off, so none is needed.")
        return
    with closing(Models(search)) as models:
        for share in context.chinese_shares or [0.0]:
            models.encoder(share, None)
        models.reranker()
        if not models.failing:
            yield Finding("ok", models.state)
        elif search.model == "auto" and not search.reranker:
            fix = f"{FOR_A_SERVICE} Or set search.model to a folder that holds the model."
            yield Finding("warning", f"{models.state} {fix}")
        else:
            yield Finding("failed", f"{models.state} Check search.model, search.endpoint and search.reranker.")
