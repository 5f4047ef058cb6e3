"""Imports tf_slim, and registers the one gradient that it lacks."""

from __future__ import annotations

import tensorflow.compat.v1 as tf
import tf_slim

tf.RegisterGradient("GDNLowerBound")(tf_slim.GDN._lower_bound_grad)
