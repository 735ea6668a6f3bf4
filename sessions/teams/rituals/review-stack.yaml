# An implementer, a read-only reviewer and a terminal for checks
agents:
- { name: implement, role: implement, prompt: "{task}" }
- name: review
  role: review
  prompt: |
    Another agent is starting on the task below in this worktree. For now, read the code that it will touch and list
    the risks. You will be told when there is a change to review.

    {task}
- { name: checks, tool: terminal }
