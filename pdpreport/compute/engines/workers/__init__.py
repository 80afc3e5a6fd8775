"""Where the predict engine's batches run: in this process, in others beside it, or on a Dask cluster."""
