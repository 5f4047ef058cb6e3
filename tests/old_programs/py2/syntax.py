# -*- coding: utf-8 -*-
import os, sys, traceback

print "a", 1, None, (1,), [0.5]
print
print "open",
print "line"
print "tab\t", "x"
print("one"), "two"
print("as", "tuple")
print ("%d" % 3) * 2
print >>sys.stdout, "file", 2,
print >>sys.stdout
print 1 / 3.0, 0.1 + 0.2, 1e11, 123456789012.0, 1e22, 2.0, -0.0, float("inf"), str(1.1 * 3)
if 1 <> 2: print `3`, 0777, 10L + 0xFFL, ur"\d", "C:\Users\New", len(u"\u00e9"), "\\N", r"\u"
print [x for x in 1, 2], "déjà"

def pairs(a, (b, (c, d)), e=1):
    return a + b + c + d + e, sys._getframe().f_lineno

print pairs(1, (2, (3, 4))), map(lambda (k, v): k * v, [(2, 3)]), pairs.func_name

try:
    raise ValueError, "old"
except (KeyError, ValueError), error:
    pass
print error

def tabs(n):
	if n:
		return "tab"
        return """spaces
	and a tab"""

print tabs(1), tabs(0)

def fails():
    print "before", \
        "a failure"
    return [1][
        0] / 0

try:
    fails()
except ZeroDivisionError:
    for path, line, name, text in traceback.extract_tb(sys.exc_info()[2])[:2]:
        print os.path.basename(path), line, name, text

names = {}
exec "half = 7 / 2\nprint half" in names
exec "top = 9 / 2"
print names["half"], top, eval("1 / 2"), eval(" range(n)", {"n": 2}), (lambda n: eval("n / 2"))(5)
execfile(os.path.join(os.path.dirname(__file__), "package", "numbers.py"))
print HALF, __name__, os.path.basename(sys.argv[0]), __package__
print os.path.samefile(sys.path[0], os.path.dirname(__file__))
