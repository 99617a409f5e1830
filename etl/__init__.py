"""Bytes in, tables out: sources, ingest, index, the dataset on disk, and the executors that do the work."""
