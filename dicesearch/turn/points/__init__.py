"""The fast path: turns such as NOTONE's and Pig's, whose situation never changes.

The opening roll fixes the *point*, and every later roll adds its sum or busts.
"""
