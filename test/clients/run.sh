#!/bin/sh
# Runs the pinned Claude Code, Codex and Gemini CLI against a mock model, with loopback as the only network.
# Linux only, as root or with unprivileged user namespaces. First: npm run bundle && npm ci --prefix test/clients
set -eu
cd "$(dirname "$0")/../.."

[ -d test/clients/node_modules ] || { echo 'Run first: npm ci --prefix test/clients' >&2; exit 1; }
[ $# -gt 0 ] || set -- test/clients/*.check.js
[ "$(id -u)" = 0 ] && user= || user=--map-root-user

exec env -i PATH="$(dirname "$(command -v node)"):/usr/sbin:/usr/bin:/sbin:/bin" unshare --net $user sh -ec '
  ip link set lo up
  for check; do node --import tsx "$check"; done
' sh "$@"
