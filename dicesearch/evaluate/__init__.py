"""Exact answers about given strategies."""
