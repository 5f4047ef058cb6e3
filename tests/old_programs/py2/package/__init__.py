import json
import numbers
from numbers import HALF
import inner.deep
