"""Django's SQLite back end, with this process's writers in a queue.

Left to SQLite, a writer that finds the database busy sleeps for ever longer spells and can be
overtaken many times. A lock hands the database straight to the next thread.
"""

import threading

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writer = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    writing = False

    def _start_transaction_under_autocommit(self) -> None:
        if not _writer.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self.writing = True
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._let_next_write()
            raise

    def commit(self) -> None:
        super().commit()
        self._let_next_write()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._let_next_write()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._let_next_write()

    def _let_next_write(self) -> None:
        if self.writing:
            self.writing = False
            _writer.release()
