"""Prometheus metrics. Those of jobs come from the database, so any replica gives the same."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from sqlalchemy import func, select

from taxofit.errors import UnavailableError
from taxofit_worker.database import Database
from taxofit_worker.jobs import QUEUE_OF_DEVICE
from taxofit_worker.tables import jobs, stage_times

_BUCKETS = 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10
_LATENCY = Histogram("taxofit_request_seconds", "Time to answer.", ["route", "status"], buckets=_BUCKETS, registry=None)


@cache
def latency(route: str, status: int) -> Histogram:
    return _LATENCY.labels(route, status)


class _Jobs:
    def __init__(self, database: Database) -> None:
        self.database = database

    def collect(self) -> Iterator[Metric]:
        with suppress(UnavailableError):
            count = func.count().label("jobs")
            groups = self.database.rows(select(jobs.c.state, jobs.c.queue, count).group_by(jobs.c.state, jobs.c.queue))
            depth = GaugeMetricFamily("taxofit_queue_depth", "Jobs that wait.", labels=["queue"])
            for queue in QUEUE_OF_DEVICE.values():
                depth.add_metric(
                    [queue], sum(row["jobs"] for row in groups if (row["state"], row["queue"]) == ("queued", queue))
                )
            states = GaugeMetricFamily("taxofit_jobs", "Jobs in each state.", labels=["state", "queue"])
            for row in groups:
                states.add_metric([row["state"], row["queue"]], row["jobs"])
            stages = SummaryMetricFamily(
                "taxofit_job_stage_seconds", "Time in each stage of finished jobs.", labels=["stage"]
            )
            total = func.sum(stage_times.c.seconds).label("seconds")
            for row in self.database.rows(select(stage_times.c.stage, count, total).group_by(stage_times.c.stage)):
                stages.add_metric([row["stage"]], row["jobs"], row["seconds"])
            yield from (depth, states, stages)


def exposition(database: Database) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Jobs(database))
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)
    else:
        registry.register(_LATENCY)
    return generate_latest(registry)
