"""Its future imports are kept."""
from __future__ import division, print_function

HALF = 5 / 2
TEXT = eval("1 / 2")
print("a", "b", sep="-")
