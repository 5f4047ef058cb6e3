"""Compares what opkiln builds with what nvcc builds from the same sources."""
