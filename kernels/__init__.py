"""Compiled loops: arrays in, arrays out. They know no rules, files or printing."""

# numba's cache records the module's name, so an import under another name would poison it.
if __name__ != "dicesearch.kernels":
    raise ImportError("import this package as dicesearch.kernels")
