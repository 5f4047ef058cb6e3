"""Keras's recurrent layers, with 1.15's names: lstm/kernel, not lstm/lstm_cell/kernel."""

from __future__ import annotations

from typing import Any

import tensorflow
import tensorflow.compat.v1 as tf

from .. import extra
from .classes import variant

extra.require("tf_keras")


def _cells(cell: Any) -> list[Any]:
    return [cell, *(inner for part in getattr(cell, "cells", ()) for inner in _cells(part))]


def _with_old_names(kind: Any) -> Any:
    def build(self: Any, input_shape: Any) -> None:
        # A cell is built in a scope of its name. With a final slash, that is an existing scope.
        scope = tensorflow.get_current_name_scope()
        named = [
            (cell, cell.name) for cell in _cells(self.cell) if scope and hasattr(cell, "_name")
        ]
        for cell, _ in named:
            cell._name = f"{scope}/"
        try:
            kind.build(self, input_shape)
        finally:
            for cell, name in named:
                cell._name = name

    return variant(__name__, kind, build=build)


RNN = _with_old_names(tf.keras.layers.RNN)
GRU = _with_old_names(tf.keras.layers.GRU)
LSTM = _with_old_names(tf.keras.layers.LSTM)
SimpleRNN = _with_old_names(tf.keras.layers.SimpleRNN)
