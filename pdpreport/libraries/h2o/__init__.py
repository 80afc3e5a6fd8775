"""H2O. Its models predict in a cluster, to which each batch of rows is sent."""

from pdpreport.libraries.common.adapter import Library
from pdpreport.libraries.h2o.connection import as_pandas, load
from pdpreport.libraries.h2o.remote_models import adapt

LIBRARY = Library(("h2o",), adapt, load, as_pandas=as_pandas)
