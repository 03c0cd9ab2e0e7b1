#!/usr/bin/env bash
# Lints and type-checks the JavaScript, but for the files of unchecked.txt, which are older than these checks.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=.ci/web/node_modules/.bin
[ -x $tools/tsc ] || npm ci --silent --no-audit --no-fund --prefix .ci/web

mapfile -t checked < <(find internal -name '*.js' | grep -vxFf .ci/web/unchecked.txt)
$tools/eslint --config .ci/web/eslint.config.js --max-warnings 0 .ci/web/eslint.config.js "${checked[@]}"

# tsc also reports on the older files that new ones import. A report's further lines are indented.
{ $tools/tsc --checkJs --allowJs --noEmit --strict --pretty false --target es2024 --module es2022 --lib es2024,dom,dom.iterable "${checked[@]}" || [ $? -eq 2 ]; } |
	awk -F'(' 'NR == FNR { old[$0]; next } /^[^ ]/ { shown = !($1 in old) } shown { print; failed = 1 } END { exit failed }' .ci/web/unchecked.txt -
