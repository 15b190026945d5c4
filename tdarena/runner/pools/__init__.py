"""Where matches are played: worker processes on this machine, or on a Dask cluster."""
