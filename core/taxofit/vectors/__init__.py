"""Embedding files, and finding words in them."""
