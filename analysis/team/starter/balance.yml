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
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install helmsim
        env:
          HELMSIM_SOURCE: SOURCE_GOES_HERE
          # If that repository is private, add a secret of this name: a token that may read it.
          HELMSIM_TOKEN: ${{ secrets.HELMSIM_TOKEN }}
          GIT_CONFIG_COUNT: 1
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$HELMSIM_TOKEN"; }; f'
        run: python -m pip install -- "$HELMSIM_SOURCE"
      - name: Compare, report and check
        env:
          PUSHED_FROM: ${{ github.event.before }}
        run: bash .github/balance.sh >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: balance-report
          path: reports/
          include-hidden-files: true
