"""The one process for each user that does all background work. sessions/system/service.py is its client."""
