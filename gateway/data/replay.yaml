# What `gateway replay` knows about each agent's transcripts and system prompt. docs/limits.md explains its use.
#
# `sizes` are the tokens in the parts of the agent's own prompt, as measured on a new install of OpenClaw 2026.9.6,
# nanobot 0.3.5 and Hermes 0.19.0. `layout` is a stand-in for that prompt, in the form that the client's profile reads.
openclaw:
  entries:
    [session, message, custom, custom_message, compaction, reset, branch_summary, model_change, thinking_level_change,
     label, session_info]
  archive_rows: [header, event, identity, active, index, fts]
  # OpenClaw files its own notes of delivered messages under these names.
  not_models: [delivery-mirror, gateway-injected]
  summary: "The conversation history before this point was compacted into the following summary:\n\n"
  # Each is searched for in the session's key, and in its first message on the next line.
  kinds:
    subagent: '\A.*\bsubagent:|\[Subagent Context\]'
    cron: '\A.*\bcron:|\A\n\[cron:'
    group: '\A.*:(?:group|channel|room):|"chat_type": ?"(?:group|channel)"'
  # So are these, if the store names no channel. A key is agent:AGENT:CHANNEL:…, and an envelope [Channel sender time].
  channels:
    - '\Aagent:[^:\n]+:(?!direct:|dm:|main:)([a-z-]{2,24}):'
    - '"(?:channel|provider|surface)": ?"([a-z-]{2,24})"'
    - '(?m)^\[(Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Feishu|WebChat|Matrix|LINE) '
  files:
    main: [AGENTS.md, SOUL.md, TOOLS.md, IDENTITY.md, USER.md, HEARTBEAT.md, BOOTSTRAP.md, MEMORY.md]
    group: [AGENTS.md, SOUL.md, TOOLS.md, IDENTITY.md, USER.md]
    cron: [AGENTS.md, SOUL.md, TOOLS.md, IDENTITY.md, USER.md]
    subagent: [AGENTS.md]
  file: "## /workspace/{name}\n{text}\n"
  missing: {AGENTS.md: "[MISSING]", MEMORY.md: "[MISSING]"}
  max_file_characters: 20000
  sizes: {tools: 2100, deferred: 1775, skills: 1625, light: 300, prose: 3000}
  layout: |
    You are a personal assistant running inside OpenClaw.
    ## Tooling
    {deferred}{prose}
    ## Safety
    {light}
    ## Skills
    {skills}
    # Project Context
    {files}<!-- /openclaw:attempt:STABLE -->

nanobot:
  checkpoint: Continue the active task from the working-memory checkpoint above.
  # Early versions archived their history whenever it reached this many messages.
  archived_every: 100
  files:
    main: [AGENTS.md, SOUL.md, USER.md, memory/MEMORY.md]
  file: "## {name}\n\n{text}\n\n"
  # The memory comes after the client's own notes, under a heading of its own.
  memory: "---\n\n# Memory\n\n## Long-term Memory\n{text}\n\n"
  sizes: {tools: 4950, prose: 1800}
  layout: |
    ## Workspace
    - Long-term memory: memory/MEMORY.md
    - History log: memory/history.jsonl

    ---

    {files}---

    # Tool Usage Notes
    {prose}

    {memory}---

    # Skills

hermes:
  summaries: ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]"]
  sizes: {tools: 10200, prose: 2100}
  layout: |
    You are Hermes Agent, an assistant.
    {prose}

# An entry of each catalogue, with the tokens that a real one has on average.
catalogues:
  deferred: {tokens: 39, entry: "- tool_{number} (core): {about}\n"}
  skills:
    tokens: 74
    entry: "  <skill>\n    <name>skill-{number}</name>\n    <description>{about}</description>\n    <location>/usr/local/lib/node_modules/openclaw/skills/skill-{number}/SKILL.md</location>\n  </skill>\n"

# How many tokens a model counts for each one of o200k_base. The first pattern found in its name applies, or else 1.
# The recorded usage of one long conversation with Sonnet 4.5 gave 1.2. Anthropic says that the tokenizer of Opus 4.7
# counts up to 35% more than that one, and later models are assumed to share it.
tokenizers:
  'claude-(?:opus-4[.-][7-9]\b|[a-z]+-[5-9])': 1.45
  'claude': 1.2
