# What some models refuse once the gateway adds a tool of its own. Each pattern is searched for in the lowercased
# model name. A refusal that is not listed here is met by sending the request again without the gateway's tools.

# OpenAI refuses a request with more tools than this.
max_tools: 128

# On Chat Completions, these take tools only with `reasoning_effort: none`.
tools_exclude_reasoning: 'gpt-(?:5\.[4-9]|[6-9])'
# Of those, these reason even when the request sets no effort.
reasons_by_default: 'gpt-(?:5\.[6-9]|[6-9])'

# Once a request has tools, these want a `reasoning_content` in every assistant turn, if only an empty one.
needs_reasoning_content: 'deepseek'

# These refuse a tool's schema that has `additionalProperties`.
needs_closed_schemas: 'gemini'

# These accept their earlier thinking after its prefix has changed. Claude binds it from Fable 5.1, Opus 5.5 and
# Sonnet 5.5 on, and so may any model that is not listed.
unbound_reasoning: 'claude-(?:3|4|(?:opus|sonnet|haiku)-4)|claude-(?:opus|sonnet|fable|mythos)-5(?![.-]?\d{1,2}(?!\d))|kimi|glm-|minimax|deepseek|qwen'
