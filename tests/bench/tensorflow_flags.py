"""Print TensorFlow's compiler flags on one line, and its linker flags on the next."""

import tensorflow as tf

print(*tf.sysconfig.get_compile_flags())
print(*tf.sysconfig.get_link_flags())
