"""Kernels, threads and the optimiser."""
