"""Defines the settings for the bootstrap, search, recording, recall and forgetting."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from gateway.settings.section import FolderOrUrl, Glob, LocalPath, PluginName, SettingsGroup, beside_the_file

Strategy = Literal["conservative", "balanced", "aggressive", "custom"]
_CENTURY = 36_500


class BootstrapSettings(SettingsGroup):
    casual_light: bool = True
    """Send a casual turn with the light bootstrap, where that is cheaper. When off, every turn is full."""
    hooks: tuple[PluginName, ...] = ("index_memory",)
    """Built-in names, entry-point names or paths to .py files, run in order."""
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Options for each hook, by its name or its file's stem."""
    hook_seconds: float = Field(2.0, gt=0)
    """How long one hook may run before its edits are discarded."""
    core: bool = True
    """Send the rules, preferences and profile in memory with every task. When off, only what you pin or mark."""
    core_tokens: int | None = Field(None, ge=0)
    """The cap on the core. By default about half of MEMORY.md, and as much more as the rules need."""
    core_always: tuple[str, ...] = ()
    """Headings in MEMORY.md, or words from its lines, that are always sent. `gateway audit` shows the result."""
    core_on_demand: tuple[str, ...] = ()
    """Headings, or words from lines, that are sent only when a search finds them."""
    rules_tokens: int = Field(250, ge=0)
    """The cap on the rules and style that a light turn carries. It does not limit the core."""
    casual_phrases: tuple[str, ...] = ()
    """More phrases that count as casual."""
    task_phrases: tuple[str, ...] = ()
    """Phrases that always make a turn a task."""


def _folder_beside_the_file(name: str, info: ValidationInfo) -> str:
    """Resolves a model's folder. A hub name looks like a path, so it must be an explicit path or must exist."""
    folder = beside_the_file(name, info)
    return str(folder) if name.startswith((".", "~")) or ("/" in name and folder.is_dir()) else name


ModelName = Annotated[str, Field(min_length=1), AfterValidator(_folder_beside_the_file)]


class SearchSettings(SettingsGroup):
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


class ModelSettings(SettingsGroup):
    url: str = Field(pattern=r"^https?://[^\s/]+\S*$")
    """Gives an OpenAI-compatible endpoint with its version path, such as http://127.0.0.1:8080/v1."""
    name: str
    """Names the model to request."""
    api_key_env: str | None = None
    """Names the environment variable that holds the API key."""


class MemorySettings(SettingsGroup):
    mode: Literal["auto", "static_control", "agent_control", "both"] = "auto"
    """With auto, the gateway searches and the model changes memory with tools. With static_control the model gets no
    tools, with agent_control it does everything with them, and with both it gets all of them beside the gateway's work.
    """
    record: Literal["auto"] | bool = "auto"
    """Writes facts worth keeping to memory/gateway/, which needs a workspace. With auto, an agent that keeps its own
    memory is left to do so; true records for it too, and false records nothing.
    """
    print_hint: bool = False
    """Prints what was retrieved to the console."""
    threshold: float = Field(default=0.5, ge=0, le=1)
    """Sets the weight that a turn needs to be recorded. It rises by up to 0.1 as the store fills."""
    keywords: tuple[str, ...] = ()
    """Lists your own words that make a statement worth recording, such as a project's name."""
    model: ModelSettings | None = None
    """Configures a model that records, corrects and forgets for a client without tools: {url, name, api_key_env}."""


class RecallSettings(SettingsGroup):
    enabled: bool = True
    """Occasionally asks the model to mention one memory unprompted."""
    probability: float = Field(0.15, ge=0.05, le=0.5)
    """Sets the base probability of a recall on a turn, from 0.05 to 0.5."""
    cooldown_hours: float = Field(72.0, ge=0, le=24 * 365)
    """Sets how many hours pass before any conversation may recall the same memory again."""


class ValueWeights(SettingsGroup):
    type: float = Field(default=0.2, ge=0, le=1)
    """Weighs a memory's type."""
    access: float = Field(default=0.3, ge=0, le=1)
    """Weighs how often it is used."""
    relevance: float = Field(default=0.3, ge=0, le=1)
    """Weighs its relevance to current work."""
    links: float = Field(default=0.2, ge=0, le=1)
    """Weighs its links to other memories."""

    @model_validator(mode="after")
    def _not_all_zero(self) -> Self:
        if not self.type + self.access + self.relevance + self.links:
            raise ValueError("at least one weight must be above 0")
        return self


class ForgetSettings(SettingsGroup):
    strategy: Strategy = "balanced"
    """Chooses the weights for a memory's value: conservative, balanced, aggressive or custom."""
    weights: ValueWeights = Field(default_factory=ValueWeights)
    """Sets the weights of the custom strategy. They are scaled to add up to 1."""
    max_memories: int | None = Field(default=5000, ge=0)
    """Forgetting starts when more memories than this are recorded. With null, nothing is forgotten automatically."""
    important: float = Field(default=0.7, ge=0, le=1)
    """A memory of this importance or more is forgotten only when you confirm it."""
    compress_after_days: float | None = Field(default=30, ge=0)
    """Memories are compressed in the background at this age. With null, only `gateway memory compress` does it."""
    compress_length: int = Field(default=200, ge=1)
    """Sets how many characters a memory of weight 1 keeps for its thoughts, and for each part of its context."""
    summarise: bool = False
    """Lets memory.model summarise merged memories. A summary that drops a name, number or date is rejected."""
    cold_storage: FolderOrUrl | None = None
    """Names a folder or fsspec URL for the old part of the journal. With null, it stays in the workspace."""
    cold_after_days: float = Field(default=90, ge=0, le=_CENTURY)
    """A change moves to cold storage at this age."""
    purge_after_days: float | None = Field(default=None, gt=0, le=_CENTURY)
    """Changes leave the journal for good at this age. With null, they stay."""
