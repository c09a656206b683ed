#!/bin/sh
# Lints the GitHub workflows, and the shell scripts of the Mac's release. Without the two linters, it needs micromamba.
set -eu
cd "$(dirname "$0")/.."

if ! command -v actionlint >/dev/null || ! command -v shellcheck >/dev/null; then
  linters=$(mktemp -d)
  trap 'rm -rf "$linters"' EXIT
  micromamba create --yes --quiet --prefix "$linters/env" --channel conda-forge actionlint shellcheck
  PATH="$linters/env/bin:$PATH"
fi
actionlint .github/workflows/*.yml
shellcheck --external-sources release/*.sh release/mcpb/*.sh scripts/release-mac.sh scripts/check-swift.sh scripts/check-workflows.sh
echo 'actionlint and shellcheck find nothing.'
