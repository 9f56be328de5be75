"""Settings of the search pass."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from gateway.settings.globs import Glob
from gateway.settings.section import LocalPath, PluginName, Section


def _folder_beside_the_file(name: str, info: ValidationInfo) -> str:
    """Resolves a model's folder. A hub name looks like a path, so it must be an explicit path or must exist."""
    folder: Path = (info.context or {}).get("folder", Path.cwd()) / Path(name).expanduser()
    return str(folder) if name.startswith((".", "~")) or ("/" in name and folder.is_dir()) else name


ModelName = Annotated[str, Field(min_length=1), AfterValidator(_folder_beside_the_file)]


class SearchSettings(Section):
    enabled: bool = True
    """Search memory on task turns. When off, MEMORY.md is sent whole."""
    budget_tokens: int = Field(1000, ge=0)
    """The most that one turn injects, framing included."""
    threshold: float = Field(0.5, ge=0, le=1)
    """How sure the search must be that a prompt needs memory. Lower it to inject more often."""
    max_dated: int | None = Field(None, ge=0)
    """The most dated memories in one turn; null leaves it to the budget."""
    max_undated: int | None = Field(None, ge=0)
    """The most snippets of standing knowledge in one turn; null leaves it to the budget."""
    folders: tuple[LocalPath, ...] = ()
    """More folders of Markdown to search, such as an Obsidian vault or a Notion export."""
    exclude: tuple[Glob, ...] = ()
    """Files that are not memory, as in .gitignore, such as memory/drafts/**. Agents' scratch files never are."""
    sources: tuple[PluginName, ...] = ()
    """Plugins that are asked on each search: entry-point names, or paths to .py files."""
    meaning: bool = True
    """Search by meaning as well as by keywords."""
    model: ModelName = "auto"
    """The embedding model: auto (by the notes' language), english, multilingual, a Hugging Face name, or a folder."""
    endpoint: str | None = Field(None, pattern=r"^https?://\S+$")
    """An OpenAI-compatible base URL that runs `model` instead. Notes and prompts are sent to it."""
    api_key_env: str | None = None
    """The environment variable that holds the endpoint's key."""
    reranker: ModelName | None = None
    """A cross-encoder that reorders the best lines, such as cross-encoder/ms-marco-MiniLM-L6-v2. Slow."""

    @model_validator(mode="after")
    def _endpoint_names_its_model(self) -> Self:
        if self.endpoint and self.model in ("auto", "english", "multilingual"):
            raise ValueError("search.endpoint needs search.model: give the name of the endpoint's embedding model")
        return self
