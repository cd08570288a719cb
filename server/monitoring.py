"""Logs as JSON lines, and Prometheus metrics.

Both name a request by its route, never by its path: many paths hold a secret.
"""

import logging
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import orjson
from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.crypto import constant_time_compare

if TYPE_CHECKING:
    from prometheus_client import Metric

log = logging.getLogger("server.requests")

Next = Callable[[HttpRequest], HttpResponseBase]
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}


def route_of(request: HttpRequest) -> str:
    return f"/{request.resolver_match.route}" if request.resolver_match else "other"


def hide_path(record: logging.LogRecord) -> bool:
    """For Django's own messages about a request."""
    if isinstance(request := getattr(record, "request", None), HttpRequest) and record.args:
        record.args = tuple(route_of(request) if a == request.path else a for a in record.args)
    return True


class JsonLines(logging.Formatter):
    """One object a line, with whatever was logged as `extra={"facts": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if record.exc_info:
            line["trace"] = self.formatException(record.exc_info).encode(errors="replace").decode()
        return orjson.dumps(line | getattr(record, "facts", {})).decode()


class Monitor:
    """Time each request, and serve /metrics to whoever has its token. Unused, it costs nothing."""

    def __init__(self, get_response: Next) -> None:
        if not settings.METRICS_TOKEN and not log.isEnabledFor(logging.INFO):
            raise MiddlewareNotUsed
        self.get_response = get_response
        self.metrics = Metrics() if settings.METRICS_TOKEN else None

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if self.metrics and request.path == "/metrics":
            return self.metrics.answer(request)
        started = time.perf_counter()
        response = self.get_response(request)
        seconds = time.perf_counter() - started
        method = request.method if request.method in METHODS else "other"
        facts = {"method": method, "route": route_of(request), "status": response.status_code}
        if self.metrics:
            self.metrics.requests.labels(**facts).observe(seconds)
        if request.path != "/healthz":
            log.info("Request", extra={"facts": facts | {"ms": round(seconds * 1000, 1)}})
        return response


class Metrics:
    """Requests are this process's own. Jobs and studies are read from the database."""

    def __init__(self) -> None:
        from prometheus_client import CollectorRegistry, Histogram, ProcessCollector

        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self.requests = Histogram(
            "praxino_request_seconds",
            "Time until an answer starts.",
            ["method", "route", "status"],
            buckets=(0.01, 0.05, 0.2, 1, 5),
            registry=self.registry,
        )

    def answer(self, request: HttpRequest) -> HttpResponse:
        from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

        offered = request.headers.get("Authorization", "")
        if not constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}"):
            return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
        return HttpResponse(generate_latest(self.registry), content_type=CONTENT_TYPE_LATEST)

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import GaugeMetricFamily

        from annotator_app.selectors.gauges import gauges

        for name, meaning, labels, rows in gauges():
            gauge = GaugeMetricFamily(f"praxino_{name}", meaning, labels=labels)
            for *values, number in rows:
                gauge.add_metric(values, number)
            yield gauge
