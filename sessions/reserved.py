"""Names with a fixed meaning. A hook imports this, so it imports nothing."""

ALL = "all"  # in place of a session: every one
HERE = "."  # in place of a feature: this folder, with no worktree
REQUEST = "request"  # in place of an agent: a client's call that waits for the user
COVEN = "coven"  # the tag of a session that the Coven daemon runs, and the start of its id
SESSION_VARIABLE, LAUNCH_VARIABLE = "TESS_SESSION", "TESS_LAUNCH"  # set for an agent, and so for all that it starts
DOOR_VARIABLE = "TESS_DOOR"  # set inside a sandbox, where tess must ask to be run outside
LONGEST_ADDRESS = 100  # of a socket, in bytes
