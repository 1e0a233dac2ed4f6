"""Everything that moves vectors. Needs only numpy, scipy and torch."""
