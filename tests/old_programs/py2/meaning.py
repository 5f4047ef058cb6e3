"""Python 3 parses this file, and gives it another meaning."""
import math
import sys
from collections import OrderedDict, defaultdict


def show(*values):
    sys.stdout.write(repr(values) + "\n")


show(7 / 2, -7 / 2, 7 / 2.0, True / 2, 7 // 2, 1j / 2)
calls = []


class Box:
    __size = 9
    third = 7
    third /= 3

    def halve(self):
        self.__size /= 2
        return self.__size


def once(value):
    calls.append(1)
    return value


box, row, grid, n = Box(), [9, 9.0], {(1, 2): 5}, 9
n /= 2
once(box).third /= once(2)
once(row)[once(0)] /= 2
row[-1] /= 2
grid[1, 2] /= 2
show(n, box.third, box.halve(), row, grid, len(calls), [k for k in vars(Box) if "py2" in k])

table = OrderedDict([("a", 1), ("b", 2)])
keys = table.keys()
table["c"] = 3
show(keys, keys[0], table.values() + [4], table.items()[-1], {1: 2}.keys() == [1])
show(list(table.iteritems()), table.itervalues().next(), table.has_key("a"), len(table.viewkeys()))
for key in table.keys():
    del table[key]
squares, paired = map(abs, [-1, 2]), zip("ab", "cd")
show(list(squares), list(squares), len(paired), range(2) + range(1), range(2) == [0, 1])
show(filter(None, (0, 1)), filter(str.isdigit, "a1"), filter(None, [0, 2]), map(None, [1], "ab"))
show(round(0.5), round(2.5), round(-1.5), round(2.675, 2), round(1250, -2), round(7) / 2)
show(math.ceil(6.5) / 2, math.floor(-0.5), math.ceil(-0.5), math.sqrt(4))
show(reduce(max, xrange(3)), cmp(1, 2), isinstance("", basestring), int(long(3)), apply(max, (1, 2)))
row = [1, 3, 2]
row.sort(lambda a, b: b - a)
show(row, sorted("bAc", cmp=cmp, key=str.lower, reverse=True), sorted([2, 1]))

i = "kept"
[i for i in range(3)]
show(i, list(i for i in "ab"), i, [[a + b for a, b in [(1, x)]] for x in [k for k in (2, 3)]])


def leaks():
    j = 0
    [j for j in range(5) if j < 2]
    return j, [f() for f in [lambda: j for j in range(2)]]


class Meta(type):
    def __new__(meta, name, bases, members):
        return type.__new__(meta, name, bases, dict(members, made_by="meta"))


class Old(object):
    __metaclass__ = Meta

    def __init__(self, value):
        self.value = value

    def __div__(self, other):
        return "div"

    def __rdiv__(self, other):
        return "rdiv"

    def __nonzero__(self):
        return self.value > 0

    def __cmp__(self, other):
        return cmp(self.value, other.value)

    def __iter__(self):
        return self

    def next(self):
        if not self.value:
            raise StopIteration
        self.value -= 1
        return self.value

    def keys(self):
        return "own keys"


class Equal:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 1


class OnlyEqual(object):
    def __eq__(self, other):
        return self is other


show(leaks(), Old.made_by, Old(1) / 2, 2 / Old(1), bool(Old(0)), list(Old(2)), Old(1).keys())
show(Old(1) < Old(2), Old(1) == Old(1), max(Old(1), Old(3)).value, len({Equal(), Equal()}))
show(len({OnlyEqual()}), defaultdict(int, a=1).items())


def own_names(range, str=len):
    return range, str("abc")


show(own_names(1))
