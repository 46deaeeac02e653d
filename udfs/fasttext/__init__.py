"""Prediction with fastText model files, as Numba kernels over Arrow buffers."""
