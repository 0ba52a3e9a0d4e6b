"""The positions between turns: where they lie in arrays, what they are worth, and their referee."""
