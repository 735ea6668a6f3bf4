name: test

on:
  push:
    branches: [main]
  pull_request:

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/test_upgrade.py installs the first release from the history
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Allow the network namespace that keeps agents on loopback
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: tests/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: tests/run

  install-on-other-macs:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15-intel, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: ./install.sh --yes --minimal -- setup --yes
      - run: |
          echo '{"text": "is anybody blocked?", "sessions": []}' | ~/.local/bin/tess parse | grep '"verb": "status"'
