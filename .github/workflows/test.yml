name: test

on:
  push:
    branches: [main]
  pull_request:

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/test_upgrade.py installs the first release from the history
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the network namespace that keeps agents on loopback
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: tests/run
