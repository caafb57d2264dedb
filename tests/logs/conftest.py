import pytest

from tests.logs.jobs import job


@pytest.fixture
def file(tmp_path):
    """Writes a file, by default the sample job of its name."""

    def write(name, content=None):
        content = job(name) if content is None else content
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
