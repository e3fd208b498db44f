from pathlib import Path

import cspc
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def example():
    return lambda name: cspc.load(EXAMPLES / f"{name}.csp")


@pytest.fixture
def workbook():
    return EXAMPLES / "ward.xlsx"


@pytest.fixture
def endless():
    """Counting its solutions takes longer than any test."""
    return cspc.Model((EXAMPLES / "queens.csp").read_text().replace("int = 8", "int = 40"))
