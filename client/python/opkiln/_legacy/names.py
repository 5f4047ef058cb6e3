"""The table of old names, each with its successor.

A successor is a dotted name, where `tf` is tensorflow.compat.v1, `keras2` is the package that
implements tf.keras, and `glue` is this package. A row for a module covers the names in it that have
no row of their own. Several successors in one row are searched in order.
"""

from __future__ import annotations


def _each(old: str, new: str, members: str) -> dict[str, str]:
    """Rows for members that moved together, and kept their names."""
    return {f"{old}.{member}": f"{new}.{member}" for member in members.split()}


_CONTRIB = "tensorflow.contrib"
_PYTHON = "tensorflow.python"
_SUMMARIES = f"{_PYTHON}.ops.summary_ops_v2"

# tests/e2e/test_tf1_oracle.py fails until a program in tests/old_programs/tf1 uses each row.
TENSORFLOW = {
    "tensorflow": "tf",
    **_each("tensorflow", "tensorflow", "__file__ compiler core python tools"),
    "tensorflow.__path__": "glue.tf1.core.PATH",
    "tensorflow.__version__": "glue.tf1.core.VERSION",
    "tensorflow.VERSION": "glue.tf1.core.VERSION",
    "tensorflow.version.VERSION": "glue.tf1.core.VERSION",
    "tensorflow.compat": "tensorflow.compat",
    "tensorflow.compat.v1": "tf",  # and the same proxy
    "tensorflow.keras": "tf.keras",
    **_each("tensorflow.keras.layers", "glue.tf1.keras_rnn", "GRU LSTM RNN SimpleRNN"),
    "tensorflow.layers": "tf.layers",
    "tensorflow.nn.rnn_cell": "tf.nn.rnn_cell",
    "tensorflow.pywrap_tensorflow.NewCheckpointReader": "tf.train.NewCheckpointReader",
    **_each("tensorflow", "glue.tf1.core", "FixedLengthRecordReader IdentityReader"),
    **_each("tensorflow", "glue.tf1.core", "TFRecordReader TextLineReader WholeFileReader"),
    "tensorflow.test.TestCase": "glue.tf1.core.TestCase",
    **_each("tensorflow.train", "glue.tf1.core", "BytesList Int64List"),
    # Layers and slim
    f"{_CONTRIB}.layers": "tf_slim.layers",
    f"{_CONTRIB}.layers.python.layers": "tf_slim.layers",
    f"{_CONTRIB}.losses": "tf_slim.losses",
    f"{_CONTRIB}.metrics": "tf_slim.metrics",
    f"{_CONTRIB}.metrics.confusion_matrix": "tf.confusion_matrix",
    f"{_CONTRIB}.slim": "tf_slim",
    f"{_CONTRIB}.slim.python.slim": "tf_slim",
    f"{_CONTRIB}.slim.nets": "tf_slim.nets",
    **_each(f"{_CONTRIB}.slim.nets", "tf_slim.nets", "alexnet inception overfeat vgg"),
    **_each(f"{_CONTRIB}.slim.nets", "tf_slim.nets", "resnet_utils resnet_v1 resnet_v2"),
    f"{_CONTRIB}.training": "tf_slim.training.training tf_slim.training.evaluation",
    f"{_CONTRIB}.training.FeedingQueueRunner": "glue.tf1.contrib.FeedingQueueRunner",
    # Framework
    f"{_CONTRIB}.framework": "tf_slim.ops.variables",
    **_each(f"{_CONTRIB}.framework", "tf_slim", "add_arg_scope arg_scope arg_scoped_arguments"),
    **_each(f"{_CONTRIB}.framework", "tf_slim", "current_arg_scope has_arg_scope"),
    **_each(f"{_CONTRIB}.framework", "tf", "TensorSpec argsort assert_same_float_dtype"),
    **_each(f"{_CONTRIB}.framework", "tf", "assert_scalar is_tensor sort"),
    **_each(f"{_CONTRIB}.framework", "glue.tf1.contrib", "init_from_checkpoint list_variables"),
    **_each(f"{_CONTRIB}.framework", "glue.tf1.contrib", "load_checkpoint load_variable"),
    **_each(f"{_CONTRIB}.framework", f"{_PYTHON}.framework.smart_cond", "smart_cond"),
    **_each(f"{_CONTRIB}.framework", f"{_PYTHON}.framework.ops", "get_name_scope"),
    f"{_CONTRIB}.framework.nest": f"{_PYTHON}.util.nest",
    f"{_CONTRIB}.framework.nest.is_sequence": "tf.nest.is_nested",
    f"{_CONTRIB}.framework.python.ops": "tf_slim.ops.variables",
    f"{_CONTRIB}.framework.python.ops.variables": "tf_slim.ops.variables",
    **_each(f"{_CONTRIB}.framework.python.ops", "tf_slim", "add_arg_scope arg_scope"),
    **_each(
        f"{_CONTRIB}.framework.python.framework.checkpoint_utils",
        "glue.tf1.contrib",
        "list_variables load_checkpoint load_variable",
    ),
    # Recurrent networks
    f"{_CONTRIB}.rnn": "tf.nn.rnn_cell",
    **_each(f"{_CONTRIB}.rnn", "tf.nn", "static_bidirectional_rnn static_rnn"),
    **_each(f"{_CONTRIB}.rnn", "glue.tf1.rnn", "LSTMBlockCell stack_bidirectional_dynamic_rnn"),
    # The rest of contrib
    f"{_CONTRIB}.distributions": "tf.distributions",
    **_each(f"{_CONTRIB}.image", "glue.tf1.image", "rotate transform translate"),
    **_each(f"{_CONTRIB}.image", "glue.tf1.image", "angles_to_projective_transforms"),
    **_each(f"{_CONTRIB}.image", "glue.tf1.image", "translations_to_projective_transforms"),
    **_each(f"{_CONTRIB}.image", "glue.tf1.image", "compose_transforms"),
    **_each(f"{_CONTRIB}.image", "glue.tf1.image", "flat_transforms_to_matrices"),
    **_each(f"{_CONTRIB}.image", "glue.tf1.image", "matrices_to_flat_transforms"),
    **_each(f"{_CONTRIB}.memory_stats", "glue.tf1.memory", "BytesInUse BytesLimit MaxBytesInUse"),
    f"{_CONTRIB}.image.python.ops.image_ops": "glue.tf1.image",
    f"{_CONTRIB}.nccl": f"{_PYTHON}.ops.nccl_ops",
    f"{_CONTRIB}.data": "tf.data.experimental",
    **_each(f"{_CONTRIB}.data", "glue.tf1.contrib", "batch_and_drop_remainder"),
    **_each(f"{_CONTRIB}.data", "glue.tf1.contrib", "padded_batch_and_drop_remainder"),
    f"{_CONTRIB}.signal": "tf.signal",
    **_each(f"{_CONTRIB}.summary", _SUMMARIES, "always_record_summaries create_file_writer flush"),
    **_each(f"{_CONTRIB}.summary", _SUMMARIES, "histogram image initialize scalar"),
    **_each(f"{_CONTRIB}.summary", _SUMMARIES, "record_summaries_every_n_global_steps"),
    f"{_CONTRIB}.summary.all_summary_ops": f"{_SUMMARIES}.all_v2_summary_ops",
    f"{_CONTRIB}.staging.StagingArea": f"{_PYTHON}.ops.data_flow_ops.StagingArea",
    f"{_CONTRIB}.tensorboard.plugins.projector": "tensorboard.plugins.projector",
    **_each(f"{_CONTRIB}.util", "tf", "make_ndarray make_tensor_proto"),
    f"{_CONTRIB}.util.constant_value": "tf.get_static_value",
    f"{_CONTRIB}.util.loader.load_op_library": "glue.tf1.core.load_op_library",
    # Internals
    **_each(f"{_PYTHON}.framework.ops", "tf", "IndexedSlices Tensor"),
    **_each(f"{_PYTHON}.framework.ops", "tf", "convert_to_tensor_or_indexed_slices"),
    **_each(f"{_PYTHON}.framework.ops", "tf", "register_tensor_conversion_function"),
    **_each(
        f"{_PYTHON}.framework.ops", f"{_PYTHON}.framework.indexed_slices", "IndexedSlicesValue"
    ),
    f"{_PYTHON}.framework.ops.RegisterShape": "glue.tf1.core.register_shape",
    f"{_PYTHON}.framework.common_shapes.call_cpp_shape_fn": "glue.tf1.core.call_cpp_shape_fn",
    **_each(f"{_PYTHON}.framework.graph_util", "tf.graph_util", "convert_variables_to_constants"),
    **_each(f"{_PYTHON}.framework.tensor_shape", "glue.tf1.core", "matrix scalar vector"),
    **_each(f"{_PYTHON}.ops.array_ops", "tf", "stack unstack"),
    **_each(f"{_PYTHON}.ops.control_flow_ops", "tf", "Assert case cond while_loop"),
    **_each(f"{_PYTHON}.ops.nn", "tf.nn", "bidirectional_dynamic_rnn dynamic_rnn static_rnn"),
    **_each(f"{_PYTHON}.ops.random_ops", "tf", "random_crop"),
    **_each(f"{_PYTHON}.ops.standard_ops", "tf", "cond stack unstack while_loop"),
    f"{_PYTHON}.ops.rnn_cell": f"tf.nn.rnn_cell {_PYTHON}.ops.rnn_cell",
    f"{_PYTHON}.ops.rnn_cell_impl": f"tf.nn.rnn_cell {_PYTHON}.ops.rnn_cell_impl",
    f"{_PYTHON}.ops.variable_scope.variable": "tf.Variable",
    f"{_PYTHON}.ops.variables.RefVariable": (
        f"{_PYTHON}.ops.ref_variable.RefVariable {_PYTHON}.ops.variables.RefVariable"
    ),
    f"{_PYTHON}.ops.variables.VariableV1": "tf.Variable",
    **_each(f"{_PYTHON}.ops.variables", "tf", "is_variable_initialized"),
    f"{_PYTHON}.platform.test.TestCase": "glue.tf1.core.TestCase",
    f"{_PYTHON}.framework.test_util.TensorFlowTestCase": "glue.tf1.core.TestCase",
    f"{_PYTHON}.pywrap_tensorflow.NewCheckpointReader": "tf.train.NewCheckpointReader",
    f"{_PYTHON}.training.training_ops": f"{_PYTHON}.ops.gen_training_ops",
    f"{_PYTHON}.util.nest.is_sequence": "tf.nest.is_nested",
    f"{_PYTHON}.util.deprecation_wrapper.DeprecationWrapper": (
        f"{_PYTHON}.util.module_wrapper.TFModuleWrapper"
    ),
    # TensorFlow 2 keeps a stale Keras under these names, whose layers do not mix with tf.keras's.
    f"{_PYTHON}.keras": "tf.keras keras2",
    f"{_PYTHON}.keras.layers.normalization": "tf.keras.layers",
    f"{_PYTHON}.keras.utils.generic_utils": "keras2.utils.generic_utils tf.keras.utils",
    **_each(f"{_PYTHON}.keras.layers", "glue.tf1.keras_rnn", "GRU LSTM RNN SimpleRNN"),
    **_each(f"{_PYTHON}.layers", "keras2.legacy_tf_layers", "base convolutional core"),
    **_each(f"{_PYTHON}.layers", "keras2.legacy_tf_layers", "normalization pooling"),
    f"{_PYTHON}.layers.base.InputSpec": "tf.keras.layers.InputSpec",
}

# What NumPy, SciPy, Pillow and Python 3 have removed since TensorFlow 1.15.
LIBRARIES = {
    **_each("numpy", "builtins", "bool complex float int object str"),
    "numpy.long": "builtins.int",
    "numpy.unicode": "builtins.str",
    **{f"numpy.{old}": "numpy.inf" for old in ("Inf", "Infinity", "PINF", "infty")},
    **{f"numpy.{old}": "numpy.nan" for old in ("NAN", "NaN")},
    "numpy.alltrue": "numpy.all",
    "numpy.bool8": "numpy.bool_",
    "numpy.complex_": "numpy.complex128",
    "numpy.cumproduct": "numpy.cumprod",
    "numpy.float_": "numpy.float64",
    "numpy.int0": "numpy.intp",
    "numpy.lib.pad": "numpy.pad",
    "numpy.mat": "numpy.asmatrix",
    "numpy.math": "math",
    "numpy.product": "numpy.prod",
    "numpy.round_": "numpy.around",
    "numpy.row_stack": "numpy.vstack",
    "numpy.sometrue": "numpy.any",
    "numpy.string_": "numpy.bytes_",
    "numpy.trapz": "numpy.trapezoid numpy.trapz",
    "numpy.unicode_": "numpy.str_",
    "numpy.warnings": "warnings",
    "numpy.VisibleDeprecationWarning": (
        "numpy.exceptions.VisibleDeprecationWarning numpy.VisibleDeprecationWarning"
    ),
    **_each("numpy", "glue.libraries.arrays", "NINF array asarray asfarray asscalar fromstring"),
    **_each("numpy", "glue.libraries.arrays", "fromfile get_include hstack in1d linspace"),
    **_each("numpy", "glue.libraries.arrays", "percentile reshape stack unique vstack"),
    "numpy.distutils.misc_util.get_numpy_include_dirs": "glue.libraries.arrays.include_dirs",
    "scipy.misc": "",
    **_each("scipy.misc", "glue.libraries.pictures", "bytescale fromimage imread imresize"),
    **_each("scipy.misc", "glue.libraries.pictures", "imrotate imsave toimage"),
    **_each("scipy.misc", "scipy.special", "comb factorial logsumexp"),
    "scipy.ndimage.imread": "glue.libraries.pictures.imread",
    "PIL.Image.ANTIALIAS": "PIL.Image.LANCZOS",
    "PIL.Image.CUBIC": "PIL.Image.BICUBIC",
    "PIL.Image.LINEAR": "PIL.Image.BILINEAR",
    **_each("collections", "collections.abc", "Callable Hashable Iterable Iterator Mapping"),
    **_each("collections", "collections.abc", "MutableMapping MutableSet Sequence Set Sized"),
    "time.clock": "time.process_time",
}

# `from numpy import *` did not hide these builtins.
NOT_STARRED = _each("numpy", "builtins", "abs bool complex float int max min object pow round str")

PYTHON2 = {
    "__builtin__": "builtins",
    "ConfigParser": "configparser",
    **_each("ConfigParser", "glue.py2.modules", "ConfigParser RawConfigParser"),
    "ConfigParser.SafeConfigParser": "glue.py2.modules.ConfigParser",
    "Queue": "queue",
    "SocketServer": "socketserver",
    "StringIO.StringIO": "glue.py2.modules.string_io",
    "StringIO": "",
    "Tkinter": "tkinter",
    "cPickle": "pickle",
    **_each("cPickle", "glue.py2.modules", "dump load loads"),
    **_each("pickle", "glue.py2.modules", "dump load loads"),
    "cStringIO": "",
    "cStringIO.StringIO": "glue.py2.modules.string_io",
    "commands": "",
    "commands.getoutput": "subprocess.getoutput",
    "copy_reg": "copyreg",
    "httplib": "http.client",
    "itertools.ifilter": "builtins.filter",
    "itertools.imap": "builtins.map",
    "itertools.izip": "builtins.zip",
    "itertools.izip_longest": "itertools.zip_longest",
    **_each("math", "glue.py2.modules", "ceil floor"),
    "numpy.load": "glue.py2.modules.load_array",
    "operator.div": "glue.py2.division.divide",
    "os.getcwdu": "os.getcwd",
    **_each("random", "glue.py2.modules.RANDOM", "choice randint randrange sample shuffle"),
    "random.Random": "glue.py2.modules.Random",
    "string.letters": "string.ascii_letters",
    "string.lowercase": "string.ascii_lowercase",
    "string.uppercase": "string.ascii_uppercase",
    "sys.maxint": "sys.maxsize",
    "sys.setdefaultencoding": "glue.py2.modules.set_default_encoding",
    "thread": "_thread",
    **_each("urllib", "urllib.parse", "quote quote_plus unquote urlencode"),
    **_each("urllib", "urllib.request", "urlopen urlretrieve"),
    "urllib2": "urllib.request urllib.error",
    "urlparse": "urllib.parse",
}

# What to name in the error for a name that has no successor. The longest prefix counts.
_NEAREST = {
    "tensorflow.estimator": "tf.train.MonitoredTrainingSession, or TensorFlow 2.15, which has it",
    "tensorflow.examples": "tf.keras.datasets",
    "tensorflow.keras.utils.multi_gpu_model": "tf.distribute.MirroredStrategy",
    _CONTRIB: "the package tensorflow-addons, which took over much of tf.contrib",
    f"{_CONTRIB}.crf": "tfa.text, in the package tensorflow-addons",
    f"{_CONTRIB}.cudnn_rnn": "tf.keras.layers.CuDNNLSTM and CuDNNGRU, with other variables",
    f"{_CONTRIB}.data": "the methods of tf.data.Dataset",
    f"{_CONTRIB}.distribute": "tf.distribute",
    f"{_CONTRIB}.distributions": "tfp.distributions, in the package tensorflow-probability",
    f"{_CONTRIB}.eager": "tf.enable_eager_execution and tf.GradientTape",
    f"{_CONTRIB}.framework": "tf_slim.ops, or tf.train",
    f"{_CONTRIB}.gan": "the package tensorflow-gan",
    f"{_CONTRIB}.graph_editor": "tf.import_graph_def, with input_map",
    f"{_CONTRIB}.image": "tfa.image, in the package tensorflow-addons",
    f"{_CONTRIB}.keras": "tf.keras",
    f"{_CONTRIB}.layers": "tf.layers, or tf.feature_column",
    f"{_CONTRIB}.learn": "tf.keras",
    f"{_CONTRIB}.legacy_seq2seq": "tfa.seq2seq, in the package tensorflow-addons",
    f"{_CONTRIB}.lite": "tf.lite",
    f"{_CONTRIB}.lookup": "tf.lookup",
    f"{_CONTRIB}.losses": "tf.losses",
    f"{_CONTRIB}.metrics": "tf.metrics",
    f"{_CONTRIB}.opt": "the optimizers of tf.train, or tfa.optimizers in tensorflow-addons",
    f"{_CONTRIB}.quantize": "the package tensorflow-model-optimization",
    f"{_CONTRIB}.resampler": "tfa.image.resampler, in the package tensorflow-addons",
    f"{_CONTRIB}.rnn": "the cells of tf.nn.rnn_cell, or tfa.rnn in the package tensorflow-addons",
    f"{_CONTRIB}.seq2seq": "tfa.seq2seq, in the package tensorflow-addons",
    f"{_CONTRIB}.slim": "tf.layers, or tf.feature_column",
    f"{_CONTRIB}.summary": "tf.summary",
    f"{_CONTRIB}.tensorboard": "tensorboard.plugins",
    f"{_CONTRIB}.tensorrt": "tf.experimental.tensorrt",
    f"{_CONTRIB}.tfprof": "tf.profiler",
    f"{_CONTRIB}.tpu": "tf.tpu",
    f"{_CONTRIB}.training": "tf.train",
    f"{_CONTRIB}.training.HParams": "argparse.Namespace",
    "numpy.distutils": "setuptools",
    "scipy.misc": "the packages Pillow and imageio for pictures, and scipy.datasets",
}


def nearest(name: str) -> str | None:
    while name and name not in _NEAREST:
        name = name.rpartition(".")[0]
    return _NEAREST.get(name)
