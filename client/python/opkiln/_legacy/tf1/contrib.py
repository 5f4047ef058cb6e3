"""Small functions of tf.contrib.data, framework and training."""

from __future__ import annotations

from typing import Any, Callable, Sequence

import tensorflow.compat.v1 as tf


def batch_and_drop_remainder(batch_size: Any) -> Callable[[Any], Any]:
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(
    batch_size: Any, padded_shapes: Any, padding_values: Any = None
) -> Callable[[Any], Any]:
    return lambda dataset: dataset.padded_batch(
        batch_size, padded_shapes, padding_values, drop_remainder=True
    )


# tf.train has these four, with another name for the first parameter.
def init_from_checkpoint(checkpoint_dir: str, assignment_map: dict[str, Any]) -> None:
    tf.train.init_from_checkpoint(checkpoint_dir, assignment_map)


def list_variables(checkpoint_dir: str) -> Any:
    return tf.train.list_variables(checkpoint_dir)


def load_checkpoint(filepattern: str) -> Any:
    return tf.train.load_checkpoint(filepattern)


def load_variable(checkpoint_dir: str, name: str) -> Any:
    return tf.train.load_variable(checkpoint_dir, name)


class _FedSession:
    """A session that feeds each enqueue op from its function."""

    def __init__(self, session: Any, feeds: dict[Any, Callable[[], Any]]) -> None:
        self._session = session
        self._feeds = feeds

    def make_callable(self, op: Any) -> Callable[[], Any]:
        return lambda: self._session.run(op, self._feeds[op]())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    # The runner counts its threads by session.
    def __hash__(self) -> int:
        return hash(self._session)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._session


class FeedingQueueRunner(tf.train.QueueRunner):  # type: ignore[misc]
    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Sequence[Any] = (),
        close_op: Any = None,
        cancel_op: Any = None,
        feed_fns: Sequence[Callable[[], Any] | None] | None = None,
        queue_closed_exception_types: tuple[type, ...] | None = None,
    ) -> None:
        feed_fns = [None] * len(enqueue_ops) if feed_fns is None else feed_fns
        if len(feed_fns) != len(enqueue_ops):
            raise ValueError("feed_fns needs one function for each of enqueue_ops")
        # One op may be listed with several functions, so each gets an op of its own.
        ops = [tf.group(op) for op in enqueue_ops]
        self._feeds = {op: feed or dict for op, feed in zip(ops, feed_fns)}
        closed = queue_closed_exception_types or (
            tf.errors.OutOfRangeError,
            tf.errors.CancelledError,
        )
        super().__init__(queue, ops, close_op, cancel_op, closed)

    def _run(self, sess: Any, enqueue_op: Any, coord: Any = None) -> None:
        super()._run(_FedSession(sess, self._feeds), enqueue_op, coord)

    def to_proto(self, export_scope: str | None = None) -> None:
        raise NotImplementedError("a FeedingQueueRunner cannot be saved in a graph")
