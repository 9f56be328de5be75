# What a bill is split into, for `gateway stats`, the Savings page and `gateway replay`. Each dollar has one source.
# `begins` matches the start of the prompt of a turn that a timer began. All of such a turn's cost goes to that source.
# The prompt may open with the client's own reports, which `events` matches.
events: '(?:System(?: \(untrusted\))?:.*\n\s*)*+'
sources:
  tool_results:
    label: Tool results
    about: What tools returned, sent again with every later request.
    remedy: >-
      Have tools return less, such as part of a file. Lower `history.keep_tokens` to fold old results sooner, and set
      `history.fold: true` for a client that does not fold by default.
  replies:
    label: Earlier replies
    about: The model's own replies and tool calls, sent again with every later request.
    remedy: "Start a new conversation for each new task, or set `preset: lean`, which outlines old turns sooner."
  messages:
    label: Messages
    about: What people wrote or pasted.
  instructions:
    label: Instructions
    about: The system prompt, tool definitions, skills and bootstrap files other than MEMORY.md.
    remedy: Turn off the skills and tools that the agent does not use.
  memory:
    label: Memory
    about: MEMORY.md, or the core and snippets that replace it.
    remedy: Run `gateway audit` to see the lines that go with every task, and lower `bootstrap.core_tokens` or `search.budget_tokens`.
  memory_tools:
    label: Memory tools
    about: The definitions of the gateway's memory tools, and the hidden rounds that they and the overwrite guard cause.
    remedy: "Set `memory.mode: static_control`, with which the gateway searches and the model gets no memory tools."
  restoring:
    label: Restoring
    about: The definition of the tool that gives folded history back, and the hidden rounds that called it.
    remedy: Raise `history.keep_tokens` and `history.outline_tokens`, so that more stays in view.
  heartbeats:
    label: Heartbeats
    about: Whole turns that a heartbeat began, with their tool calls and output.
    remedy: >-
      Run heartbeats less often, on a cheaper model, or in a conversation of their own. In OpenClaw, these are
      `every`, `model` and `isolatedSession` under `agents.defaults.heartbeat`.
    begins:
      - 'Read HEARTBEAT\.md|Follow the heartbeat monitor|Run the following periodic tasks|\[OpenClaw heartbeat'
      - '\[Your response will be delivered directly|# Heartbeat Check\n|\[Heartbeat Task'
  scheduled:
    label: Scheduled jobs
    about: Whole turns that a scheduled job or reminder began, with their tool calls and output.
    remedy: Run the jobs less often, on a cheaper model, or each in a conversation of its own.
    begins:
      - '\[cron:|A scheduled reminder has been triggered|\[OpenClaw cron'
      - 'The scheduled time has arrived\.|\[IMPORTANT: You are running as a scheduled cron job|\[SCHEDULED TASK - '
      - '\[Scheduled Task\] |Scheduled cron job triggered: '
  cold_cache:
    label: Cold caches
    about: The extra price of a conversation's earlier text when it was no longer in the provider's cache.
    remedy: >-
      After a break, start a new conversation instead of waking a long one. If breaks are usually under an hour, ask
      for a longer cache: in OpenClaw, `cacheRetention: long`.
  too_short:
    label: Too short to cache
    about: The extra price of requests that the gateway shortened to under the provider's cache minimum.
    remedy: "Set `bootstrap.hooks: []`, which sends the workspace's files whole."
  cache_misses:
    label: Unexpected cache misses
    about: The extra price of requests that, by the transcript, missed a cache which should have been warm.
    remedy: >-
      Look for a system prompt or tools that change during a conversation, or a provider or router that does not cache.
      The gateway is not assumed to cure these.
  output:
    label: Output
    about: What the model wrote, reasoning included.
    remedy: Lower the model's reasoning effort, or ask for shorter replies.
  other:
    label: Not split
    about: Turns that the provider stores, and requests that an earlier version of the gateway served.

remedies:
  model: Give routine work, such as heartbeats and sub-agents, to a cheaper model.
  long_conversation: Each request carried {tokens:,.0f} tokens on average. Start a new conversation for each new task.

# Why the gateway can cost more than direct. A cause's dollars are what its `sources` cost beyond direct. Where nothing
# was folded, those under `history` count for the system prompt instead. `set` ends the loss, at the price of `then`.
history: [tool_results, replies, messages, cold_cache]
losses:
  snippets:
    sources: [memory]
    why: >-
      snippets of memory. They are new to the provider's cache, where the whole MEMORY.md would have been read cheaply.
      That happens when short conversations follow each other closely, or a long one keeps asking about memory
    set: {search.enabled: false, recall.enabled: false}
    then: MEMORY.md is then sent whole, and the gateway no longer searches your notes.
  memory_tools:
    sources: [memory_tools]
    why: the memory tools. Their definitions go with every task, and each call takes a hidden round
    set: {memory.mode: static_control}
    then: The model then cannot change memory with tools.
  folding:
    sources: [restoring]
    why: folding. Its tool, the rounds that restored text and the rewritten cache cost more than the folds saved
    set: {history.fold: false}
    then: Old history is then sent whole.
  too_short:
    sources: [too_short]
    why: prompts that became too short for the provider to cache, where the whole ones would have been cached
    set: {bootstrap.hooks: []}
    then: The workspace's files are then sent as they came.
  system_prompt:
    sources: [instructions]
    why: >-
      the edited system prompt. Either light greetings left the full one to be paid for again, or a hook made it longer
    set: {bootstrap.hooks: [], bootstrap.casual_light: false}
    then: The workspace's files are then sent as they came.
  timers:
    sources: [heartbeats, scheduled]
    why: heartbeats and scheduled jobs, for which the snippets and tools that the gateway adds cost more than it saved
    set: {search.enabled: false, memory.mode: static_control}
    then: MEMORY.md is then sent whole, and the model gets neither snippets nor memory tools.
given_memory:
  why: memory that was given to requests which came with none. Sending its files whole would have cost {whole}
  cure: "That is the price of the memory. A client that needs none can send the header `x-gateway-bypass: 1`."
