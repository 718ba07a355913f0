import os
import sys
import time
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.support.mock_llm import MockLLM

os.environ.update(
    DEEPEVAL_TELEMETRY_OPT_OUT="1",
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    PYDANTIC_AI_NO_BANNER="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
    PYTEST_ADDOPTS="-p no:deepeval -p no:rerunfailures",
)
for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "SCOREKIT_JUDGE", "SCOREKIT_DB"):
    os.environ.pop(name, None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def llm():
    server = MockLLM()
    yield server
    server.close()


@pytest.fixture
def kit(tmp_path):
    from scorekit import Scorekit

    with Scorekit(tmp_path / "scores.db", exit_timeout=0) as kit:
        yield kit


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process."""
    from scorekit.cli import main

    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(*arguments):
        code = main(arguments)
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    yield run
    sys.modules.pop("mine", None)


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres

    # After a crash it would sync every file of every test's database. Killing a process loses no unsynced write.
    server = Postgres(fsync=False)
    yield server
    server.close()


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """Where an empty database is, of each kind."""
    return (
        str(tmp_path / "scores.db") if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()
    )


@pytest.fixture
def clock(monkeypatch):
    """Set `ahead` to move this process's wall clock by so many seconds."""
    clock, real = SimpleNamespace(ahead=0), time.time
    monkeypatch.setattr(time, "time", lambda: real() + clock.ahead)
    return clock


@pytest.fixture
def processes():
    started = []
    yield started
    for process in started:
        process.kill()
        process.communicate()
