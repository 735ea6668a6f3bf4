"""Results that several verbs show."""
