"""Thin routes: parse, make one call, shape the answer."""
