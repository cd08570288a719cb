"""Real servers of a test's own, on loopback: PostgreSQL, Redis and SeaweedFS.

As a program, it runs a command with TEST_DATABASE_URL set to a throwaway PostgreSQL.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.harness import free_port, wait_until

ROOT = Path(__file__).parents[2]
QUICK = ("-c", "fsync=off")

one_pass_only = pytest.mark.skipif(
    bool(os.environ.get("TEST_DATABASE_URL")),
    reason="starts its own servers, so one pass is enough",
)


def program(name):
    """Its path. Without it, the test is skipped."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    places = [ROOT / ".cache/servers/bin", *os.get_exec_path(), *debian]
    found = shutil.which(name, path=os.pathsep.join(map(str, places)))
    return found or pytest.skip(f"needs {name}: run script/ci-services install")


@contextmanager
def open_folder():
    """A temporary folder that the user `postgres` can reach too."""
    with tempfile.TemporaryDirectory(prefix="praxino-servers-") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


class Process:
    """A server that can be killed and started again. Only it and its children are signalled."""

    def __init__(self, command, log, port=None, **options):
        self.command, self.log, self.port, self.options = (
            list(map(str, command)),
            log,
            port,
            options,
        )
        self.running = None

    def start(self):
        with self.log.open("ab") as log:
            self.running = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )
        return self

    @property
    def is_alive(self):
        return self.running is not None and self.running.poll() is None

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def wait(self, is_ready=None):
        def ready():
            assert self.is_alive, self.log.read_text()[-3000:]
            return (is_ready or self.answers)()

        wait_until(ready, self.log.stem)
        return self

    def children(self):
        return psutil.Process(self.running.pid).children(recursive=True) if self.is_alive else []

    def kill(self):
        """As when a container dies: the children go too."""
        if self.is_alive:
            children = self.children()
            self.running.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self.running.wait()

    def __enter__(self):
        return self.start().wait()

    def __exit__(self, *error):
        self.kill()


class Postgres(Process):
    """As its image sets it up: a user with a password, and a database of the same name."""

    def __init__(self, folder, log, arguments=QUICK, user="praxino", password=None):
        port, password = free_port(), password or secrets.token_hex(8)
        self.url = f"postgres://{user}:{password}@127.0.0.1:{port}/{user}"
        folder.mkdir(parents=True)
        (folder / "password").write_text(password)
        options = {"cwd": folder} | ({"user": "postgres"} if os.geteuid() == 0 else {})
        shutil.chown(folder, options.get("user", os.geteuid()))
        setup = f"-D data -U {user} -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        quiet = {"check": True, "capture_output": True, **options}
        subprocess.run([program("initdb"), *setup.split(), "--wal-segsize=1"], **quiet)
        postgres, create = program("postgres"), f"CREATE DATABASE {user}\n".encode()
        subprocess.run(
            [postgres, "--single", "-F", "-D", "data", "postgres"], input=create, **quiet
        )
        here = ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__([postgres, *arguments, *here], log, port, **options)

    def answers(self):
        ask = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(ask).returncode == 0

    def kill(self):
        """Its immediate shutdown: a crash for the data, which leaves no shared memory behind."""
        if self.is_alive:
            self.running.send_signal(signal.SIGQUIT)
            self.running.wait()


def redis(log, arguments=("--save", "")):
    port = free_port()
    here = ["--bind", "127.0.0.1", "--port", port]
    return Process([program("redis-server"), *arguments, *here], log, port, cwd=log.parent)


class Seaweed(Process):
    """The last of two flags counts, so these move every port to a free one on loopback."""

    def __init__(self, folder, log, arguments, environment):
        folder.mkdir(parents=True)
        ports = {part: (free_port(), free_port()) for part in ("master", "volume", "filer", "s3")}
        self.sockets = [Path(f"/tmp/seaweedfs-{k}-grpc-{v[1]}.sock") for k, v in ports.items()]
        here = [f"-dir={folder}", "-master.telemetry=false"]
        here += [f"-{flag}=127.0.0.1" for flag in ("ip", "ip.bind", "s3.ip.bind")]
        here += [f"-{part}.localSocket={folder / part}.sock" for part in ("filer", "s3")]
        for part, (http, grpc) in ports.items():
            here += [f"-{part}.port={http}", f"-{part}.port.grpc={grpc}"]
        command = [program("weed"), *arguments, *here]
        super().__init__(command, log, ports["s3"][0], cwd=folder, env=environment)

    def kill(self):
        super().kill()
        for path in self.sockets:
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    with open_folder() as scratch, Postgres(scratch / "postgres", scratch / "log") as server:
        done = subprocess.run(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": server.url})
    sys.exit(done.returncode)
