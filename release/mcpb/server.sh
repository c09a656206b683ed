#!/bin/sh
# Starts the Dory that is installed. A copy in here would be another build than the daemon after every update.
for dory in "${DORY_HOME:-$HOME/.dory}/bin/dory" /Applications/Dory.app/Contents/MacOS/dory-agent \
  "$HOME/Applications/Dory.app/Contents/MacOS/dory-agent" "$HOME/.local/bin/dory" "$(command -v dory)"; do
  [ -x "$dory" ] && exec "$dory" mcp serve --assistant claude-desktop
done
echo 'Dory is not installed. Install it, and run: dory onboard' >&2
exit 1
