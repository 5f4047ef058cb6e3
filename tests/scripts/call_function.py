"""Print the result of a library's C function, with TensorFlow's library loaded but not imported.

usage: python call_function.py LIBRARY FUNCTION [LIBRARY_TO_LOAD_FIRST]...
"""

import ctypes
import glob
import importlib.util
import os
import sys

folder = importlib.util.find_spec("tensorflow").submodule_search_locations[0]
ctypes.CDLL(glob.glob(folder + "/libtensorflow_framework.so*")[0], os.RTLD_LAZY)
for first in sys.argv[3:]:
    ctypes.CDLL(first, os.RTLD_GLOBAL)
print(ctypes.CDLL(sys.argv[1])[sys.argv[2]]())
