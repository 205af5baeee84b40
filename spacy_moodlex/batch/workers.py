"""An ordered map with bounded memory, in this process, on local processes or on a Dask cluster."""

import gc
import math
import os
import pickle
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import cloudpickle
lazy import joblib
lazy from distributed import Client, KilledWorker
lazy from joblib.externals.loky import ProcessPoolExecutor, process_executor

from spacy_moodlex.core.errors import MoodlexError, MoodlexWarning

_CONNECT_TIMEOUT = 10  # seconds
_FIRST_WORKER_TIMEOUT = 600  # seconds; a batch scheduler may queue the workers
_TASKS_PER_WORKER = 2  # one running and one queued, so that no worker is idle
_STARTUP_BLOCK_COUNT = 12  # about as many blocks as this process completes while a worker starts

_worker_function: Callable[[Any], Any]  # set in each worker process


@dataclass(frozen=True)
class Workers:
    """Where the blocks of a corpus are processed.

    Parameters
    ----------
    count : int, optional
        The number of local processes, including this one. By default, one for each core that CPU affinity and the
        container's quota allow.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers are used instead.
    """

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise MoodlexError(f"`workers=` must be 1 or more, but is {self.count}.")

    def map[Block, Result](self, function: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
        """Apply a picklable function to each block, and yield the results in order. Only a few blocks are buffered."""
        if self.scheduler:
            yield from _map_on_cluster(function, blocks, self.scheduler)
            return
        blocks = iter(blocks)
        first_blocks = [] if self.count == 1 else list(islice(blocks, 2))
        process_count = (self.count or joblib.cpu_count()) if len(first_blocks) == 2 else 1
        first_blocks += islice(blocks, max(process_count - 2, 0))
        process_count = min(process_count, len(first_blocks))  # no more processes than blocks
        blocks = chain(_iter_and_release(first_blocks), blocks)
        yield from (
            _map_on_processes(function, blocks, process_count - 1) if process_count > 1 else map(function, blocks)
        )

    def map_files[Result](self, function: Callable[[Any], Result], files: Sequence[Path | str]) -> Iterator[Result]:
        """Apply `function` to each local path or URL: on the cluster if it can access them, and otherwise here."""
        is_distributed = self.can_distribute(len(files), [file for file in files if isinstance(file, Path)])
        return self.map(function, files) if is_distributed else map(function, files)

    def can_distribute(self, task_count: int, paths: Sequence[Path]) -> bool:
        """Return whether there is a cluster, the tasks would occupy half of it, and every worker shares `paths`."""
        if not self.scheduler or task_count < 2:
            return False
        with _open_client(self.scheduler) as client:
            if 2 * task_count < sum(client.nthreads().values()):
                return False
            expected = _hash_file_statuses(paths)
            hashes = client.run(_hash_file_statuses, paths, on_error="ignore").values()
            return expected is not None and set(hashes) == {expected}


def _hash_file_statuses(paths: Sequence[Path]) -> int | None:
    """Hash the sizes and modification times, which tell a shared file from another at the same path."""
    try:
        return hash(tuple((status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)))
    except OSError:
        return None


def _iter_and_release[Item](items: list[Item]) -> Iterator[Item]:
    while items:
        yield items.pop(0)


def _map_on_processes(function: Callable[[Any], Any], blocks: Iterator[Any], worker_count: int) -> Iterator[Any]:
    """Submit each block to a worker or, if all are busy, process it here."""
    capacity = _TASKS_PER_WORKER * worker_count
    with _start_processes(function, worker_count) as executor:
        futures: deque[Future[Any]] = deque()
        for index, block in enumerate(blocks):
            if index and sum(not future.done() for future in futures) < capacity:
                futures.append(executor.submit(_call_worker_function, block))
            else:
                futures.append(_call_here(function, block))
            while futures and (futures[0].done() or len(futures) > capacity + _STARTUP_BLOCK_COUNT):
                yield _unpack_result(futures.popleft())
        while futures:
            yield _unpack_result(futures.popleft())


def _call_here(function: Callable[[Any], Any], block: Any) -> Future[Any]:
    """Return a completed future, so that the first error in the corpus's order is the one that is raised."""
    future: Future[Any] = Future()
    try:
        future.set_result((function(block), []))
    except MoodlexError as error:
        future.set_exception(error)
    return future


@contextmanager
def _start_processes(function: Callable[[Any], Any], count: int) -> Iterator[Any]:
    """Start loky workers. Unlike multiprocessing's, they do not import `__main__`, so a script needs no guard."""
    with TemporaryDirectory() as directory:
        # Large initializer arguments would block this process until each worker had started, one after another.
        path = Path(directory) / "function.pickle"
        path.write_bytes(pickle.dumps(function))
        executor = ProcessPoolExecutor(count, initializer=_initialize_worker, initargs=(path, os.getpid()))
        try:
            executor.submit(int)  # starts the workers
            yield executor
            executor.shutdown()
        except BrokenExecutor:
            raise MoodlexError("A worker was killed, perhaps for lack of memory; pass fewer `workers=`.") from None
        finally:
            executor.shutdown(kill_workers=True)  # after an error, running tasks are abandoned


def _initialize_worker(path: Path, parent_id: int) -> None:
    global _worker_function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_wait_for_parent, args=(parent_id,), daemon=True).start()
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # loky would restart a worker for the growth of its caches
    gc.disable()
    _worker_function = pickle.loads(path.read_bytes())
    gc.freeze()  # imported modules hold no garbage
    gc.enable()


def _wait_for_parent(parent_id: int) -> None:
    """Exit if the parent is killed, which on POSIX systems changes the parent's process id."""
    while os.name != "posix" or os.getppid() == parent_id:
        time.sleep(1)
    os._exit(1)


def _call_worker_function(block: Any) -> Any:
    return _call_function(_worker_function, block)


@contextmanager
def _open_client(address: str) -> Iterator[Any]:
    """Yield a Dask client, once the scheduler at `address` has a worker."""
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
        client.wait_for_workers(1, timeout=_FIRST_WORKER_TIMEOUT)
    except ImportError:
        raise MoodlexError("`scheduler=` needs Dask; install spacy-moodlex with its [dask] extra.") from None
    except OSError, ValueError:
        raise MoodlexError(f"No Dask scheduler with a worker answers at {address}; check `scheduler=`.") from None
    with client:
        try:
            yield client
        except KilledWorker:
            raise MoodlexError("Several Dask workers died on the same task; give each more memory.") from None


def _call_function(function: Callable[[Any], Any], block: Any) -> tuple[Any, list[str]]:
    """Return the result, and the warnings to repeat in the driver, where the user sees them."""
    with warnings.catch_warnings(record=True, action="always", category=MoodlexWarning) as records:
        result = function(block)
    return result, [str(record.message) for record in records if record.category is MoodlexWarning]


def _unpack_result(future: Any) -> Any:
    result, messages = future.result()
    for message in messages:
        warnings.warn(message, MoodlexWarning, stacklevel=2)
    return result


def _map_on_cluster(function: Callable[[Any], Any], blocks: Iterable[Any], address: str) -> Iterator[Any]:
    with _open_client(address) as client:
        # The function and the blocks are parts of tasks, not scattered data, so Dask can rerun a lost worker's tasks.
        remote_function = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
        futures: deque[Any] = deque()
        for block in blocks:
            futures.append(client.submit(_call_function, remote_function, block, pure=False))
            # `Executor.map` has a fixed buffer, and this one grows as workers join.
            while len(futures) > _TASKS_PER_WORKER * max(1, sum(client.nthreads().values())):
                yield _unpack_result(futures.popleft())
        while futures:
            yield _unpack_result(futures.popleft())
