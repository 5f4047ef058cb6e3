"""Runs Python 2 source, converted in memory."""
