"""Print the median time of a cache hit through opkiln.build, in seconds.

usage: python time_python_hit.py SOURCE
"""

import statistics
import sys
import time

import opkiln

times = []
for _ in range(300):
    start = time.perf_counter()
    opkiln.build(sys.argv[1], arch="sm_90")
    times.append(time.perf_counter() - start)
print(statistics.median(times))
