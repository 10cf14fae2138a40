"""Prometheus metrics. No label holds a tenant's name or text."""

import prometheus_client as prometheus


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._requests = prometheus.Counter(
            "dejadit_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = prometheus.Histogram(
            "dejadit_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        self.segments = prometheus.Counter(
            "dejadit_segments", "Segments translated.", ["origin"], registry=registry
        )
        self.index_bytes = prometheus.Gauge(
            "dejadit_index_bytes", "Size of the loaded indexes and glossaries.", registry=registry
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
