"""Lexicons, and the constraints that they put on a vocabulary."""
