"""The catalogue, bundled data and checked downloads."""
