import ConfigParser, Queue, StringIO, __builtin__, cPickle, commands, copy_reg, itertools, operator
import os, pickle, random, string, sys, thread, urllib, urllib2, urlparse
from cStringIO import StringIO as Fast

import numpy as np

reload(sys)
sys.setdefaultencoding("utf8")
folder, side = sys.argv[1:]

whole = np.arange(-3, 4)
print (whole / 2).tolist(), (7 / whole[4:]).tolist(), whole[6] / 2, (whole / 2.0).tolist()
print (whole[4:] / [2, 2, 2]).tolist(), (np.uint8([7]) / 2).dtype, (whole.sum() + 3) / np.int32(2)
print np.divide(whole, 2).tolist(), np.divide(7, 2), np.divide(7.0, 2), np.true_divide(1, 2)
alias, real = whole, np.ones(2)
whole /= 2
whole[:2] /= 2
real /= 4
print alias.tolist(), real.tolist(), np.linspace(0, 1, 3.0).tolist(), operator.div(7, 2)

# The side "new" reads what the side "oracle" wrote.
paths = [os.path.join(folder, name) for name in ("0.pkl", "2.pkl", "a.npy", "a.bin", "mine.pkl")]
if side == "oracle":
    stored = {"name": "plain", "weights": np.float32([1.5, -200.25]), "n": 3}
    pickle.dump(stored, open(paths[0], "w"))
    cPickle.dump(stored, open(paths[1], "wb"), 2)
    np.save(paths[2], stored)
    np.arange(5.0).tofile(paths[3])
for loaded in (
    pickle.load(open(paths[0])),
    cPickle.load(file(paths[1], "rb")),
    cPickle.loads(open(paths[1], "rb").read()),
    np.load(paths[2], allow_pickle=True).item(),
):
    print loaded["name"], loaded["weights"].tolist(), loaded["n"] / 2
with open(paths[4], "w", 0) as out:
    cPickle.dump([1], out, cPickle.HIGHEST_PROTOCOL)
print pickle.load(open(paths[4], "rU")), np.fromfile(paths[3], count=np.array([2])).tolist()

random.seed(5)
deck = range(30)
random.shuffle(deck)
print deck, random.randint(1, 100), random.choice(deck), random.sample(deck, 3), random.random()
print random.sample(xrange(1000), 3), random.randrange(0, 50, 5), random.Random(1).randint(0, 99)

parser = ConfigParser.SafeConfigParser()
open(paths[4], "w").write("[a]\nx = 1\nx = 2 ; note\ny = %(x)s0\n")
parser.read(paths[4])
text, queue = StringIO.StringIO(), Queue.Queue()
print >>text, "into", 2
queue.put(text.getvalue().split())
print parser.get("a", "y"), queue.get(), Fast("ab").read(1), commands.getoutput("echo hi")
print list(itertools.izip([1], [2])), itertools.imap(abs, [-1]).next(), sys.maxint, string.letters[:2]
print urllib.quote("a b"), urlparse.urlparse("//h/p").path, urllib2.URLError.__name__
__builtin__.added_later = 3
print added_later
