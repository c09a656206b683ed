#!/bin/sh
# Installs the committed tree into a scratch prefix and runs the demo with the installed `dory`.
# Usage: check-install.sh git|pack [flags for npm install]
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

package="git+file://$root"
[ "$1" = git ] || package="$scratch/$(cd "$root" && npm pack --silent --pack-destination "$scratch")"
route=$1
shift

cd "$scratch"
npm install --global --prefix "$scratch/prefix" "$@" "$package"
node "$root/scripts/demo.js" "$scratch/prefix/bin/dory" >demo.log || { cat demo.log; exit 1; }
echo "Installed from $route, dory runs the demo on Node $(node --version)."
