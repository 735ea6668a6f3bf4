"""What each screen shows, as plain data. Nothing here is markup."""
