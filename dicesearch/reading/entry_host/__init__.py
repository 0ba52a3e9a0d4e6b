"""Puts questions to a contest entry, and checks its answers.

A table of answers stands for the entry only if the entry is a function of its arguments. So some
questions are put again in other orders, and to freshly loaded copies of the entry.

An entry from a file may hang or crash, so `serving` runs all this in a child process. These
modules import no NumPy, so that the process starts at once.
"""
