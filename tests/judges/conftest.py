import pytest

from tests.support.providers import ENVIRONMENT


@pytest.fixture(autouse=True)
def _dummy_accounts(monkeypatch):
    monkeypatch.delenv("AWS_BEARER_TOKEN_BEDROCK", raising=False)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
