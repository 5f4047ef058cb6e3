"""Print the names that can be imported from the working folder once the hooks are installed.

usage: python find_modules.py NAME...
"""

import importlib.util
import sys

import opkiln

sys.path[0] = ""
opkiln.install()
print(*filter(importlib.util.find_spec, sys.argv[1:]))
