"""Print the kind of error that a build of scale.cc gives, in a Python with no packages."""

import importlib.util

import opkiln

assert not importlib.util.find_spec("pytest")
try:
    opkiln.build("scale.cc")
except opkiln.BuildError as error:
    print(error.kind)
