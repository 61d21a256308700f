# A Dask cluster.
name: dask
address: null  # of a scheduler, as in tcp://head-node:8786; null starts a cluster on loopback
