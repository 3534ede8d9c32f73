#!/usr/bin/env bash
# Prints, as Markdown, what this change moves, the report's top findings and the targets' verdicts.
# The workflow beside it puts that in the job summary. Fails on a missed target or a refused file.
set -uo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# Passes on whole lines, up to so many bytes. GitHub drops all of a summary that is over 1 MB.
up_to() {
  LC_ALL=C awk -v room="$1" '
    (room -= length($0) + 1) >= 0
    END { if (room < 0) print "\nThe rest is too long for this page. For all of it, run helmsim yourself." }'
}

# Runs helmsim. A refusal is shown too, in a block so that it stays text.
ask() {
  helmsim "$@" --markdown - > "$scratch/answer" 2> "$scratch/said" || status=1
  up_to 280000 < "$scratch/answer"
  sed 's/^/    /' "$scratch/said" | up_to 40000
  echo
}

case "${GITHUB_EVENT_NAME:-}" in
  # What is checked out is the merge, whose first parent is the base branch as it is now.
  pull_request) earlier="HEAD^1" ;;
  push) earlier="${PUSHED_FROM:-}" ;;
  *) earlier="" ;;
esac

printf '## What the change moves\n\n'
before=""  # Not an array: the bash 3.2 of macOS takes an empty one for unset, and stops.
if [ -z "$earlier" ] || ! git show "$earlier:./variant.toml" > "$scratch/before.toml" 2> /dev/null; then
  printf 'There is no earlier variant to go by, so this one is compared with the books.\n\n'
elif ! helmsim rules --rules "$scratch/before.toml" > /dev/null 2>&1; then
  printf 'The earlier variant does not load, so this one is compared with the books.\n\n'
else
  before="$scratch/before.toml"
fi
ask compare ${before:+"$before"} variant.toml

printf '## Top findings\n\n'
ask report --rules variant.toml --targets targets.toml

printf '## Targets\n\n'
ask check targets.toml --rules variant.toml

exit "$status"
