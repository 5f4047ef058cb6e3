"""Parts of tf.contrib.rnn, from the cells and loops of tf.nn."""

from __future__ import annotations

from typing import Any, Sequence

import tensorflow.compat.v1 as tf

from .. import extra

extra.require("tf_keras")


class LSTMBlockCell(tf.nn.rnn_cell.LSTMCell):  # type: ignore[misc]
    """The block cell is one fused op, with LSTMCell's variables and arithmetic."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        if use_peephole or (cell_clip is not None and cell_clip > 0):
            raise NotImplementedError(
                "LSTMBlockCell with cell_clip or use_peephole has no faithful equivalent. The "
                "nearest thing: tf.nn.rnn_cell.LSTMCell, whose gradient respects the clipping and "
                "whose peephole variables come in another order"
            )
        super().__init__(
            num_units,
            forget_bias=forget_bias,
            reuse=reuse,
            name=name,
            dtype=dtype,
        )


def stack_bidirectional_dynamic_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Any,
    initial_states_fw: Sequence[Any] | None = None,
    initial_states_bw: Sequence[Any] | None = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Any, tuple[Any, ...], tuple[Any, ...]]:
    absent = [None] * len(cells_fw)
    columns = (cells_fw, cells_bw, initial_states_fw or absent, initial_states_bw or absent)
    if not cells_fw or any(len(column) != len(cells_fw) for column in columns):
        raise ValueError("give one cell, and any initial state, for each layer and direction")
    states = []
    with tf.variable_scope(scope or "stack_bidirectional_rnn"):
        for depth, (forward, backward, forward_state, backward_state) in enumerate(zip(*columns)):
            with tf.variable_scope(f"cell_{depth}"):
                outputs, state = tf.nn.bidirectional_dynamic_rnn(
                    forward,
                    backward,
                    inputs,
                    sequence_length,
                    forward_state,
                    backward_state,
                    dtype,
                    parallel_iterations,
                    swap_memory,
                    time_major,
                )
                inputs = tf.concat(outputs, 2)
            states.append(state)
    forward_states, backward_states = zip(*states)
    return inputs, forward_states, backward_states
