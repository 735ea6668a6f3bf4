# An agent that checks what a release needs, and a terminal
agents:
- name: agent
  prompt: |
    Check whether this project is ready for a release: run its tests and linters, and compare the version and the
    changelog with the commits since the last release. Publish nothing. End with what stands in the way.
- { name: shell, tool: terminal }
