import re
import subprocess
import sys

import pytest

from gateway import resources
from gateway.resources import compile_deferred, deferred


def test_a_deferred_pattern_works_like_a_compiled_one():
    pattern = deferred(r"(?P<unit>k[gm])", re.IGNORECASE)
    assert pattern.search("5 KG")["unit"] == "KG"
    assert pattern.sub("-", "km, kg") == "-, -"


def test_a_faulty_pattern_fails_when_the_waiting_ones_are_compiled(monkeypatch):
    monkeypatch.setattr(resources, "_waiting", [])
    deferred("(")
    with pytest.raises(re.error):
        compile_deferred()


def test_every_pattern_in_the_word_lists_compiles():
    code = "import gateway.server.run, gateway.resources as p; assert p._waiting; p.compile_deferred()"
    subprocess.run([sys.executable, "-c", code], check=True)
