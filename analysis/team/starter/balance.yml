name: Balance

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  balance:
    runs-on: ubuntu-latest
    env:
      HELMSIM_SOURCE: SOURCE_GOES_HERE
      BEFORE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install helmsim
        run: python -m pip install -- "$HELMSIM_SOURCE"
      - name: Show what the rule change moves
        run: |
          git show "$BEFORE:./variant.toml" > "$RUNNER_TEMP/before.toml" || true
          helmsim compare "$RUNNER_TEMP/before.toml" variant.toml --markdown - >> "$GITHUB_STEP_SUMMARY"
      - name: Make the report
        run: helmsim report --rules variant.toml --targets targets.toml
      - uses: actions/upload-artifact@v4
        with:
          name: balance-report
          path: reports/
      - name: Check the targets
        run: helmsim check targets.toml --rules variant.toml --markdown - >> "$GITHUB_STEP_SUMMARY"
