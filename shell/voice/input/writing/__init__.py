"""What was heard, as it would have been typed: numbers in digits, and names as the repository spells them."""
