import pytest

from harness import Memgate


@pytest.fixture
def memgate(tmp_path):
    return Memgate(tmp_path)
