"""Load a library after the framework library that it needs.

usage: python load_library.py FRAMEWORK LIBRARY
"""

import ctypes
import sys

ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
ctypes.CDLL(sys.argv[2])
