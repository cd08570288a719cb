"""Both set-ups as real processes: one machine, and what docker-compose.yml describes."""

import json
import os
import re
import ssl
import subprocess
import sys
from functools import cached_property

import httpx

from benchmarks.harness import PRAXINO, free_port
from tests.support import servers
from tests.support.servers import ROOT, Postgres, Process, program

INHERITED = ("PATH", "HOME", "LANG", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")


class OneMachine:
    """`praxino serve`. Its data goes in `disk`, and logs in `folder`."""

    def __init__(self, folder, disk=None):
        self.folder, self.disk, self.processes = folder, disk or folder, {}
        self.environment, self.trust = {}, False

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        for process in reversed(self.processes.values()):
            process.kill()

    def start(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.add("web", ["serve", "--no-browser", "--port", port], port).wait()

    def environment_of(self, name):
        inherited = {key: os.environ[key] for key in INHERITED if key in os.environ}
        return inherited | self.environment | {"PRAXINO_HOME": str(self.disk / name)}

    def add(self, name, arguments, port=None):
        log, environment = self.folder / f"{name}.log", self.environment_of(name)
        self.processes[name] = Process([*PRAXINO, *arguments], log, port, env=environment)
        return self.processes[name].start()

    def run(self, *arguments, check=True):
        """A `praxino` command, as `docker compose exec web` would run it."""
        command, environment = [*PRAXINO, *map(str, arguments)], self.environment_of("web")
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    @cached_property
    def token(self):
        return self.run("token").split()[0]  # A notice of an upgrade may follow.

    def client(self, **options):
        options = {"base_url": self.url, "timeout": 60} | options
        return httpx.Client(verify=self.trust, trust_env=False, **options)

    def api(self, **options):
        headers = {"Authorization": f"Token {self.token}"}
        return self.client(base_url=f"{self.url}/api/v1/", headers=headers, **options)


def compose_config(folder, check=True):
    """The file as Compose reads it, given the folder's .env."""
    (folder / ".env").touch()
    files = ["--file", ROOT / "docker-compose.yml", "--env-file", folder / ".env"]
    command = [program("docker-compose"), *files, "config", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=check, env={})
    return json.loads(done.stdout) if check else done.stderr


class ManyMachines(OneMachine):
    """Each service's own command and environment. Only hosts, ports and folders are changed.

    Every Praxino process has a data folder to itself, as it would on a machine of its own.
    """

    def __init__(self, folder, disk=None, backup=None):
        super().__init__(folder, disk)
        self.port = free_port()
        self.url = f"https://localhost:{self.port}"
        make_env = [sys.executable, ROOT / "script/make-env", f"localhost:{self.port}"]
        subprocess.run(
            [*make_env, *filter(None, [backup])], cwd=folder, check=True, capture_output=True
        )
        self.config = compose_config(folder)
        self.services = self.config["services"]

    def start(self):
        self._start_back_ends()
        self.environment = {
            name: re.sub(r"\b(postgres|redis|store):\d+", self._address, value)
            for name, value in self.services["web"]["environment"].items()
        }
        here = ["--host", "127.0.0.1", "--port", port := free_port()]
        self.add("web", [*self.services["web"]["command"][1:], *here], port).wait()
        for name, service in self.services.items():
            if "web" in service.get("depends_on", {}):
                assert service["environment"] == self.services["web"]["environment"]
                self.add(name, service["command"][1:])
        self._start_proxy()
        self.processes["store"].wait()

    def _address(self, match):
        return f"127.0.0.1:{self.processes[match[1]].port}"

    def _start_back_ends(self):
        store, redis, postgres = (self.services[name] for name in ("store", "redis", "postgres"))
        self.processes["store"] = servers.Seaweed(
            self.folder / "store", self.folder / "store.log", store["command"], store["environment"]
        ).start()
        self.processes["redis"] = servers.redis(self.folder / "redis.log", redis["command"][1:])
        self.processes["postgres"] = Postgres(
            self.disk / "postgres",
            self.folder / "postgres.log",
            postgres["command"][1:],
            user=postgres["environment"]["POSTGRES_USER"],
            password=postgres["environment"]["POSTGRES_PASSWORD"],
        )
        for name in ("redis", "postgres"):
            self.processes[name].start().wait()

    def _start_proxy(self):
        """For localhost, Caddy signs its own certificate. Only this object's clients trust it."""
        here = f"default_bind 127.0.0.1\nhttp_port {free_port()}\nskip_install_trust\nadmin off"
        text = self.config["configs"]["proxy"]["content"].replace("admin off", here)
        (home := self.folder / "proxy").mkdir()
        upstream = f"127.0.0.1 {self.processes['web'].port}"
        (home / "Caddyfile").write_text(text.replace("web 8000", upstream))
        command = [program("caddy"), *self.services["proxy"]["command"][1:-1], home / "Caddyfile"]
        proxy = Process(command, self.folder / "proxy.log", self.port, env={"HOME": str(home)})
        self.processes["proxy"] = proxy.start()
        proxy.wait(lambda: "certificate obtained successfully" in proxy.log.read_text())
        self.trust = ssl.create_default_context(cafile=next(home.rglob("root.crt")))

    def is_healthy(self, name):
        """By the service's own health check."""
        kind, *words = self.services[name]["healthcheck"]["test"]
        port = str(self.processes[name].port)
        words = [re.sub(r"\b(8000|5432|6379|8333)\b", port, w).replace("$$", "$") for w in words]
        if kind == "CMD":
            words[0] = sys.executable if words[0] == "python" else program(words[0])
        environment = self.services[name].get("environment", {}) | self.environment_of(name)
        options = {"shell": kind == "CMD-SHELL", "env": environment, "capture_output": True}
        return subprocess.run(words, **options).returncode == 0
