name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  # A job of its own, because a rule change is worth seeing even while the checks fail.
  report:
    runs-on: ubuntu-latest
    env:
      BEFORE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Regenerate the report
        run: pip install uv && uv run --locked helmsim report
      - uses: actions/upload-artifact@v4
        with:
          name: balance-report
          path: reports/
      - name: Show what the rule change moves
        run: |
          git show "$BEFORE:reports/rules.csv" > "$RUNNER_TEMP/before.csv" || true
          uv run python tools/as_variant.py "$RUNNER_TEMP/before.csv" > "$RUNNER_TEMP/before.toml"
          uv run python tools/as_variant.py reports/rules.csv > "$RUNNER_TEMP/after.toml"
          uv run helmsim compare "$RUNNER_TEMP"/{before,after}.toml --markdown - >> "$GITHUB_STEP_SUMMARY"
