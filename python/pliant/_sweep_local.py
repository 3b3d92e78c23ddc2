"""Workers on this machine.

They are fresh interpreters. Those of `multiprocessing` would run the user's script again, or be
forked from a process with threads; and its pools do not outlive the crash of one worker.
"""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from ._sweep_job import Job, Result, perform

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as own; own.serve()"


def serve() -> None:
    """Performs the jobs that come on standard input, until that is closed."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a measuring function reads or prints must not mix with the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    scratch = os.environ["TMPDIR"]

    def listen() -> None:
        with suppress(Exception):
            while True:
                jobs.put(pickle.load(requests))
        # The sweep was killed, and no one waits for the run that is under way.
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        result = perform(jobs.get())
        sys.stdout.flush()
        with suppress(OSError):
            pickle.dump(result, answers)
            answers.flush()


class _Worker:
    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="pliant-sweep-")
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "TMPDIR": self._scratch},
            # Ctrl-C is for the sweep, which then ends its workers.
            start_new_session=True,
        )

    def perform(self, job: Job) -> Result | None:
        """The result, or `None` if the process has died."""
        assert self.process.stdin
        assert self.process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump(job, self.process.stdin)
            self.process.stdin.flush()
            result: Result = pickle.load(self.process.stdout)
            return result
        return None

    def close(self) -> int:
        """Ends the process, and gives its exit status."""
        with suppress(OSError), self.process:
            # One that is ending by itself has a status of its own to give.
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            self.process.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return self.process.wait()


class LocalPool:
    """Processes that are started when they are needed, and replaced when they die."""

    def __init__(self, workers: int | None, threads: int) -> None:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        self._count = workers or max((len(usable) or os.cpu_count() or 1) // threads, 1)
        self._threads = ThreadPoolExecutor(self._count)
        self._workers: dict[int, _Worker] = {}
        self._lock, self._is_closed = threading.Lock(), False

    def capacity(self) -> int:
        """How many jobs it should hold at once."""
        return self._count

    def submit(self, job: Job) -> Future[Result]:
        """Starts a job."""
        return self._threads.submit(self._perform, job)

    def _perform(self, job: Job) -> Result:
        own, status = threading.get_ident(), 0
        # A first death may be no fault of this row's.
        for _ in range(2):
            with self._lock:
                if self._is_closed:
                    break
                if own not in self._workers:
                    self._workers[own] = _Worker()
            if result := self._workers[own].perform(job):
                return result
            with self._lock:
                dead = self._workers.pop(own)
            status = dead.close()
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        return Result(error=f"the worker died twice on this row, with {cause}")

    def close(self) -> None:
        """Ends all workers, whatever they are doing."""
        with self._lock:
            self._is_closed = True
            for worker in self._workers.values():
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.close()
