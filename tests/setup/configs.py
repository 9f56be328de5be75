"""Configs in the shapes that people publish. Every name, address, id and key in them is invented."""


def provider(url, *models, **more):
    listed = [{"id": model, "name": model} for model in models or ["m"]]
    return {"baseUrl": url, "apiKey": "${KEY}", "models": listed} | more


def openclaw(model, providers=None, **more):
    return {"agents": {"defaults": {"model": model}}, "models": {"providers": providers or {}}} | more


def _login(name):
    return {"profiles": {f"{name}:default": {"provider": name, "mode": "api_key"}}}


def _bound(agent, channel, account=None):
    return {"agentId": agent, "match": {"channel": channel} | ({"accountId": account} if account else {})}


KEY = "sk-invented-key"
_TEAM = [
    {"id": name, "name": "助手", "workspace": f"~/.openclaw/workspace_{name}", "model": "cloud/big", "skills": []}
    for name in ("scout", "writer")
]
_NO_KEY = {"baseUrl": "https://cn.test/anthropic", "api": "anthropic-messages", "authHeader": True}
_UNUSED = {"apiKey": None, "apiBase": None, "apiType": "auto", "extraHeaders": None}

ROUTED = {
    "a team with no main agent, each on an account of its own": (
        "openclaw",
        {
            "models": {"mode": "merge", "providers": {"cloud": provider("https://a.test/v1", "big", apiKey=KEY)}},
            "agents": {
                "defaults": {"model": {"primary": "cloud/big"}, "workspace": "~/.openclaw/workspace"},
                "list": [*_TEAM, {"id": "desk", "workspace": "~/.openclaw/workspace"}],
            },
            "bindings": [_bound("scout", "feishu", "scout"), _bound("writer", "feishu", "writer")],
            "channels": {"feishu": {"dmPolicy": "open", "accounts": {"scout": {}, "writer": {}}}},
        },
    ),
    "a main model that stays direct, with a fallback that is routed": (
        "openclaw",
        {
            "auth": _login("anthropic"),
            "agents": {
                "defaults": {
                    "model": {"primary": "google/gemini-x", "fallbacks": ["anthropic/claude-x"]},
                    "models": {"anthropic/claude-x": {"alias": "claude", "params": {"cacheRetention": "short"}}},
                },
                "list": [{"id": "main", "tools": {"profile": "full"}}, {"id": "Tutor_2", "model": "google/gemini-x"}],
            },
            "channels": {"telegram": {"allowFrom": ["7001"], "accounts": {"default": {}, "tutor": {}}}},
        },
    ),
    "a built-in provider alone, and no models section": (
        "openclaw",
        {"agents": {"defaults": {"model": {"primary": "moonshot/kimi-x", "fallbacks": []}}}},
    ),
    "a dozen agents under one folder, and a stored login": (
        "openclaw",
        {
            "secrets": {"providers": {"default": {"source": "env"}}},
            "agents": {
                "defaults": {"model": {"primary": "minimax/M", "fallbacks": ["minimax/M-fast"]}},
                "list": [{"id": "main", "default": True, "workspace": "~/.openclaw/workspace/main"}]
                + [{"id": f"step{n}", "workspace": f"~/.openclaw/workspace/step{n}"} for n in range(11)],
            },
            "bindings": [_bound("main", "discord")],
            "channels": {"discord": {"token": {"source": "env", "provider": "default", "id": "BOT"}}},
            "models": {"providers": {"minimax": _NO_KEY | {"models": [{"id": "M", "cost": {"input": 0.3}}]}}},
            "auth": _login("minimax"),
        },
    ),
    "agents inside the main workspace, and bindings to ids that do not exist": (
        "openclaw",
        {
            "agents": {
                "defaults": {"workspace": "~/.openclaw/workspace", "model": {"primary": "cn/M"}},
                "list": [
                    {"id": "main"},
                    {"id": "coder", "workspace": "~/.openclaw/workspace/coder", "agentDir": "~/c"},
                ],
            },
            "models": {"providers": {"cn": _NO_KEY | {"models": [{"id": "M"}]}}},
            "bindings": [_bound("nobody", "feishu", "coder")],
            "channels": {"feishu": {"accounts": {"coder": {"groupPolicy": "open"}}}},
        },
    ),
    "one agent named default, and a model id with a slash and a colon": (
        "openclaw",
        {
            "agents": {
                "defaults": {"model": {"primary": "openrouter/lab/open-model:free"}},
                "list": [{"id": "default", "default": True, "identity": {"emoji": "🤖"}}],
            },
            "models": {
                "providers": {
                    "openrouter": provider("https://openrouter.ai/api/v1", "lab/open-model:free", apiKey="env:KEY"),
                    "google": provider("https://g.test/v1beta", api="google-generative-ai"),
                }
            },
            "channels": {"whatsapp": {"dmPolicy": "pairing", "allowFrom": ["*"]}},
        },
    ),
    "a model on the agent alone, a relative workspace, and keys that OpenClaw does not have": (
        "openclaw",
        {
            "env": {"vars": {"ANTHROPIC_API_KEY": ""}, "files": {"ANTHROPIC_API_KEY": "./key.txt"}},
            "agents": {
                "list": [{"id": "ada", "workspace": "./work", "model": {"primary": "anthropic/c", "fallback": "a/b"}}],
                "defaults": {"maxConcurrent": 4},
            },
            "channels": {"telegram": {"dmPolicy": "respond", "groups": {"*": {"requireMention": True}}}},
        },
    ),
    "a coding plan with an alias, and its key in the store": (
        "openclaw",
        {
            "auth": _login("zai"),
            "models": {"providers": {"zai": {"baseUrl": "https://api.z.ai/api/paas/v4", "models": [{"id": "g"}]}}},
            "agents": {"defaults": {"model": {"primary": "zai/g"}, "models": {"zai/g": {"alias": "G"}}}},
        },
    ),
    "every provider and channel saved empty, and a preset": (
        "nanobot",
        {
            "agents": {"defaults": {"modelPreset": "primary", "provider": "auto", "fallbackModels": []}},
            "channels": {
                "sendProgress": True,
                "transcriptionLanguage": None,
                "websocket": {"enabled": True, "host": "127.0.0.1", "allowFrom": ["*"]},
                "slack": {"enabled": False, "dm": {"enabled": True, "policy": "open", "allowFrom": []}},
            },
            "providers": dict.fromkeys(("azureOpenai", "bedrock", "openai", "lmStudio"), _UNUSED)
            | {"custom": _UNUSED | {"apiKey": "${KEY}", "apiBase": "https://a.test/v1"}},
            "model_presets": {"primary": {"model": "small:8b", "provider": "custom", "reasoningEffort": None}},
        },
    ),
    "a few lines, with a number for the sender": (
        "nanobot",
        {
            "providers": {"anthropic": {"apiKey": "${KEY}"}},
            "agents": {"defaults": {"provider": "anthropic", "model": "claude-x"}},
            "channels": {"telegram": {"enabled": True, "allowFrom": [7001]}},
        },
    ),
    "snake case, with keys that serve as comments": (
        "nanobot",
        {
            "agents": {"defaults": {"provider": "custom", "model": "gpt-5.4", "reasoning_effort": "medium"}},
            "providers": {
                "custom": {"api_key": KEY, "api_base": "https://a.test/openai/v1"},
                "azure_openai": {"a-comment": "old", "api_key": KEY, "api_base": "http://b.test:4000/"},
                "deepseek": {"a-comment": "spare", "api_key": KEY},
            },
            "channels": {"send_tool_hints": True},
        },
    ),
    "two named providers on one host, and a fallback with its own URL": (
        "hermes",
        """model:
  default: big
  provider: relay
  base_url: http://relay.test/v1
  api_mode: codex_responses

providers:
  relay: {name: The relay, base_url: "http://relay.test/v1", key_env: KEY, transport: codex_responses}
  relay-claude: {base_url: "http://relay.test", key_env: OTHER_KEY, api_mode: anthropic_messages}

fallback_providers:
  - provider: relay-claude
    model: claude-x
    base_url: http://relay.test
""",
    ),
    "a local server chosen by its title, with long comments and texts": (
        "hermes",
        """model:
  default: small
  provider: custom:ollama
  base_url: http://localhost:11434/v1
providers:
  ollama-launch:
    api: http://localhost:11434/v1
    models:
      # ── For everything ──
      - model: small
        keep_alive: -1


    name: Ollama
fallback_providers:
  - provider: anthropic
  # needs a key
    model: claude-x
credential_pool_strategies: {}
agent:
  personalities:
    kind: |
      Be kind.

""",
    ),
    "a folded URL": ("hermes", "model:\n  base_url: >-\n    https://a.test/v1\n\n  default: m\n  provider: custom\n"),
    "a literal URL at the end": (
        "hermes",
        "model:\r\n  default: m\r\n  base_url: | # mine\r\n    https://a.test/v1\r\n",
    ),
}

REFUSED = {
    "models as a list": (
        "openclaw",
        {"models": [{"provider": "deepseek"}], "agents": {"defaults": {"model": {"primary": "deepseek/chat"}}}},
        "models does not have the usual form",
    ),
    "Ollama's own API": (
        "openclaw",
        openclaw({"primary": "ollama/small:8b"}, {"ollama": provider("http://box.test:11434", api="ollama")}),
        "ollama is left direct",
    ),
    "sections that OpenClaw does not have, between comments": (
        "openclaw",
        '{"$schema": "x", /* ===\n MODEL\n === */ "model": {"provider": "ollama"}, "env": {"readFromDotEnv": true}}',
        "agents.defaults.model",
    ),
    "agents in another file": ("openclaw", {"agents": {"list": {"$include": "./agents.json"}}}, "agents.list"),
    "a provider whose API depends on the model": (
        "hermes",
        "model: {default: g, provider: opencode-go, base_url: 'https://a.test/v1'}",
        "opencode-go is left direct",
    ),
    "a subscription": ("hermes", "model: {default: g, provider: copilot, base_url: 'https://a.test'}", "OAuth"),
}
