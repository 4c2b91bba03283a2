import pytest

pytest.register_assert_rewrite("harness")

from harness import Memgate  # noqa: E402


@pytest.fixture
def memgate(tmp_path):
    return Memgate(tmp_path)
