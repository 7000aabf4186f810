name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: python:3.11-bookworm
      options: --privileged  # the full-disk tests mount a small file system
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the tests run the code of earlier releases
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: brew install git-lfs
      # Without CI, a test that needs one of Linux's programs, such as systemd, is skipped.
      - run: env -u CI scripts/test
      - run: scripts/check-install
