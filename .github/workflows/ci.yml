name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # A fixed toolchain, so that a new release's lints cannot fail an unchanged tree.
      - run: rustup default 1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
