import imp, os, subprocess, sys

import package
import package.inner.deep as deep
from package import absolute, modern

print package.numbers.__name__, package.HALF, package.json.__name__, deep.WHO
print absolute.numbers.__name__, modern.HALF, modern.TEXT
here = os.path.dirname(os.path.abspath(__file__))
print imp.load_source("by_path", os.path.join(here, "package", "numbers.py")).HALF
sys.stdout.flush()
subprocess.check_call([sys.executable, "-m", "package.inner.deep"], cwd=here)
