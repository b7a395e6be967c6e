import pytest

from tests.support.saved import as_bytes


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "saved").write_bytes(as_bytes(content))
        return tmp_path / "saved"

    return save
