#!/usr/bin/env bash
# Signs and notarizes, in place, the Dory.app that assemble.js has made.
# Usage: sign-mac.sh --identity 'Developer ID Application: …' --profile <notarytool profile> [--dry-run] <Dory.app>
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/signing.sh
source "$root/scripts/signing.sh"

app=$folder agent=$folder/Contents/MacOS/dory-agent
[[ -f $agent && -f $app/Contents/Frameworks/libDoryMac.dylib ]] || fail "$app is not an assembled release."

# From the inside out. The hardened runtime then loads no library of another team. The Keychain and the privacy settings
# know the executable by its identifier and team, so both outlast an update.
for library in "$app"/Contents/Frameworks/*; do sign "$library"; done
# On Intel, V8 makes its code writable in a way that allow-jit does not cover.
sign --identifier dev.dory.doryd --entitlements "$root/release/entitlements-$(uname -m).plist" "$agent"
sign --entitlements "$root/launchd/app/entitlements.plist" "$app"
run codesign --verify --deep --strict "$app"
notarize "$app" "$app"
