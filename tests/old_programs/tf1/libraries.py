import builtins
import collections
import math
import os
import time

import numpy as np
import PIL.Image
import scipy.misc
import scipy.ndimage
from record import FOLDER, SIDE, data, facts

PICTURE = np.random.RandomState(0).randint(0, 255, (6, 8, 3)).astype(np.uint8)


@facts
def numpy_names():
    types = (
        "bool complex float int object str long unicode bool8 complex_ float_ int0 string_ unicode_"
    )
    return [
        [repr(getattr(np, name)).replace("numpy.bool_", "numpy.bool") for name in types.split()],
        [str(getattr(np, name)) for name in "Inf Infinity PINF infty NINF NAN NaN".split()],
        [getattr(np, name)([2, 0, 3]) for name in "alltrue sometrue product cumproduct".split()],
        [np.trapz([1, 4, 2]), np.round_(2.55, 1), np.row_stack([[1], [2]]), np.math.factorial(4)],
        [np.mat([1, 2]).T.shape, np.warnings.__name__, np.VisibleDeprecationWarning.__name__],
        [np.asscalar(np.ones(1)), np.asfarray([1, 2]), np.asfarray([1], np.float32)],
        [np.in1d([[1, 2], [3, 4]], [2, 3]), np.lib.pad([1], 1, "constant")],
    ]


@facts
def star_import():
    names = {}
    exec("from numpy import *", names)
    return sorted(name for name in dir(builtins) if name in names and name[0] != "_")


@facts
def numpy_arguments():
    x = np.arange(6)
    parsed = np.fromstring(x.tostring(), x.dtype, count=4)
    parsed[0] = 9
    changed = np.zeros((2, 3))
    changed.itemset(4, 1)
    changed.itemset((0, 1), 2)
    changed.itemset(1, 2, 3)
    return [
        [parsed, np.fromstring("1 2", int, sep=" "), np.fromstring("ab", np.uint8), changed],
        [np.float32(1).tostring(), x.ptp(), np.reshape(x, newshape=(2, 3), order="F")],
        [np.array([x, x[:2]]).shape, np.asarray([[1], [2, 3]]), np.array([1], copy=False)],
        [np.array(x, copy=False) is x, np.asarray(x) is x, np.array(x) is x],
        [join(row for row in [x, x]) for join in (np.stack, np.hstack, np.vstack)],
        np.asarray(x.reshape(2, 3).T).flags.f_contiguous,
    ]


@facts
def arrays_of_one_element():
    one = np.array([[3]])
    row = np.zeros(2)
    row[0] = one[0]
    refused = []
    for convert in (int, float):
        try:
            convert(row)
        except TypeError:
            refused.append(convert.__name__)
    return [
        [int(one), float(one), "%.1f %d" % (one, one), math.sqrt(one), row, refused],  # noqa: UP031
        [int(np.array(2.5)), float(np.ma.array([2]))],
        np.unique([[2, 1], [2, 2]], return_inverse=True),
        float(np.percentile([1, 2, 9], 60, interpolation="nearest")),
    ]


@facts
def pictures():
    path = os.path.join(FOLDER, SIDE + ".png")
    results = []
    for array in (
        PICTURE,
        data(6, 8, 3),
        data(3, 5),
        PICTURE.astype(int),
        data(5, 6, 4),
        np.ones((2, 2)),
    ):
        scipy.misc.imsave(path, array)
        results += [scipy.misc.imread(path), scipy.misc.imread(path, flatten=True)]
        results += [scipy.ndimage.imread(path, mode="RGBA"), scipy.misc.imrotate(array, 30)]
        results += [scipy.misc.imresize(array, size) for size in ((4, 9), 150, 0.5)]
        results += [scipy.misc.imresize(array, (7, 5), kind) for kind in ("nearest", "bicubic")]
    results.append(scipy.misc.imresize(data(4, 4), (6, 6), mode="F"))
    results.append(scipy.misc.bytescale(data(9), cmin=-1, cmax=1, high=200, low=10))
    for options in ({"cmin": 0, "cmax": 1}, {"channel_axis": 0}, {"mode": "YCbCr"}):
        results.append(scipy.misc.fromimage(scipy.misc.toimage(data(3, 5, 6), **options)))
    results.append(scipy.misc.fromimage(scipy.misc.toimage(data(2, 2), mode="P")))
    return [results, PIL.Image.ANTIALIAS, PIL.Image.CUBIC, PIL.Image.LINEAR]


@facts
def others():
    return [
        [scipy.misc.comb(5, 2, exact=True), scipy.misc.logsumexp([1, 2])],
        float(scipy.misc.factorial(4)),
        [isinstance([], getattr(collections, name)) for name in ("Iterable", "Mapping")],
        time.clock() <= time.process_time(),
    ]
