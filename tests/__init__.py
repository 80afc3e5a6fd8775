import os

# Test workers share the cores, so an idle OpenMP thread must sleep, not spin. The libraries read
# these as they load, which is before the first statement of conftest.py.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
