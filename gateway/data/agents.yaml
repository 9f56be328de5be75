# What `gateway setup` knows about each agent, from its source: OpenClaw 2026.9.6, nanobot 0.5.0, Hermes Agent 0.19.0.

openclaw:
  apis: [openai-completions, openai-responses, anthropic-messages]
  oauth: [openai-codex, codex, claude-cli, github-copilot, google-antigravity, google-gemini-cli, minimax-portal, qwen-portal]
  signed: [amazon-bedrock, amazon-bedrock-mantle, anthropic-vertex, google-vertex]
  # These variables may hold a subscription's token in place of a key.
  login_variables: {anthropic: [ANTHROPIC_OAUTH_TOKEN, ANTHROPIC_API_KEY]}
  # No flag turns on Gemini's thought signatures: OpenClaw goes by the host or by this provider name.
  needs_name: {generativelanguage.googleapis.com: google}
  # No flag turns on Anthropic's betas (thinking controls, clearing of old tool results): OpenClaw goes by the URL's class.
  endpoint_classes: {"https://api.anthropic.com": anthropic-public}
  any_claude: {reasoning: true, input: [text, image], contextWindow: 200000, maxTokens: 32000}
  sender_prefixes: [telegram, tg, discord, slack, whatsapp, signal, imessage, feishu, lark, line, matrix, msteams, user]
  # Providers that need no entry in the config. `key` is the variable that OpenClaw reads the key from.
  providers:
    anthropic: {baseUrl: "https://api.anthropic.com", api: anthropic-messages, key: ANTHROPIC_API_KEY}
    openai: {baseUrl: "https://api.openai.com/v1", api: openai-responses, key: OPENAI_API_KEY}
    openrouter: {baseUrl: "https://openrouter.ai/api/v1", api: openai-completions, key: OPENROUTER_API_KEY}
    google: {baseUrl: "https://generativelanguage.googleapis.com/v1beta", api: google-generative-ai, key: GEMINI_API_KEY}
    deepseek: {baseUrl: "https://api.deepseek.com", api: openai-completions, key: DEEPSEEK_API_KEY}
    moonshot: {baseUrl: "https://api.moonshot.ai/v1", api: openai-completions, key: MOONSHOT_API_KEY}
    minimax: {baseUrl: "https://api.minimax.io/anthropic", api: anthropic-messages, key: MINIMAX_API_KEY}
    xai: {baseUrl: "https://api.x.ai/v1", api: openai-responses, key: XAI_API_KEY}
    together: {baseUrl: "https://api.together.xyz/v1", api: openai-completions, key: TOGETHER_API_KEY}
    ollama: {baseUrl: "http://127.0.0.1:11434", api: ollama}
  # OpenClaw works these `compat` flags out from the host. Each rule lists where they differ from a local address's.
  quirks:
    - hosts: ["*"]
      except_hosts: [localhost, 127.0.0.1, "::1", "*.localhost", "*.local", "*.internal", api.openai.com, api.moonshot.ai,
                     api.moonshot.cn, "*dashscope*.aliyuncs.com"]
      except_providers: [lmstudio, sglang, vllm]
      api: openai-completions
      compat: {supportsUsageInStreaming: false}
    - hosts: [api.openai.com]
      api: openai-completions
      compat: {supportsStore: true, supportsDeveloperRole: true, supportsReasoningEffort: true, supportsStrictMode: true,
               supportsPromptCacheKey: true}
    - hosts: [api.openai.com]
      api: openai-responses
      compat: {supportsPromptCacheKey: true, supportsInstructions: true, supportsStrictMode: true}
    - {hosts: [api.x.ai], api: openai-responses, compat: {supportsInstructions: true}}
    - {hosts: [openrouter.ai], api: openai-completions, compat: {thinkingFormat: openrouter}}
    - {hosts: [openrouter.ai], api: openai-completions, models: ["anthropic/*"], compat: {cacheControlFormat: anthropic}}
    - hosts: [api.deepseek.com, "*.xiaomimimo.com"]
      api: openai-completions
      compat: {thinkingFormat: deepseek, requiresReasoningContentOnAssistantMessages: true}
    - {hosts: [api.moonshot.ai, api.moonshot.cn], api: openai-completions, compat: {maxTokensField: max_tokens}}
    - {hosts: [api.z.ai], api: openai-completions, compat: {thinkingFormat: zai, maxTokensField: max_tokens}}
    - hosts: ["*dashscope*.aliyuncs.com"]
      api: openai-completions
      compat: {maxTokensField: max_completion_tokens, cacheControlFormat: anthropic, supportsLongCacheRetention: false}
    - {hosts: [api.mistral.ai, llm.chutes.ai], api: openai-completions, compat: {maxTokensField: max_tokens}}
    - hosts: [api.together.ai, api.together.xyz]
      api: openai-completions
      compat: {thinkingFormat: together, maxTokensField: max_tokens, supportsLongCacheRetention: false}
  # The flags that a config may hold. OpenClaw refuses to start on any other, and its catalog has more.
  compat_keys: [supportsStore, supportsPromptCacheKey, supportsDeveloperRole, supportsReasoningEffort, supportsTemperature,
                supportsInstructions, supportsUsageInStreaming, supportsTools, codeMode, supportsStrictMode,
                supportsJsonSchemaResponseFormat, requiresStringContent, strictMessageKeys, visibleReasoningDetailTypes,
                supportedReasoningEfforts, reasoningEffortMap, maxTokensField, thinkingFormat, requiresToolResultName,
                requiresAssistantAfterToolResult, requiresThinkingAsText, requiresReasoningContentOnAssistantMessages,
                toolSchemaProfile, unsupportedToolSchemaKeywords, toolCallArgumentsEncoding, zaiToolStream,
                requiresOpenAiAnthropicToolPayload, cacheControlFormat, supportsEagerToolInputStreaming,
                supportsLongCacheRetention]

nanobot:
  default_model: anthropic/claude-opus-4-5
  oauth: [openai_codex, xai_grok, github_copilot]
  signed: [bedrock]
  direct:
    azure_openai: it may log in through Entra ID, which is bound to Azure's own address
    assemblyai: it only transcribes speech
  # In nanobot's order of preference. `words` in a model's name choose the provider (by default, its own name).
  # `strips` says which prefix nanobot takes off a model's name, and `thinking` how it asks for reasoning.
  providers:
    custom: {words: []}
    openrouter: {url: "https://openrouter.ai/api/v1"}
    orcarouter: {url: "https://api.orcarouter.ai/v1"}
    shengsuanyun: {url: "https://router.shengsuanyun.com/api/v1"}
    edenai: {url: "https://api.edenai.run/v3"}
    aimlapi_gateway: {url: "https://api.aimlapi.com/v1"}
    opencode: {url: "https://opencode.ai/zen/v1", strips: own}
    opencode_zen: {url: "https://opencode.ai/zen/v1", strips: own}
    opencode_go: {url: "https://opencode.ai/zen/go/v1", strips: own}
    huggingface: {url: "https://router.huggingface.co/v1"}
    skywork: {url: "https://api.apifree.ai/agent/v1"}
    aihubmix: {url: "https://aihubmix.com/v1", strips: all}
    siliconflow: {url: "https://api.siliconflow.cn/v1"}
    novita: {url: "https://api.novita.ai/openai"}
    volcengine: {url: "https://ark.cn-beijing.volces.com/api/v3", thinking: thinking_type}
    volcengine_coding_plan: {url: "https://ark.cn-beijing.volces.com/api/coding/v3", strips: all, thinking: thinking_type}
    byteplus: {url: "https://ark.ap-southeast.bytepluses.com/api/v3", strips: all, thinking: thinking_type}
    byteplus_coding_plan: {url: "https://ark.ap-southeast.bytepluses.com/api/coding/v3", strips: all, thinking: thinking_type}
    anthropic: {url: "https://api.anthropic.com", words: [anthropic, claude], api: anthropic}
    openai: {url: "https://api.openai.com/v1", words: [openai, gpt]}
    deepseek: {url: "https://api.deepseek.com", thinking: thinking_type}
    gemini: {url: "https://generativelanguage.googleapis.com/v1beta/openai/", words: [gemini, gemma]}
    zhipu: {url: "https://open.bigmodel.cn/api/paas/v4", words: [zhipu, glm, zai]}
    dashscope: {url: "https://dashscope.aliyuncs.com/compatible-mode/v1", words: [qwen, dashscope], thinking: enable_thinking}
    modelscope: {url: "https://api-inference.modelscope.cn/v1", strips: own, thinking: enable_thinking}
    moonshot: {url: "https://api.moonshot.ai/v1", words: [moonshot, kimi]}
    kimi_coding: {url: "https://api.kimi.com/coding/v1", words: [kimi-coding, kimi_coding, kimi-for-coding], api: anthropic}
    minimax: {url: "https://api.minimax.io/v1", thinking: reasoning_split}
    minimax_anthropic: {url: "https://api.minimax.io/anthropic", api: anthropic}
    mistral: {url: "https://api.mistral.ai/v1", words: [mistral, magistral, ministral, codestral, devstral]}
    stepfun: {url: "https://api.stepfun.com/v1", words: [stepfun, step]}
    xiaomi_mimo: {url: "https://api.xiaomimimo.com/v1", words: [xiaomi_mimo, mimo], thinking: thinking_type}
    longcat: {url: "https://api.longcat.chat/openai/v1"}
    ant_ling: {url: "https://api.ant-ling.com/v1", words: [ant_ling, ant-ling, ling-, ring-]}
    vllm: {local: true}
    ollama: {url: "http://localhost:11434/v1", words: [ollama, nemotron], local: true}
    lm_studio: {url: "http://localhost:1234/v1", words: [lm-studio, lmstudio, lm_studio], local: true}
    atomic_chat: {url: "http://localhost:1337/v1", words: [atomic-chat, atomic_chat, atomicchat], local: true}
    ovms: {url: "http://localhost:8000/v3", words: [openvino, ovms], local: true}
    nvidia: {url: "https://integrate.api.nvidia.com/v1", words: [nvidia, nemotron, nvapi]}
    groq: {url: "https://api.groq.com/openai/v1"}
    qianfan: {url: "https://qianfan.baidubce.com/v2", words: [qianfan, ernie]}

hermes:
  apis: [chat_completions, codex_responses, anthropic_messages]
  api_by_host: {api.openai.com: codex_responses, api.x.ai: codex_responses, api.anthropic.com: anthropic_messages}
  oauth: [nous, openai-codex, xai-oauth, qwen-oauth, minimax-oauth, copilot, copilot-acp]
  signed: [bedrock, vertex]
  direct:
    gemini: the gateway does not speak its API (Gemini's own)
    moa: it mixes several providers
    azure-foundry: it may log in through Entra ID, which is bound to Azure's own address
  aliases: {ollama: custom, vllm: custom, llamacpp: custom, llama.cpp: custom, llama-cpp: custom, claude: anthropic,
            claude-code: anthropic, google: gemini, glm: zai, zhipu: zai, z-ai: zai, z.ai: zai, kimi: kimi-coding,
            moonshot: kimi-coding, kimi-cn: kimi-coding-cn, moonshot-cn: kimi-coding-cn, grok: xai, x-ai: xai,
            hf: huggingface, mimo: xiaomi, lm-studio: lmstudio, github-copilot: copilot, aws: bedrock}
  # In the order in which `provider: auto` looks for a key. Where Hermes picks the URL by the key, none is listed.
  providers:
    openrouter: {url: "https://openrouter.ai/api/v1", keys: [OPENROUTER_API_KEY, OPENAI_API_KEY], url_variable: OPENROUTER_BASE_URL}
    openai-api: {url: "https://api.openai.com/v1", keys: [OPENAI_API_KEY], url_variable: OPENAI_BASE_URL}
    gemini: {keys: [GOOGLE_API_KEY, GEMINI_API_KEY]}
    zai: {keys: [GLM_API_KEY, ZAI_API_KEY, Z_AI_API_KEY], url_variable: GLM_BASE_URL}
    kimi-coding: {keys: [KIMI_API_KEY, KIMI_CODING_API_KEY], url_variable: KIMI_BASE_URL}
    kimi-coding-cn: {url: "https://api.moonshot.cn/v1", keys: [KIMI_CN_API_KEY]}
    stepfun: {keys: [STEPFUN_API_KEY], url_variable: STEPFUN_BASE_URL}
    arcee: {url: "https://api.arcee.ai/api/v1", keys: [ARCEEAI_API_KEY], url_variable: ARCEE_BASE_URL}
    gmi: {url: "https://api.gmi-serving.com/v1", keys: [GMI_API_KEY], url_variable: GMI_BASE_URL}
    minimax: {url: "https://api.minimax.io/anthropic", keys: [MINIMAX_API_KEY], url_variable: MINIMAX_BASE_URL}
    anthropic: {url: "https://api.anthropic.com", keys: [ANTHROPIC_API_KEY, ANTHROPIC_TOKEN], url_variable: ANTHROPIC_BASE_URL}
    alibaba: {url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", keys: [DASHSCOPE_API_KEY], url_variable: DASHSCOPE_BASE_URL}
    alibaba-coding-plan: {url: "https://coding-intl.dashscope.aliyuncs.com/v1", keys: [ALIBABA_CODING_PLAN_API_KEY, DASHSCOPE_API_KEY],
                          url_variable: ALIBABA_CODING_PLAN_BASE_URL}
    minimax-cn: {url: "https://api.minimaxi.com/anthropic", keys: [MINIMAX_CN_API_KEY], url_variable: MINIMAX_CN_BASE_URL}
    deepseek: {url: "https://api.deepseek.com/v1", keys: [DEEPSEEK_API_KEY], url_variable: DEEPSEEK_BASE_URL}
    xai: {url: "https://api.x.ai/v1", keys: [XAI_API_KEY], url_variable: XAI_BASE_URL}
    nvidia: {url: "https://integrate.api.nvidia.com/v1", keys: [NVIDIA_API_KEY], url_variable: NVIDIA_BASE_URL}
    kilocode: {url: "https://api.kilo.ai/api/gateway", keys: [KILOCODE_API_KEY], url_variable: KILOCODE_BASE_URL}
    huggingface: {url: "https://router.huggingface.co/v1", keys: [HF_TOKEN], url_variable: HF_BASE_URL}
    xiaomi: {url: "https://api.xiaomimimo.com/v1", keys: [XIAOMI_API_KEY], url_variable: XIAOMI_BASE_URL}
    tencent-tokenhub: {url: "https://tokenhub.tencentmaas.com/v1", keys: [TOKENHUB_API_KEY], url_variable: TOKENHUB_BASE_URL}
    lmstudio: {url: "http://127.0.0.1:1234/v1", keys: [LM_API_KEY], url_variable: LM_BASE_URL}
