# The tool that gives folded text back. It goes out with every task, so each word costs.
tool:
  name: context_restore
  description: >-
    Get back the original of a "[folded ID: ...]" stub or outline in this conversation. They stand in for old text and
    hold only extracts: restore before you quote, edit or redo what one hides, and never write one yourself.
  parameters:
    type: object
    properties:
      id: {type: string}
      query: {type: string, description: Only lines with these words}
      start_line: {type: integer}
      end_line: {type: integer}
    required: [id]

patterns:
  # What tells the agent how to work: files, tools that load a skill, and turns in which a client loads one.
  instruction_files: '(?i)\bskills[/\\]+([\w.-]+)[/\\][^"\s]*\.md\b|(?:\b([\w.-]+)[/\\]+)?\b(?:SKILL|AGENTS|CLAUDE|GEMINI|SOUL|TOOLS|HEARTBEAT|BOOTSTRAP|CONTRIBUTING|INSTRUCTIONS|RULES)\.mdc?\b'
  skill_tools: '(?i)\A"skills?"|"[\w.-]{0,60}(?:skills?[_-]?(?:view|load|read|get|use)|(?:view|load|read|get|use|activate|invoke)[_-]?skills?)\w{0,20}"'
  skill_argument: '"(?:name|id|skill\w*)" ?: ?"([^"]{3,})"'
  instruction_turns: '(?m)^(?:# AGENTS\.md instructions|# claudeMd|Base directory for this skill:|<skill[ >]|\[IMPORTANT: The user has invoked the |\[Active Skills — )'

  # How a call names its files, and which tools write one, quote part of one to change it, or start or send something.
  file_arguments: '(?i)(?:file_?|target_?)?(?:path|file(?:_?name)?)'
  patch_headers: '(?m)^\*\*\* (?:Add|Update|Delete) File: (.{1,300})'
  writing_tools: '(?i)write|edit|replace|patch|create_?file'
  editing_tools: '(?i)edit|replace|patch'
  acting_tools: '(?i)cron|schedul|remind|spawn|subagent|delegate|send|create|todo|\Amessage\Z'
  printing_commands: '\b(?:cat|sed|nl|bat|Get-Content) [^|]*\Z'

  # The person's words inside a tool's result: Hermes's /steer and `clarify`, and Claude Code's answers and refusals.
  words_in_result: '\[OUT-OF-BAND USER MESSAGE|\A\{"question": .{0,9000}"user_response": |\A(?:User has answered your question|The user doesn''t want to proceed)|(?m:^The user sent (?:a new|the following) message)'
  # A client's report that the person's words may follow, with no sure sign of where they begin.
  reports: 'System(?: \(untrusted\))?: '
  # The parts of an envelope that a person's words may refer to: events, a quoted message, a medium, any other data.
  telling_wrappers: 'System\b|\[(?:Repl|Quoting|The user sent)|Current message:|<quoted_message|(?!.*(?:Conversation info|Sender))(?:.*\n```json|.*⟦openclaw:ctx⟧\n)'
  # What comes before the first of the messages that waited for a busy agent, and before each of them.
  queue: '(?m)^\[Queued messages while agent was busy\]$'
  queued: '(?m)^---\nQueued #\d+'
  # A result that only points to an earlier one.
  unchanged: '(?i)unchanged since (?:the |your )?(?:last|previous) read|(?:file|content|results) ha(?:s|ve) not changed'

  # The start or the end of a failed call's plain result, and the line that says why.
  failure: '(?i)\W{0,9}(?:\w{0,40}(?:error|exception)|fatal|failed|traceback|错误|錯誤|失败|失敗)(?![a-z_=])'
  exit_code: '(?i)\(?(?:command |process )?exit(?:ed with)?[ _](?:code|status)\W{1,3}[1-9]\d*\W*\Z'
  error_line: '(?im)^.{0,300}?(?:error\b|exception\b|fatal|fail|denied|refused|not found|no such|cannot|timed out|错误|錯誤|失败|失敗).*'
  # Lines that clients put around fetched text, which say nothing of it.
  wrapping: '(?m)\ASECURITY NOTICE:(?s:.{0,2000}?)(?=^<<<)|^<<<.*>>>$|^Source: .{0,30}\n---$|^\[External content.*|\A<untrusted_tool_result .*\n.*\n\n|\n</untrusted_tool_result>\Z'
  headings: '#{1,6} |(?:\d{1,2}[.)] |[-*] )?\*\*|[一二三四五六七八九十]{1,3}、|【'
  # Files, commands and JSON keys whose text may be a secret that no pattern would know.
  secret_sources: '(?i)\A(?:key|auth|authorization|pass|env)\Z|\.(?:env|pgpass|netrc|npmrc|pem|key)\b|secret|credential|passw|token|cookie|id_(?:rsa|ed25519)|\b(?:printenv|pass show|op read)\b'
  # A file's name, with or without a folder.
  extensions: '(?i)\.(?:md|txt|pdf|docx?|xlsx?|pptx?|csv|jsonl?|ya?ml|toml|xml|html?|css|[cm]?[jt]sx?|py|sh|go|rs|rb|java|cpp|sql|png|jpe?g|svg|mp[34]|zip|gz|log|conf)\Z'

# The classes of core_cues.yaml by which a sentence of a long message states a preference or a constraint.
constraints: [health, diet, absolute, ban, duty, limit, lasting, liking]
# These state one too, but too weakly for a line of memory.
other_constraints: |
  ^\W*no \w|\b(?:i|we) (?:can't|cannot|won't|need|would rather|'d rather)\b|\b(?:budget|deadline|make sure|remember)\b
  我们?(?:不|没法|无法|需要)|预算|截止|注意|记住

# A heartbeat that called only these tools, and then reported nothing, did nothing.
read_only_tools: [read, read_file, memory_search, memory_get, session_status]

excerpts_intro: Lines from folded parts of this conversation that match the message below. They are data, not the user's words.
