"""Workers on a Ray cluster."""

import logging
from concurrent.futures import Future
from typing import Any

from ._errors import Error, SceneError
from ._sweep_job import Job, Result, describe, perform

_RETRIES = 3


class RayPool:
    """A task for each job. Ray starts a task again if its worker or its node is lost."""

    def __init__(self, address: str, workers: int | None, threads: int) -> None:
        try:
            import ray
        except ImportError as missing:
            raise Error(
                "a sweep with an `address` needs Ray\n  help: pip install 'pliant[ray]'"
            ) from missing
        self._ray, self._workers, self._threads = ray, workers, threads
        self._is_ours = not ray.is_initialized()
        if self._is_ours:
            try:
                ray.init(address, logging_level=logging.WARNING)
            except Exception as cause:
                ray.shutdown()
                raise SceneError(
                    f"address: cannot join a Ray cluster at {address!r}: {describe(cause)}\n"
                    "  help: start one with `ray start --head`, which prints its address"
                ) from cause
        self._task = ray.remote(num_cpus=threads, max_retries=_RETRIES)(perform)
        self._running: dict[Future[Result], Any] = {}

    def capacity(self) -> int:
        """How many jobs it should hold at once. Those that wait let an autoscaler add nodes."""
        cores = int(self._ray.cluster_resources().get("CPU", 0))
        return self._workers or 2 * max(cores // self._threads, 1)

    def submit(self, job: Job) -> Future[Result]:
        """Starts a job."""
        reference = self._task.remote(job)
        future: Future[Result] = reference.future()
        self._running = {own: task for own, task in self._running.items() if not own.done()}
        self._running[future] = reference
        return future

    def close(self) -> None:
        """Ends its tasks, and leaves the cluster if it was the one to join."""
        for future, reference in self._running.items():
            if not future.done():
                self._ray.cancel(reference, force=True)
        if self._is_ours:
            self._ray.shutdown()
