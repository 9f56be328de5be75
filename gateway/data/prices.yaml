# Prices and context windows come from the genai-prices package. This file has what that lacks, as of December 2026:
# each provider's caching rules, and a few models. `upstream.prices` and `upstream.context_window` override both.
#
# `read` and `write` are multiples of an uncached token's price, `minimum` is the shortest cached prompt in tokens, and
# `lifetime` is the TTL in seconds. `marked` holds what differs for a request with `cache_control` markers, and
# `unmarked` for one without. A model's name is compared in lower case, without its reseller, with dashes for dots.
unknown: {per_million: 3, output_per_million: 15, read: 0.1, write: 1.25, minimum: 1024, lifetime: 300, window: 128000}

# A request belongs to the family of its host, or else to the one whose `names` pattern its model begins with. Then each
# of the family's `models` patterns that it begins with applies, in order. No price is ever chosen in this way.
families:
  - hosts: [api.openai.com]
    names: gpt-|o\d
    rules: {write: 1}
    models:
      gpt-4-1|gpt-5: {lifetime: 86400, window: 272000}
      gpt-5-([6-9]|\d\d)(-|$)|gpt-[6-9]: {write: 1.25, lifetime: 1800, window: 922000}
  - hosts: [api.anthropic.com]
    names: claude-
    rules: {needs_markers: true, read: 0.1, write: 1.25, window: 200000}
    models:
      claude-(haiku-4-5|opus-4-[56]): {minimum: 4096}
      claude-opus-4-7: {minimum: 2048}
      claude-(fable|mythos|(opus|haiku)-[5-9]|sonnet-(5-[5-9]|[6-9])): {minimum: 512, window: 1000000}
  - hosts: [api.deepseek.com]
    names: deepseek-
    rules: {read: 0.03, write: 1, minimum: 64, lifetime: 3600}
  - hosts: [generativelanguage.googleapis.com]
    names: gemini-
    rules: {write: 1, minimum: 4096, window: 1048576}
    models:
      gemini-2-5: {minimum: 2048}
  - hosts: [api.x.ai]
    names: grok-
    rules: {write: 1}
  - hosts: [api.moonshot.ai, api.moonshot.cn, api.kimi.com]
    names: kimi-
    rules: {write: 1, minimum: 256, window: 262144}
  - hosts: [api.z.ai, open.bigmodel.cn]
    names: glm-
    rules: {read: 0.2, write: 1, window: 200000}
  - hosts: [dashscope.aliyuncs.com, dashscope-intl.aliyuncs.com, dashscope-us.aliyuncs.com]
    names: qwen
    rules: {read: 0.2, write: 1, minimum: 256, unmarked: {write: 1}, marked: {read: 0.1, write: 1.25, minimum: 1024}}
    models:
      qwen4-max: {marked: {write: 1.25, minimum: 1024}}
  - hosts: [api.minimax.io, api.minimaxi.com]
    names: minimax-
    rules: {write: 1, minimum: 512, window: 204800, unmarked: {write: 1}}

# A request can ask for another lifetime: `value` is a pattern for the JSON at `key`, and `names` for the models
# that heed it.
lifetimes:
  - names: gpt-4|gpt-5(?!-([6-9]|\d\d)(-|$))
    key: prompt_cache_retention
    value: '"in[_-]memory"'
    rules: {lifetime: 300}
  - names: (?!claude-)
    key: prompt_cache_options
    value: '\{[^{}]{0,500}"ttl"\s*:\s*"12h"'
    rules: {write: 2, lifetime: 43200}
  - names: claude-
    key: cache_control
    value: '\{[^{}]{0,500}"ttl"\s*:\s*"1h"'
    rules: &one_hour {write: 2, lifetime: 3600}
one_hour: *one_hour

free:
  # OpenRouter's free models, a file that llama.cpp serves, and the GLM models that their maker gives away.
  names: '.*(:free|\.gguf)|openrouter/free|(zai/|zhipu/)?glm-4(\.5|\.6v|\.7|v)?-flash'
  # The ports of Ollama and LM Studio. Another local address may be a proxy for a paid model, as these names are.
  urls: 'http://[^/]+:(11434|1234)(/|$)'
  except_names: '.*[:-]cloud'

# These are priced by their exact names, in dollars per million tokens, for the shortest prompts, outside mainland China.
unlisted:
  claude-mythos-5: {per_million: 10, output_per_million: 50}
  claude-mythos-5-1: {per_million: 10, output_per_million: 50, read: 0.025}
  qwen-flash: {per_million: 0.05, output_per_million: 0.4, window: 997952}
  qwen-plus: {per_million: 0.4, output_per_million: 1.2, window: 129024}
  qwen3-coder-flash: {per_million: 0.3, output_per_million: 1.5, window: 997952}
  qwen3-coder-plus: {per_million: 1, output_per_million: 5, window: 997952}
  qwen3-max: {per_million: 1.2, output_per_million: 6, window: 258048}
  qwen3-5-plus: {per_million: 0.4, output_per_million: 2.4, window: 991808}
  qwen3-7-max: {per_million: 2.5, output_per_million: 7.5, window: 991808}
  qwen3-7-plus: {per_million: 0.4, output_per_million: 1.6, window: 991808}
  qwen3-8-flash: {per_million: 0.15, output_per_million: 0.47, read: 0.107, window: 991808}
  qwen3-8-max: {per_million: 2, output_per_million: 6, read: 0.125, window: 991808}
  qwen4-max: {per_million: 1.5, output_per_million: 4.5, read: 0.05, window: 991808}
