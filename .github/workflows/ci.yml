name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # The last is the default; .ci/run finds the other through JAVA_HOME_25_X64.
          java-version: |
            25
            17
          cache: maven
      - run: bash .ci/run
