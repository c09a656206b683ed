#!/usr/bin/env bash
# Builds, signs and notarizes the native parts of an npm install for this Mac's processor, into <folder>/darwin-<arch>.
# Usage: release-mac.sh --identity 'Developer ID Application: …' --profile <notarytool profile> [--dry-run] <folder>
# Run `npm ci` first. Make the profile with `xcrun notarytool store-credentials`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/signing.sh
source "$root/scripts/signing.sh"

platform=darwin-$(node -p process.arch)
out=$folder/$platform
stage=$out.partial
[[ ! -e $out && ! -e $stage ]] || fail "$out, or its .partial, is there already."
library=$stage/libDoryMac.dylib addon=$stage/dory.$platform.node app=$stage/Dory.app

run mkdir -p "$stage"
run node "$root/native/build-library.js" "$stage"
$dry || [[ -f $library ]] || fail 'a release needs the Swift library.'
run cp "$root/build/Release/dory.node" "$addon"
run node "$root/launchd/assemble-app.js" "$app"

# From the inside out: what is loaded before what loads it, and never --deep. Entitlements belong to a process, and
# the app's list is empty: it has no JIT, loads no foreign code, and cannot be debugged.
sign "$library"
sign "$addon"
sign --entitlements "$root/launchd/app/entitlements.plist" "$app"
run codesign --verify --deep --strict "$library" "$addon" "$app"

notarize "$stage" "$app"
run ditto -c -k --keepParent "$app" "$stage/Dory.zip"
run rm -r "$app"
run mv "$stage" "$out"
