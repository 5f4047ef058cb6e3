"""The parameters of everything in the modules of tf.contrib that a package stands for as a whole."""

import inspect

import tensorflow as tf
from record import RESULTS

for (
    module
) in "data distributions framework image layers losses metrics rnn signal slim training".split():
    holder = getattr(tf.contrib, module)
    for name in dir(holder):
        value = getattr(holder, name, None)
        if name[0] != "_" and (inspect.isfunction(value) or inspect.isclass(value)):
            try:
                parameters = inspect.signature(value).parameters.values()
            except ValueError:
                continue
            RESULTS[f"{module}.{name}"] = [
                [p.name, p.default if isinstance(p.default, (int, float, str)) else None]
                for p in parameters
                if p.kind is p.POSITIONAL_OR_KEYWORD
            ]
