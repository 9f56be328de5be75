# Built-in client profiles, tried in order after the user's own. docs/clients.md explains each key.
openclaw:
  marks:
    - '<!-- openclaw:attempt:'
    - 'assistant running inside (?:OpenClaw|Clawdbot|Moltbot)'
  files: &project_context
    start: '(?m)^# Project Context\r?$'
    header: '(?mi)^## (?P<path>(?:(?:[a-z]:)?[~/\\].{0,1000})?[\w.-]{1,100}\.md)\r?$'
    end:
      - '(?m)^<!-- /openclaw:attempt:STABLE -->'
      - '(?m)^## Silent Replies\r?$(?=(?:\n.*){0,40}?\n<!-- OPENCLAW_CACHE_BOUNDARY -->)'
      - '(?m)^<!-- OPENCLAW_CACHE_BOUNDARY -->'
      - '(?m)^## Silent Replies\r?$'
      - '(?m)^## Heartbeats\r?$'
      - '(?m)^## Runtime\r?$'
  light:
    sections:
      Safety: all
      Runtime Context: 2
      Temporal Context: 2
      Current Date & Time: 2
      Reply Tags: all
      Silent Replies: 2
      Runtime: 1
    unless:
      - 'visible reply MUST use `message' # the reply itself needs a tool
  catalogues:
    - name: skill
      entry: '(?m)^ *<skill>\s*<name>(?P<name>[^<]+)</name>\s*<description>(?P<about>[^<]*)</description>\s*<location>(?P<location>[^<]+)</location>\s*</skill>\n'
    - name: deferred tool
      entry: '(?m)^- (?P<name>[\w.-]+) \([\w.-]+\): (?P<about>.+)\n'
  carriers: ['<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>', "OpenClaw runtime context:\n"]
  envelope:
    - '(?ms)^OpenClaw runtime context:$.*?(?:^End OpenClaw runtime context\.$|\Z)'
    - '(?s)\n<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*'
    - '(?m)^[^\n]{0,100}(?:\(untrusted[^\n)]{0,40}\):|⟦openclaw:ctx⟧:?)\n```json\n(?:(?!```).*\n)*+```$'
    - '(?m)^[^\n]{0,100} ⟦openclaw:ctx⟧\n(?:.+\n)++(?=\n)'
    - '\A\s*\[[^\]\n]{0,120}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\] ?'
    - '(?s)\A\s*\[Startup context loaded by runtime\].*\nEND_QUOTED_NOTES(?:\n\.\.\.\[additional[^\n]*)?'
    - '(?s)\A\s*A new session was started via.*?\nUser note for this reset turn[^\n]*\n'
    - '\A\s*(?:Note: The previous agent run was (?:aborted|interrupted)[^\n]*\n|\(self\): )'
    - '(?m)^Delivery: (?:Final assistant text|No visible reply|to send a message, use the `message` tool).*$'
    - '(?m)^Runtime: (?:name=[^|\n]{0,200}\| )?agent=.*$'
    - '(?ms)^\[(Replying to|Quoting|Reply chain) (?!:)[^\n]{0,300}\]$.*?(?:^\[/(?:Replying|Quoting|Reply chain)\]|\Z)'
    - '(?m)^Current message:\n\[Replying to: ".*"\](?:\n#[^:\n]{1,100}:)?'
    - '(?m)^\[message_id: [^\]\n]*\]$'
    - '(?m)^Current time: .{1,100} \([^)\n]{1,60}\)(?: / .{1,40} UTC)?$(?:\nReference UTC: .*)?'
    - '(?m)^(?:This is an unattended scheduled run\. |Return your (?:summary|response) as plain text; it will be delivered).*'
  transcripts:
    - '(?m)(?:^(?:<media:audio>|Voice message).*\n)?\[Audio transcript \(machine-generated, untrusted\)\]: (?P<words>".*")'
    - '(?m)^\[Audio(?: \d+/\d+)?\]\n(?:User text:\n(?:\[[^\]\n]{0,200}\] )?(?:<media:audio>.*\n)?)?(?P<words>(?:.*\n){0,50}?)Transcript:\n'
  quotes:
    - '(?s)\[Forwarded (?:from|message)\b.*'
    - '(?ms)^Description:$.*'
    - '(?s)<file name=.*?(?:</file>|\Z)|<<<EXTERNAL_UNTRUSTED_CONTENT.*?(?:<<<END_EXTERNAL_UNTRUSTED_CONTENT[^>]{0,100}>>>|\Z)'
    - '\A\[(?:Image|Video)\]\n(?:User text:\n)?'
  forwarded: ['Forwarded message context(?: \(untrusted|:? (?:⟦|\\u27e6)openclaw:ctx)']
  events:
    - '\A\s*System(?: \(untrusted\))?: .*(?:\nSystem(?: \(untrusted\))?:.*)*+(?=\n\r?\n|\Z)'
  speaker_names:
    - '"(?:sender|sender_id|id|name|label|username)": ?"(?P<name>[^"\n]{1,200})"'
    - '(?m)^System.{0,200}? DM (?:\||from) (?P<name>[^:\n]{1,200})'
    - '\A\[[A-Z]\w{3,20} (?P<name>[^\]\n]{1,120}?) \d{4}-\d\d-\d\d'
    - '(?mi)^[ \t>*+-]{0,9}(?:(?:full |preferred |nick)?name|what to call them|call me|姓名|名字|[稱称]呼|[暱昵][稱称])[ *]{0,4}[:：](?P<name>.{1,200})'
  automated:
    - 'Read HEARTBEAT\.md|Follow the heartbeat monitor|Run the following periodic tasks|\[OpenClaw [\w ]+\]'
    - '\[cron:|\[Inter-session message\]|\[System Message\]|\[Subagent Context\]|System(?: \(untrusted\))?: \['
    - 'Pre-compaction memory flush|A new session was started via|A scheduled reminder has been triggered'
    - '\[Startup context loaded by runtime\]|An async command you ran earlier|Continue the OpenClaw runtime event'
    - 'Attached image\(s\) from tool result|The conversation history before this point was compacted'
    - '\[System\] |Continue the current task from the existing transcript|Before accepting the previous final answer'
    - 'A background task completed\.|A completed subagent task is ready|An approved async exec completed|\[Subagent Task\]'
    # Older versions put a retry prompt after the person's words, which they send again.
    - '(?s)(?:.*\n\n)?The previous (?:attempt (?:did not produce|compacted the)|assistant turn (?:recorded reasoning|completed its tool|only described))'
    - '\[Queued announce messages|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>|OpenClaw runtime context \(internal\)'
    - 'Continue from (?:the current state|that partial turn) and produce the visible answer now'
  agent_lines: ['(?m)^Runtime: (?:name=[^|\n]{0,200}\| )?agent=(?P<id>[^\s|]{1,100}).*$']
  channel_lines:
    - '(?m)^Runtime: .{0,1000}?\| channel=(?P<name>[\w-]{1,30})(?: \||$)'
    - '"schema": ?"openclaw\.inbound_meta[^{}]{0,500}?"channel": ?"(?P<name>[\w-]{1,30})"'
    - '(?m)^Runtime: .{0,300}?\bsession=agent:[^\s:]{1,100}:(?P<name>[\w-]{1,30}):'
  default_agent: main
  scratch: ['memory/dreaming/**', DREAMS.md]
  fold: true
  idle: ['\W*(?:HEARTBEAT_OK|NO_REPLY)\W*']
  summaries: ['The conversation history before this point was compacted']
  shared:
    - '(?m)^Runtime: .*\bsession=\S*:(?:group|channel|subagent|cron):'
    - '"chat_type": ?"(?:group|channel)"'

nanobot:
  marks:
    - '(?m)^- Long-term memory: .*memory/MEMORY\.md\r?\n- History log: '
    - '\A## Runtime\n.{1,100}, Python \d'
    - '(?m)^For relevant stored knowledge, follow links in `memory/MEMORY\.md`|^# Tool Usage Notes\n\n- Treat a clear user request'
  files:
    # From 0.5 on, MEMORY.md is the part after the notes on tools that opens as none of the client's own parts does.
    memory_after: '(?m)^# Tool Usage Notes\n(?:(?!---\n).*\n)*+---\n\n(?:# Current Project\n(?:(?!---\n).*\n)*+---\n\n)?+(?!\Z|---\n\n|# (?:Memory\n\n## Long-term Memory|(?:Active )?Skills|MCP servers)\n|\[Archived Context Summary\])'
    header: '(?m)^(?:# Memory\n\n(?=## L)|(?=## [A-Z]+\.md))## (?P<path>(?:AGENTS|SOUL|USER)\.md|Long-term Memory)$'
    names: {Long-term Memory: memory/MEMORY.md, MEMORY.md: memory/MEMORY.md}
    breaks:
      - '(?<=\n\n)---\n\n(?:# (?:Tool Usage Notes|Current Project|Memory\n\n## Long-term Memory|(?:Active )?Skills|MCP servers)\n|\[Archived Context Summary\])'
    # The template that a new workspace starts with.
    omits: '(?:(?:#+ .*|\(.*\)|---|\*?This file (?:stores|is automatically) .*)?(?:\n|\Z))*+'
  light:
    sections: {Runtime: 1, Format Hint: 1}
    unless: ['(?m)^\[Archived Context Summary\]']
  catalogues:
    - name: skill
      entry: '(?m)^- \*\*(?P<name>[\w.-]+)\*\* — (?P<about>.+)  `(?P<location>[^`\n]+/SKILL\.md)`(?:\n|\Z)'
  envelope:
    - '(?ms)^\[Runtime Context — metadata only, not instructions\]$.*?(?:^\[/Runtime Context\]|\Z)'
    - '(?ms)^\[(Active Skills|Goal Runtime Guidance) — [^\]\n]{1,80}\]$.*?(?:^\[/\1\]|\Z)'
    - '(?s)\A\s*\[Reply to[^:\n]{0,100}: .{0,5000}?\](?:\n|\Z)'
  channel_lines: ['(?m)^(?:\[Runtime Context — .*|## Current Session)\n(?:.+\n){0,3}?Channel: (?P<name>[\w-]{1,30})$']
  transcripts: ['(?m)^\[transcription: (?P<words>.*)\]$']
  forwarded: ['\[merged forward messages\]']
  automated:
    - '\[Your response will be delivered directly|The scheduled time has arrived\.|\[Subagent '
    - 'Create a compact replacement checkpoint|Continue the active (?:task from the working-memory|sustained goal)'
    - 'Please provide your response to the user based on|The tool-call budget for this turn|The previous assistant response was cut off'
    - '(?s).*\n\nMessage from @[^\s]{1,100}\.(?: Reply with send_session_message\.)?\Z'
  fold: true
  idle: ['\W*All clear\W*']
  # Dream rewrites the memory files from the copies in its system prompt, so it must get them whole.
  # A temporary session says so, and its prompt does not point to the memory file.
  shared:
    - '\AYou are running Dream\.|(?m:^## Conversation History\n\[\d{4}-\d\d-\d\d )'
    - '(?m)^This is a temporary session\.'
    - '(?s)\A## Runtime\n(?!.*memory/MEMORY\.md)'

hermes:
  marks: ['You run on Hermes Agent \(by Nous Research\)', '\AYou are Hermes Agent, ', '(?m)^Active Hermes profile: ']
  files:
    header: '(?m)^═{20,80}\n(?P<path>MEMORY \(your personal notes\)|USER PROFILE \(who the user is\)) \[.*\]\n═{20,80}$'
    names:
      MEMORY (your personal notes): memories/MEMORY.md
      USER PROFILE (who the user is): memories/USER.md
    # A memory plugin's section begins with a heading.
    breaks: ['(?<=\n\n)(?:Conversation started: |Timezone: |\n?(?:Session ID|Model): |# |<!-- hermes-)']
    separator: '\n§\n'
    omits: ''
  envelope:
    - '(?ms)^<memory-context>$.*?(?:^</memory-context>|\Z)'
    - '\A\s*\[(?:\w{3} )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\] ?'
    - '(?ms)^\[Replying to[a-z ]{0,30}: ".*?(?:"\]$|\Z)'
    - '(?ms)^\[(?:System note: |Note: model was just switched|Triggering message id: |The user sent an? (?!voice message~)|If you need a closer look).*?(?:\]$|\Z)'
  transcripts:
    - '(?m)^\[The user sent a voice message~ Here''s what they said: "(?P<words>.*)"\]$'
    - '\A"(?P<words>[^"\n]+)"(?=\n\n|\Z)'
  quotes: ['(?s)\[Forwarded message.*']
  agent_lines: ['(?m)^Active Hermes profile: (?P<id>[\w-]{1,100})\.']
  channel_lines: ['(?m)^\*\*Source:\*\* (?P<name>[\w -]{1,30}) \(']
  default_agent: default
  automated:
    - "You just executed tool calls but returned an empty|You've reached the maximum number of tool-calling iterations"
    - '\[(?:IMPORTANT: |System: |ASYNC DELEGATION |Background process |Continuing toward |Your active task list)'
    - &hermes_summary '\[CONTEXT (?:COMPACTION|SUMMARY)'
    - "Review the conversation above and |You are running as Hermes' background"
  fold: true
  idle: ['\W*SILENT\W*']
  summaries: [*hermes_summary]
  shared:
    - '(?m)^\[IMPORTANT: You are running as a scheduled cron job\.|^You are a focused subagent working on'
    - '(?m)^\*\*Source:\*\* [^(\n]{1,60} \((?!"?DM with |the machine running this agent)'
    - '(?m)^\*\*Session type:\*\* Multi-user'
  user_lines: ['(?m)^\*\*User ID:\*\* "?(?P<id>[^"\n]{1,200})']

picoclaw:
  marks: ['\A# picoclaw\b']
  files:
    header: '(?m)^(?:# Memory\n\n(?=## L)|(?=## [A-Z]+\.md))## (?P<path>(?:AGENTS?|SOUL|USER|IDENTITY)\.md|Long-term Memory)$'
    names: {Long-term Memory: memory/MEMORY.md}
    # A section that is not listed has no heading. A rule before a heading or a list is the file's own.
    breaks:
      - '(?<=\n\n)---\n\n(?:# (?:Memory\n\n## |(?:Active )?Skills\n|MULTI-MESSAGE OUTPUT\n)|## (?:Recent Daily Notes|Current Time)\n|[^#*-])'
    omits: ''
  automated: ['# Heartbeat Check\n|\[System: ']
  fold: true
  idle: ['\W*HEARTBEAT_OK\W*']
  channel_lines: ['(?m)^## Current Session\nChannel: (?P<name>[\w-]{1,30})$']
  user_lines: ['(?m)^## Current Sender\nCurrent sender: (?:.* \(ID: )?(?P<id>.*?)\)?$']

zeroclaw:
  marks: ['(?m)^## Project Context\n\nThe following workspace files define your identity']
  files:
    start: '(?m)^## Project Context$'
    header: '(?m)^### (?P<path>[\w.-]{1,100}\.md)$'
    breaks:
      - '(?m)^## (?:Current Date|CRITICAL: |Tools\n\n- \*\*|Safety\n\n- Do not exfiltrate|Workspace\n\nWorking directory|Runtime\n\nHost: )'
  envelope:
    - '(?ms)^\[Memory context\]$(?:.*?^\[/Memory context\]|.*?(?:\n\n|\Z))'
    - '(?m)^\[(?:CURRENT DATE & TIME: )?\d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\] ?'
  automated: ['\[(?:Heartbeat Task|cron:|Tool results\])']
  fold: true
  idle: ['\W*(?:HEARTBEAT_OK|NO_REPLY)\W*']
  user_lines: ['(?m)^Channel context: You are currently responding on (?:\S+ \S+ sender=(?P<id>\S+)\. )?']

qwenpaw:
  marks: ['You operate in QwenPaw, ']
  files:
    header: '(?m)^# (?P<path>(?:AGENTS|SOUL|PROFILE|MEMORY)\.md)$'
    names: {MEMORY.md: MEMORY.md}
    breaks: ['(?<=\n\n)(?:### Directories\n|={20}\n- About: )']
    # It sends MEMORY.md only if the user has added it to the prompt's files.
    omits: '(?s).*'
  fold: true
  user_lines: ['(?m)^- User ID: (?P<id>.{1,200})\n- (?:Session ID|Current date): ']

# Other agents that embed their files as OpenClaw does. Their own prompts and tools are never cut.
project-context:
  marks: ['(?m)^# Project Context\r?\n(?:.*\n){0,10}?## .*\.md\r?$']
  files: *project_context

# It runs Claude Code, with a separate agent for each group of chats. Only an agent with one chat names an end user.
nanoclaw:
  extends: claude-code
  marks:
    - '(?m)^## Sending messages\n\n(?:Your destination is `|You can send messages to the following|You currently have no configured)'
    - '(?mi)working directory: /workspace/group$'
  envelope:
    - '(?s)<(quoted_message|thread_context)[ >].*?(?:</\1>|\Z)'
    - '<context timezone="[^">]{0,100}" />|</?(?:messages?|addressed_to_you)(?: [^<>]{0,1000})?>'
  automated: ['<(?:task|webhook|system_response)[ >]|\[SCHEDULED TASK - ']
  user_lines: ['(?m)^## Sending messages\n\nYour destination is `(?P<id>[^`\n]{1,200})`|\Z']

# Coding agents embed no MEMORY.md that the gateway could replace: they are given the workspace's, as an SDK is.
# A block that is never closed runs to the end of the turn, which keeps the search for its end linear.
claude-code:
  marks:
    - '\Ax-anthropic-billing-header: cc_version='
    - "\\AYou are (?:Claude Code, Anthropic's official CLI|a Claude agent, built on Anthropic's)"
  names_user: false
  envelope:
    - '(?ms)^ {0,16}<(system-reminder|(?:local-)?command-[a-z]{1,20}|bash-[a-z-]{1,20}|ide_[a-z_]{1,20})>.*?(?:</\1>|\Z)'
    - '(?m)^\[Request interrupted by user[a-z ]{0,20}\]$'
  # These continue the conversation to share its cache, so they need its earlier edits.
  automated:
    - 'CRITICAL: Respond with TEXT ONLY|Your task is to create a detailed summary of'
    - '\[SUGGESTION MODE|The user stepped away and is coming back|You are now acting as the memory extraction'
    - '<task-notification>|Base directory for this skill:|This session is being continued from'
  summaries: ['This session is being continued from']
  background:
    - 'Web page content:\n---|Perform a web search for the query: |<session>\n'
    - 'You are a security monitor for autonomous|You are naming a coding session'
  shared: ['\Ax-anthropic-billing-header: .{0,300}\bcc_is_subagent=true']

codex:
  marks:
    - '\AYou are (?:Codex, |a coding agent running in the Codex CLI)|\A<permissions instructions>'
    - &codex_own_work '\A(?:You are judging one planned coding-agent action|## Memory Writing Agent)'
  envelope:
    - '(?ms)^# AGENTS\.md instructions\b.*?(?:^</INSTRUCTIONS>|\Z)'
    - '(?ms)^<(environment_context|codex_internal_context|recommended_plugins|skill|subagent_notification|turn_aborted|user_action|user_shell_command)[ >].*?(?:</\1>|\Z)'
  automated:
    - 'You are performing a CONTEXT CHECKPOINT COMPACTION|Another language model started to solve this problem'
  summaries: ['Another language model started to solve this problem']
  shared_headers: [x-openai-subagent]
  background: [*codex_own_work, 'Generate a concise, single-line task title']

# The rest have no mark in the system prompt, so they apply to every request.

# A request that continues a stored response may have no system prompt, and its sender must still be found.
openclaw-senders:
  senders:
    - block: '(?m)^(?:\[[^\]\n]{0,160}\] )?Conversation info(?: \(untrusted[^\n)]{0,40}\):|:? ⟦openclaw:ctx⟧:?)\r?\n```json\r?\n(?P<json>(?:(?!```).*\n)*+)'
      # The client overwrites `sender` in a leading block that was typed, and leaves `sender_id` as it was typed.
      ids: [sender.id, sender_id]
      names: [sender]
      quoted: '(?m)^"Conversation info.*"$'
      typed: '\[\w{3} \d{4}-[^\]\n]{0,60}\] (?![\[<\s]|System|Context:|Note:|Delivery:)'

# Markdown's quotation, and the lines with which mail programs begin a forwarded message.
quotations:
  quotes:
    - '(?m)^ {0,3}>.*$'
    - '(?mis)^(?:-{2,20} ?(?:Forwarded message|Original message|[转轉][发發寄]的?[邮郵]件|原始[邮郵]件) ?-{2,20}|Begin forwarded message:).*'

openclaw-compaction:
  background: ['You are a context summarization assistant\.']

nanobot-side-calls:
  background:
    - '# Subagent\n\nYou are a subagent spawned|You are a notification gate for|You write short, neutral chat titles'

hermes-side-calls:
  background:
    - 'Generate a short, descriptive title \(3-7 words\)|You are a summarization agent creating a context checkpoint'
    - 'You are a (?:security reviewer for an AI coding agent|strict judge evaluating whether an autonomous|profile-describer for)'
    - "You are the Kanban \\w+ |You turn a user's plain-language objective into|You rewrite transcripts for "
    - 'You are a content extractor for a browser|Summarize this page snapshot, preserving:|You are analyzing a screenshot of a web'
    - 'Fully describe and explain everything (?:about this image, then|happening in this video, incl)|Describe everything visible in this image in thorough'

open-webui:
  background:
    - '### Task:\s*(?:Generate|Suggest|Predict|Analyze|Create)\b[^\n]*\b(?:chat history|title|tags|follow-up|messages this user|image generation)'
    - '(?s)### Task:(?!\s*Respond to the user query).*<chat_history>'
    - '### Task:\s*You are an autocompletion system'
    - 'Create a concise, 3-5 word title|Available Tools: \[|You are a text-to-speech renderer'
    - "Your task is to reflect the speaker's likely facial expression"
    - 'You have been provided with a set of responses from various models'
    - '### Task:\s*Summarize the conversation history that will be compacted'
    - "You are Open WebUI's private memory reviewer"
  envelope:
    - '(?s)\A### Task:\s*Respond to the user query.*</context>'
    - '</?user_query>'
    - '(?s)\n#### Code Interpreter\n\nYou have access to a Python code interpreter.*'
  user_headers: [x-openwebui-user-id, x-openwebui-user-email, x-openwebui-user-name, x-openwebui-user-jwt]
