"""Run jobs in a child process, so that pages stay quick and heavy libraries stay out of the parent.

The parent writes a job's id as a line, and the child answers with a line when the job has ended.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotator_app.models.jobs import Job


class Child:
    """A worker process that starts when first needed, and ends after `linger` idle seconds."""

    def __init__(self, linger: float, niceness: int) -> None:
        self._linger, self._niceness = linger, niceness
        self._process: subprocess.Popen[str] | None = None
        self._timer = threading.Timer(0, self.close)
        self._busy = threading.Lock()

    def run(self, job: "Job") -> bool:
        """False if the process died."""
        self._timer.cancel()
        with self._busy:
            if self._process is None or self._process.poll() is not None:
                command = [sys.executable, "-P", "-m", __name__, str(self._niceness)]
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
            assert self._process.stdin and self._process.stdout
            with suppress(BrokenPipeError):
                print(job.pk, job.attempts, file=self._process.stdin, flush=True)
            alive = bool(self._process.stdout.readline())
        self._timer = threading.Timer(self._linger if alive else 0, self.close)
        self._timer.daemon = True
        self._timer.start()
        return alive

    def close(self) -> None:
        with self._busy:
            if self._process:
                self._process.communicate()
            self._process = None


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    # Libraries and grandchildren get neither end of the conversation with the parent.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in requests:
            lines.put(line)
        os._exit(0)  # The parent has gone, or needs this process no longer.

    threading.Thread(target=listen, daemon=True).start()

    import django

    django.setup()

    from django.db import close_old_connections

    from annotator_app.models.jobs import Job
    from worker_tasks.runner import execute

    while True:
        pk, attempts = lines.get().split()
        close_old_connections()
        for job in Job.objects.filter(pk=pk, attempts=attempts):
            execute(job)
        print("ended", file=replies, flush=True)


if __name__ == "__main__":
    _serve()
