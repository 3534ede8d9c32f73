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
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - run: bash .ci/run

  # A job of its own, because a rule change is worth seeing even while the checks fail.
  report:
    runs-on: ubuntu-latest
    env:
      # A pull request is checked out as a merge, whose first parent is the base branch.
      BEFORE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || github.event.before }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Regenerate the report
        run: pip install uv && uv run --locked helmsim report
      - uses: actions/upload-artifact@v7
        with:
          name: balance-report
          path: reports/
          include-hidden-files: true
      - name: Show what the rule change moves
        run: |
          git show "$BEFORE:reports/rules.csv" > "$RUNNER_TEMP/before.csv" || true
          uv run python tools/as_variant.py "$RUNNER_TEMP/before.csv" > "$RUNNER_TEMP/before.toml"
          uv run python tools/as_variant.py reports/rules.csv > "$RUNNER_TEMP/after.toml"
          uv run helmsim compare "$RUNNER_TEMP"/{before,after}.toml --markdown "$RUNNER_TEMP/moves.md"
          # GitHub drops a summary of over 1 MB. The log above has all of it.
          head -c 1000000 "$RUNNER_TEMP/moves.md" >> "$GITHUB_STEP_SUMMARY"
