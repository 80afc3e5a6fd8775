"""The loops that numba compiles. They check no bounds, and they release the GIL.

A *sweep* is one grid. It owns the model columns that it sets, and `owner` gives each column's sweep or -1.
The points of all sweeps lie along one axis, with a spare place after each sweep. A kernel records a curve
as *steps*: to add to the points from a up to b, it adds at a and subtracts at b.
"""
