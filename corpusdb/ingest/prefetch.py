"""A bounded buffer that lets reading run ahead of writing."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from threading import Condition, Thread

# Flush a partial group after this timeout, so that slow input is stored and shown as progress.
_FLUSH_TIMEOUT_SECONDS = 8


@contextmanager
def prefetch_batches[Item](
    items: Generator[Item], get_size: Callable[[Item], int], min_size: int, max_sizes: range
) -> Iterator[Iterator[list[Item]]]:
    """Produce `items` in a thread, and yield groups of all that are ready.

    A slow consumer gets larger groups, which cost less per item. Both limits on a group's size
    grow with the total consumed: the lower from `min_size`, the upper through `max_sizes`.
    """
    buffer = _Buffer(get_size, min_size, max_sizes)
    producer = Thread(target=buffer.produce_items, args=(items,), daemon=True)
    producer.start()
    try:
        yield iter(buffer.consume_group, [])
    finally:
        buffer.close()
        producer.join()


class _Buffer[Item]:
    def __init__(self, get_size: Callable[[Item], int], min_size: int, max_sizes: range) -> None:
        self._get_size, self._min_size, self._max_sizes = get_size, min_size, max_sizes
        self._items: list[Item] = []
        self._size = self._consumed_size = 0
        self._closed = False
        self._error: BaseException | None = None
        self._condition = Condition()

    def produce_items(self, items: Generator[Item]) -> None:
        try:
            with closing(items):
                for item in items:
                    with self._condition:
                        self._items.append(item)
                        self._size += self._get_size(item)
                        self._condition.notify_all()
                        self._condition.wait_for(lambda: not self._is_full() or self._closed)
                        if self._closed:
                            break
        except BaseException as error:
            self._error = error
        self.close()

    def consume_group(self) -> list[Item]:
        with self._condition:
            size = max(self._min_size, min(self._consumed_size // 8, self._max_sizes.stop // 2))
            wait_for = self._condition.wait_for
            wait_for(lambda: self._size >= size or self._closed, _FLUSH_TIMEOUT_SECONDS)
            wait_for(lambda: self._items or self._closed)
            self._consumed_size += self._size
            group, self._items, self._size = self._items, [], 0
            self._condition.notify_all()
        if not group and self._error:
            raise self._error
        return group

    def _is_full(self) -> bool:
        capacity = max(self._consumed_size // 4, self._max_sizes.start)
        return self._size >= min(capacity, self._max_sizes.stop)

    def close(self) -> None:
        with self._condition:
            self._closed = True
            self._condition.notify_all()
