# Every setting, with its default. To change one, delete the # before its name. The rest follow each new release.
# A flag wins over this file, and edits take effect while the gateway runs. Relative paths start at its folder.

upstream:
  # Gives the model server's base URL, as its SDK takes it. /v1 is added to a bare host, and for Anthropic's API.
  #url: null
  # Names the environment variable that holds the key to send. Without it, the client's key is passed on.
  #api_key_env: null
  # Sets how long to wait while the model server sends nothing.
  #timeout_seconds: 900.0
  # Gives the model's context window in tokens, if it is not the one in the built-in table (or 128,000).
  #context_window: null
  # Overrides prices. Any left null come from the built-in table, by model name and host.
  prices:
    # Gives the price in dollars of a million uncached input tokens.
    #per_million: null
    # Gives the price in dollars of a million output tokens. If only per_million is set, this is scaled with it.
    #output_per_million: null
    # Gives a cached token's price as a fraction of an uncached one: 1 for no caching, 0 for a local model.
    #read: null
    # Gives the price of writing a token to the cache, as a multiple of an uncached one.
    #write: null
    # Gives the length, in tokens, of the shortest prompt that is cached.
    #minimum: null
    # Gives the cache's TTL: the seconds for which an unused prefix stays cached. If null, it is learned.
    #lifetime: null
  # Lists other model servers, each with `models` (such as ["claude-*"]) and the keys above. The first match wins.
  #routes: []
  # Lists model servers that clients choose by URL, each with a `name` and the keys above. /providers/NAME/X goes to its
  # url + /X.
  #providers: []

# Names the folder with MEMORY.md and memory/.
#workspace: null

# Lists who gets memory when a request names its sender (by id) or its end user (by id, address or name).
#owner: []

# Set this to `guest` if several people can write to an agent that names no sender. It then gets only the memory that it
# sends.
#unnamed_sender: owner

# Lists the ids by which the client names the agents that use this workspace. The default is its main agent.
#agent_ids: []

# Defines your other agents, by name, each with its own `workspace` and `owner` (docs/setup.md).
#agents: {}

# Names the folder for the database and index, or a postgresql:// URL. The default is the user data folder.
#state: null

# `lean` keeps less of a conversation whole. `cautious` makes no outline, and sends catalogues in full.
#preset: default

bootstrap:
  # Send a casual turn with the light bootstrap, where that is cheaper. When off, every turn is full.
  #casual_light: true
  # Built-in names, entry-point names or paths to .py files, run in order.
  #hooks: [index_memory]
  # Options for each hook, by its name or its file's stem.
  #options: {}
  # How long one hook may run before its edits are discarded.
  #hook_seconds: 2.0
  # Send the rules, preferences and profile in memory with every task. When off, only what you pin or mark.
  #core: true
  # The cap on the core. By default about half of MEMORY.md, and as much more as the rules need.
  #core_tokens: null
  # Headings in MEMORY.md, or words from its lines, that are always sent. `gateway audit` shows the result.
  #core_always: []
  # Headings, or words from lines, that are sent only when a search finds them.
  #core_on_demand: []
  # The cap on the rules and style that a light turn carries. It does not limit the core.
  #rules_tokens: 250
  # More phrases that count as casual.
  #casual_phrases: []
  # Phrases that always make a turn a task.
  #task_phrases: []

search:
  # Search memory on task turns. When off, MEMORY.md is sent whole.
  #enabled: true
  # The most that one turn injects, framing included.
  #budget_tokens: 1000
  # How sure the search must be that a prompt needs memory. Lower it to inject more often.
  #threshold: 0.5
  # The most dated memories in one turn; null leaves it to the budget.
  #max_dated: null
  # The most snippets of standing knowledge in one turn; null leaves it to the budget.
  #max_undated: null
  # More folders of Markdown to search, such as an Obsidian vault or a Notion export.
  #folders: []
  # Files that are not memory, as in .gitignore, such as memory/drafts/**. Agents' scratch files never are.
  #exclude: []
  # Plugins that are asked on each search: entry-point names, or paths to .py files.
  #sources: []
  # Search by meaning as well as by keywords.
  #meaning: true
  # The embedding model: auto (by the notes' language), english, multilingual, a Hugging Face name, or a folder.
  #model: auto
  # An OpenAI-compatible base URL that runs `model` instead. Notes and prompts are sent to it.
  #endpoint: null
  # The environment variable that holds the endpoint's key.
  #api_key_env: null
  # A cross-encoder that reorders the best lines, such as cross-encoder/ms-marco-MiniLM-L6-v2. Slow.
  #reranker: null

history:
  # Whether old tool results and exchanges are folded. auto does as the client's profile says.
  #fold: auto
  # How much of the end of a conversation is never folded.
  #keep_tokens: 4000
  # Exchanges beyond this much of the end become an outline.
  #outline_tokens: 8000
  # With the lean preset, this stands for `outline_tokens`, and `keep_tokens` is at most half of it.
  #lean_tokens: 3000
  # The most that one turn spends on lines of folded text that match the prompt.
  #search_tokens: 400

recall:
  # Occasionally asks the model to mention one memory unprompted.
  #enabled: true
  # Sets the base probability of a recall on a turn, from 0.05 to 0.5.
  #probability: 0.15
  # Sets how many hours pass before any conversation may recall the same memory again.
  #cooldown_hours: 72.0

memory:
  # With auto, the gateway searches and the model changes memory with tools. With static_control the model gets no
  # tools, with agent_control it does everything with them, and with both it gets all of them beside the gateway's work.
  #mode: auto
  # Writes facts worth keeping to memory/gateway/, which needs a workspace. With auto, an agent that keeps its own
  # memory is left to do so; true records for it too, and false records nothing.
  #record: auto
  # Prints what was retrieved to the console.
  #print_hint: false
  # Sets the weight that a turn needs to be recorded. It rises by up to 0.1 as the store fills.
  #threshold: 0.5
  # Lists your own words that make a statement worth recording, such as a project's name.
  #keywords: []
  # Configures a model that records, corrects and forgets for a client without tools: {url, name, api_key_env}.
  #model: null

forget:
  # Chooses the weights for a memory's value: conservative, balanced, aggressive or custom.
  #strategy: balanced
  # Sets the weights of the custom strategy. They are scaled to add up to 1.
  weights:
    # Weighs a memory's type.
    #type: 0.2
    # Weighs how often it is used.
    #access: 0.3
    # Weighs its relevance to current work.
    #relevance: 0.3
    # Weighs its links to other memories.
    #links: 0.2
  # Forgetting starts when more memories than this are recorded. With null, nothing is forgotten automatically.
  #max_memories: 5000
  # A memory of this importance or more is forgotten only when you confirm it.
  #important: 0.7
  # Memories are compressed in the background at this age. With null, only `gateway memory compress` does it.
  #compress_after_days: 30.0
  # Sets how many characters a memory of weight 1 keeps for its thoughts, and for each part of its context.
  #compress_length: 200
  # Lets memory.model summarise merged memories. A summary that drops a name, number or date is rejected.
  #summarise: false
  # Names a folder or fsspec URL for the old part of the journal. With null, it stays in the workspace.
  #cold_storage: null
  # A change moves to cold storage at this age.
  #cold_after_days: 90.0
  # Changes leave the journal for good at this age. With null, they stay.
  #purge_after_days: null

lean:
  # Lists bootstrap files, such as TOOLS.md, that are reduced to their headings and loaded on demand.
  #files: []
  # Limits the tokens that one turn spends on catalogue entries and parts of those files.
  #budget_tokens: 300

limits:
  # Refuses turns once this much has been spent in a day (docs/limits.md).
  #daily_dollars: null
  # Refuses turns once this much has been spent in a calendar month.
  #monthly_dollars: null
  # Limits the top-level workspace alone. An entry under `agents` or `tenants` takes the same two keys.
  default_agent:
    # Refuses turns once this much has been spent in a day (docs/limits.md).
    #daily_dollars: null
    # Refuses turns once this much has been spent in a calendar month.
    #monthly_dollars: null
  # Limits each of these keys, named by its hash, with the same two keys. A bare amount is for a day.
  #keys: {}
  # Stops heartbeats and scheduled jobs at this share of a limit, which leaves the rest for people.
  #scheduled_share: 1.0
  # Chooses how a turn is refused: with a message in place of the model's reply, or with a 400 error.
  #refuse_with: message

server:
  # Sets the address to listen on. Anything but loopback needs access_key_env, tenants or open_access.
  #host: 127.0.0.1
  # Sets the port to listen on.
  #port: 8787
  # Sets the number of server processes.
  #workers: 1
  # Lists the names besides localhost that a Host or Origin header may have, such as host.docker.internal.
  #allowed_hosts: []
  # Names the environment variable that holds a key which every client must present.
  #access_key_env: null
  # Lists the accounts on this machine, by name or uid, that need no key, besides the one that runs the gateway.
  #allowed_accounts: []
  # Serves everyone with no key, also beyond loopback. Anyone who can reach the port can then read your memory.
  #open_access: false
  # Forwards every request unchanged, and only reports what would have been saved.
  #shadow: false
  # Sets how long a shutdown waits for streams to finish.
  #shutdown_seconds: 600
  # Limits the memory that each process's caches hold together. Raise it for many users at once.
  #cache_megabytes: 16
  # Chooses the log format: text or json.
  #log_format: text

ledger:
  # A conversation is deleted after this many days without a turn.
  #max_days: 30.0
  # When a tenant's ledger exceeds this size, the least recently used conversations are deleted.
  #max_megabytes: 256.0

traces:
  # A trace is deleted after this many days. The totals for `gateway stats` are kept.
  #max_days: 14.0
  # When a tenant's traces exceed this size, the oldest are deleted.
  #max_megabytes: 256.0
  # Keeps prompts, snippets and diffs in traces. When it is off, only figures and reasons are kept.
  #text: true
  # Also keeps each whole request, as received and as sent, without API keys and images. This needs `text`.
  #bodies: true
  # Stores prompts and whole requests in the state, with any password in them. Otherwise only RAM holds them.
  #on_disk: false

# Defines your own client profiles, by name (docs/clients.md).
#clients: {}

# Defines users who have their own key, workspace and upstream, by name (docs/deployment.md).
#tenants: {}
