import pytest

from scorekit import Scorekit


@pytest.fixture
def kit(db):
    """Live scoring is tested on each kind of database."""
    with Scorekit(db, exit_timeout=0) as kit:
        yield kit
