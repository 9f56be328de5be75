"""Most benchmarks take minutes and run elsewhere. This shows at once that a change has broken one's imports."""

from importlib import import_module
from pathlib import Path

import pytest

NAMES = sorted(file.stem for file in (Path(__file__).parents[1] / "benchmarks").glob("*.py"))


@pytest.mark.parametrize("module", [*(f"benchmarks.{name}" for name in NAMES), "fuzz.__main__"])
def test_it_can_be_imported_and_says_what_it_does(module):
    assert import_module(module).__doc__
