"""An example hook: lines marked `<!-- draft -->` are left out of the system prompt."""

from gateway import BootstrapContext


def on_bootstrap(context: BootstrapContext) -> None:
    for file in context.bootstrap_files:
        file.content = "\n".join(line for line in file.content.split("\n") if "<!-- draft -->" not in line)
