"""The kernels of `solvers.solve_game`."""
