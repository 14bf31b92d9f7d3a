#!/bin/sh
# Runs the README, the page of plans and the lessons as a reader would, each in a copy of its folder, and each exercise's solution.
# The arguments are as for check_page.sh.
set -eu
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
PATH=$(dirname "$HLO"):$PATH
[ $# -gt 0 ] || ! hlo --version | grep -q 'instruction sets' || set -- tile

mkdir "$scratch/examples"
for entry in "$HLO_SOURCE"/examples/*; do
    [ "${entry##*/}" = playground ] || cp -R "$entry" "$scratch/examples"
done
chmod -R u+w "$scratch"
cd "$scratch"
sh "$HLO_SOURCE/tests/pages/check_page.sh" "$HLO_SOURCE/README.md" "$@"
sh "$HLO_SOURCE/tests/pages/check_page.sh" "$HLO_SOURCE/docs/tile-program.md" "$@"
for lesson in "$scratch"/examples/lessons/*/; do
    cd "$lesson"
    sh "$HLO_SOURCE/tests/pages/check_page.sh" "${lesson}README.md" "$@"
    for solution in solution.*; do
        case $solution in
        *.c) cc "$solution" -o answer && ./answer >/dev/null ;;
        *.mlir | *.hlo) hlo test "$solution" >/dev/null ;;
        esac
    done
done
