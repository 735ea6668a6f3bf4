"""The values that pass from a parser to the policy: context, clause and plan."""
