"""Invented system prompts that are laid out as those of the personal agents other than OpenClaw are."""

from tests.agent import sample_files

MEMORY, USER = sample_files()["MEMORY.md"], sample_files()["USER.md"]
SOUL = "I am Juniper, and I speak plainly."
ENTRIES = "\n§\n".join(line.removeprefix("- ") for line in MEMORY.splitlines() if line.startswith("- "))
RULE = "\n\n---\n\n"
_BAR = "═" * 46


def _parts(separator, *parts):
    return separator.join(filter(None, parts))


def nanobot(memory=MEMORY, last="# Skills\n\nCLIENT TEXT after the files."):
    return _parts(
        RULE,
        "## Runtime\nLinux\n\n## Workspace\n- Long-term memory: memory/MEMORY.md\n- History log: memory/history.jsonl",
        f"## SOUL.md\n\n{SOUL}\n\n## USER.md\n\n{USER}\n",
        "# Tool Usage Notes\n\nCLIENT TEXT between the files.",
        memory and f"# Memory\n\n## Long-term Memory\n{memory}\n",
        last,
    )


def nanobot_05(memory=MEMORY, *, temporary=False):
    about = "This is a temporary session." if temporary else "Stored knowledge is in `memory/MEMORY.md`."
    return _parts(
        RULE,
        f"## Runtime\nLinux x86_64, Python 3.12.1\n\n## Workspace\n{about}",
        not temporary and f"## SOUL.md\n\n{SOUL}\n\n## USER.md\n\n{USER}\n",
        "# Tool Usage Notes\n\nCLIENT TEXT between the files.",
        not temporary and memory,
        "# Skills\n\nCLIENT TEXT after the files.",
    )


def hermes(memory=ENTRIES, session="", user=USER):
    return _parts(
        "\n\n",
        f"{SOUL}\n\nYou run on Hermes Agent (by Nous Research).",
        memory and f"{_BAR}\nMEMORY (your personal notes) [40% — 8,000/20,000 chars]\n{_BAR}\n{memory}",
        user and f"{_BAR}\nUSER PROFILE (who the user is) [9% — 124/1,375 chars]\n{_BAR}\n{user}",
        "# Plugin Memory\nCLIENT TEXT of a plugin.",
        "Conversation started: Friday, December 25, 2026",
        session and f"## Current Session Context\n\n{session}",
    )


def picoclaw(memory=MEMORY, sender=""):
    return _parts(
        RULE,
        "# picoclaw 🦞 (0.2)\n\nYou are picoclaw.",
        f"## SOUL.md\n\n{SOUL}\n\n## USER.md\n\n{USER}\n\n",
        "# Skills\n\nCLIENT TEXT between the files.",
        memory and f"# Memory\n\n## Long-term Memory\n\n{memory}",
        "## Recent Daily Notes\n\nCLIENT TEXT of yesterday.",
        _parts("\n\n## Current Sender\nCurrent sender: ", "## Current Time\n2026-12-25 09:00 (Friday)", sender),
    )


def zeroclaw(memory=MEMORY, channel=""):
    return _parts(
        "\n\n",
        "## Safety\n\nBe careful.\n\n## Project Context\n\nThe following workspace files define your identity.",
        f"### SOUL.md\n\n{SOUL}\n\n### USER.md\n\n{USER}",
        memory and f"### MEMORY.md\n\n{memory}",
        "## Current Date & Time\n\nCLIENT TEXT after the files.",
        channel and f"Channel context: You are currently responding on {channel}. Schedule reminders there.",
    )


def qwenpaw(user="default"):
    about = f"- About: You operate in QwenPaw, a framework.\n- User ID: {user}\n- Session ID: 1"
    return f"Work safely.\n\n# SOUL.md\n\n{SOUL}\n\n# PROFILE.md\n\n{USER}\n\n{'=' * 20}\n{about}\n{'=' * 20}"


def nanoclaw(destinations="Your destination is `ada-dm` (telegram)."):
    return f"You are a Claude agent, built on Anthropic's SDK.\n\n## Sending messages\n\n{destinations}"
