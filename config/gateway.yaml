# Every setting, at its default. A flag wins over this file, and edits take effect while the gateway runs.

upstream:
  # The model server, with its version path. A bare host gets /v1.
  url: null
  # The environment variable with the key to send. Without it, the client's key is passed on.
  api_key_env: null
  # How long the model server may stay silent.
  timeout_seconds: 900.0
  # What is left null comes from the built-in table, by model name and host.
  prices:
    # Dollars for a million fresh input tokens.
    per_million: null
    # What a cached token costs, as a share of a fresh one: 1 for no caching, 0 for a local model.
    read: null
    # What a token costs when it is written to the cache.
    write: null
    # The shortest prompt that is cached, in tokens.
    minimum: null
    # Seconds that an unused prefix stays cached.
    lifetime: null
  # Other model servers, each with `models` (such as ["claude-*"]) and the keys above. The first match wins.
  routes: []

# The folder with MEMORY.md and memory/. A relative path starts at this file's folder.
workspace: null

# Where a request names its end user, the workspace serves only these (ids, addresses or names).
owner: []

# The folder for the database and index, or a postgresql:// URL. By default, the user data folder.
state: null

# lean also loads a client's skills and deferred tools on demand.
preset: default

bootstrap:
  # Send a casual turn with the light bootstrap, where that is cheaper. When off, every turn is full.
  casual_light: true
  # Built-in names, entry-point names or paths to .py files, run in order.
  hooks: [index_memory]
  # Options for each hook, by its name or its file's stem.
  options: {}
  # How long one hook may run before its edits are discarded.
  hook_seconds: 2.0
  # The budget for standing rules, which are sent on every turn.
  rules_tokens: 200
  # More phrases that count as casual.
  casual_phrases: []
  # Phrases that always make a turn a task.
  task_phrases: []

search:
  # Search memory on task turns. When off, MEMORY.md is sent whole.
  enabled: true
  # The most that one turn injects, framing included.
  budget_tokens: 1000
  # How sure the gate must be that a prompt needs memory. Lower it to inject more often.
  threshold: 0.5
  # The most dated memories in one turn; null leaves it to the budget.
  max_dated: null
  # The most snippets of standing knowledge in one turn; null leaves it to the budget.
  max_undated: null
  # More folders of Markdown to search, such as an Obsidian vault or a Notion export.
  folders: []
  # Plugins that are asked on each search: entry-point names, or paths to .py files.
  sources: []
  # Search by meaning as well as by keywords.
  meaning: true
  # The embedding model: auto (by the notes' language), english, multilingual, a Hugging Face name, or a folder.
  model: auto
  # An OpenAI-compatible base URL that runs `model` instead. Notes and prompts are sent to it.
  endpoint: null
  # The environment variable that holds the endpoint's key.
  api_key_env: null
  # A cross-encoder that reorders the best lines, such as cross-encoder/ms-marco-MiniLM-L6-v2. Slow.
  reranker: null

recall:
  # Now and then, ask the model to bring up one memory unprompted.
  enabled: true
  # The base chance of a recall on a turn, from 0.05 to 0.5.
  probability: 0.15
  # How long a recalled memory rests before any conversation may recall it again.
  cooldown_hours: 72.0

memory:
  # static_control: the gateway searches and records. agent_control: the model does, with tools. Or both.
  mode: static_control
  # Write what is worth keeping to memory/gateway/. Needs a workspace.
  record: true
  # Print what was retrieved to the console.
  print_hint: false
  # The weight that an exchange needs to be recorded. It rises by up to 0.1 as the store fills.
  threshold: 0.5
  # Words of your own that make a statement worth recording, such as a project's name.
  keywords: []
  # A model that decides what to record, in place of the rules: {url, name, api_key_env}.
  model: null

forget:
  # How a memory's value is weighed: conservative, balanced, aggressive or custom.
  strategy: balanced
  # The weights of the custom strategy. They are scaled to add up to 1.
  weights:
    # The weight of a memory's type.
    type: 0.2
    # The weight of how often it is used.
    access: 0.3
    # The weight of its relevance to current work.
    relevance: 0.3
    # The weight of its links to other memories.
    links: 0.2
  # Forgetting starts when more memories than this are recorded. With null, nothing is forgotten unasked.
  max_memories: 5000
  # A memory of this importance or more is forgotten only when you confirm it.
  important: 0.7
  # Compress memories in the background once they are this old. With null, only `gateway memory compress` does.
  compress_after_days: 30.0
  # The characters that a memory of weight 1 keeps for its thoughts, and for each part of its context.
  compress_length: 200
  # Let the memory model word merged memories. A summary that drops a name, number or date is refused.
  summarise: false
  # A folder or an fsspec URL that old backups move to. With null they stay in the workspace.
  cold_storage: null
  # How old a backup is when it moves to cold storage.
  cold_after_days: 90.0
  # Delete backups for good once they are this old. With null they are kept for ever.
  purge_after_days: null

lean:
  # Bootstrap files, such as TOOLS.md, that shrink to their headings and are loaded on demand.
  files: []
  # The most that one turn spends on catalogue entries and parts of those files.
  budget_tokens: 300

server:
  # The address to listen on. Beyond loopback it needs access_key_env, tenants or open_access.
  host: 127.0.0.1
  # The port to listen on.
  port: 8787
  # How many processes serve.
  workers: 1
  # Names besides localhost that may stand in a Host or Origin header, such as host.docker.internal.
  allowed_hosts: []
  # The environment variable with a key that every client must present.
  access_key_env: null
  # Listen beyond loopback with no key. Whoever reaches the port can then read your memory.
  open_access: false
  # Forward every request unchanged, and only report what would have been saved.
  shadow: false
  # How long a shutdown waits for streams to finish.
  shutdown_seconds: 600
  # text or json.
  log_format: text

ledger:
  # A conversation is dropped after this long without a turn.
  max_days: 30.0
  # Past this size, for one tenant, the conversations that have been idle longest are dropped.
  max_megabytes: 256.0

traces:
  # A trace is dropped after this long. The totals of `gateway stats` stay.
  max_days: 14.0
  # Past this size, for one tenant, the oldest traces are dropped.
  max_megabytes: 256.0
  # Keep prompts, snippets and diffs in traces. When off, only figures and reasons are kept.
  text: true

# Your own client profiles, by name (docs/clients.md).
clients: {}

# Users with a key, a workspace and an upstream of their own, by name (docs/deployment.md).
tenants: {}
