"""Checking blocks on a Dask cluster. It only ever changes the speed: a block that fails there is checked here."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

import distributed

from ingest.pipeline.passes import thread_count, threads

_P = ParamSpec("_P")
_T = TypeVar("_T")

Client: Any = distributed.Client  # Only some of its methods have types.

_MOST_BLOCKS = 64  # Each waits in this machine's memory until it is through.
_PATIENCE_SECONDS = 5

logger = logging.getLogger(__name__)
warnings.filterwarnings("ignore", "Sending large graph")  # A block is sent once, to one worker, by design.


@contextmanager
def connected(scheduler: str) -> Iterator[Executor | None]:
    """Provide an executor for `run`, or None if the cluster cannot be reached or has no workers."""
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(scheduler, timeout=_PATIENCE_SECONDS, set_as_default=False))
            slots = sum(client.nthreads().values())
        except OSError:
            slots = 0
        if not slots:
            logger.warning("The Dask cluster cannot be reached or has no workers, so the file is checked here")
        yield stack.enter_context(Cluster(client, slots, stack.enter_context(threads()))) if slots else None


class Cluster(ThreadPoolExecutor):
    """An executor that sends each block to Dask, with a local thread waiting for it.

    Dask itself hands a dead worker's blocks to the others.
    """

    def __init__(self, client: Any, slots: int, local: Executor) -> None:
        self.blocks_at_once = min(max(2 * slots, thread_count()), _MOST_BLOCKS)
        super().__init__(self.blocks_at_once, thread_name_prefix="cluster")
        self._client, self._local = client, local

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        """Start the work on the cluster. If it fails there, it is done on this machine."""
        return super().submit(self._run, partial(fn, *args, **kwargs))

    def _run(self, work: Callable[[], _T]) -> _T:
        try:
            answer = self._ask(pickle.dumps(work))
        except Exception as error:  # noqa: BLE001 Dask has many ways to say that the cluster has gone.
            answer = type(error).__name__
        if isinstance(answer, str):
            logger.warning("A block failed on the Dask cluster (%s), so it is checked here", answer)
            return self._local.submit(work).result()
        result: _T = pickle.loads(answer)
        return result

    def _ask(self, work: bytes) -> bytes | str:
        future = self._client.submit(run_pickled, work, pure=False)
        while True:
            with suppress(TimeoutError):
                answer: bytes | str = future.result(_PATIENCE_SECONDS)
                return answer
            if not self._client.nthreads():
                return "no workers"


def run_pickled(work: bytes) -> bytes | str:
    """Do pickled work on a worker, and return its pickled result.

    For an error, return only its name, since Dask would log any cells that it quotes.
    """
    try:
        return pickle.dumps(pickle.loads(work)())
    except Exception as error:  # noqa: BLE001
        return type(error).__name__
