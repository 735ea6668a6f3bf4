"""What the clauses of a parser mean, beside the fleet, each other and what was said before."""
