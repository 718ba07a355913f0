"""A Postgres server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.programs import require

PASSWORD = "FAKE-DB-SECRET-123"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, fsync=True):
        self._fsync = fsync
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True)
        self._pg_ctl = require(*map(str, debian), "pg_ctl")
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="scorekit-postgres-"))
        self.port = free_port()
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("initdb", "-o", f"-U scorekit -E UTF8 -A scram-sha-256 --pwfile={self._folder}/password -N")
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder} -c fsync={self._fsync}"
        self._control("start", "-w", "-l", str(self._folder / "log"), "-o", options)

    def stop(self, mode="fast"):
        self._control("stop", "-w", "-m", mode)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def close(self):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def _url(self, name):
        return f"postgresql://scorekit:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _control(self, *arguments):
        command = [self._pg_ctl, "-D", str(self._folder / "data"), *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
