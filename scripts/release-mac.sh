#!/usr/bin/env bash
# Builds, signs and notarizes the native parts for this Mac's processor, into <folder>/darwin-<arch>.
# Usage: release-mac.sh --identity 'Developer ID Application: …' --profile <notarytool profile> [--dry-run] <folder>
# Run `npm ci` first. Make the profile with `xcrun notarytool store-credentials`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

fail() { echo "release-mac: $1" >&2; exit "${2:-1}"; }
usage() { fail "$(sed -n 's/^# Usage: /usage: /p' "$0")" 2; }

identity='' profile='' folder='' dry=false
while (($#)); do
  case $1 in
    --identity) identity=${2:-}; shift ;;
    --profile) profile=${2:-}; shift ;;
    --dry-run) dry=true ;;
    -*) usage ;;
    *) folder=$1 ;;
  esac
  shift || usage
done
[[ $identity && $profile && $folder ]] || usage
[[ $identity == 'Developer ID Application: '* ]] || fail 'Apple notarizes only under a Developer ID Application.' 2

platform=darwin-$(node -p process.arch)
out=$folder/$platform
stage=$out.partial
[[ ! -e $out && ! -e $stage ]] || fail "$out, or its .partial, is there already."
library=$stage/libDoryMac.dylib addon=$stage/dory.$platform.node app=$stage/Dory.app

run() {
  { printf '+'; printf ' %q' "$@"; echo; } >&2
  $dry || "$@"
}
sign() { run codesign --force --timestamp --options runtime --sign "$identity" "$@"; }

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

run ditto -c -k --keepParent "$stage" "$stage.zip"
verdict=$(run xcrun notarytool submit "$stage.zip" --keychain-profile "$profile" --wait --output-format json) || true
run rm "$stage.zip"
# Its exit code does not tell an accepted upload from a rejected one.
$dry || [[ $verdict =~ \"status\"\ *:\ *\"Accepted\" ]] ||
  fail "Apple did not accept it: $verdict. See why with: xcrun notarytool log <id> --keychain-profile $profile"

# A ticket attaches to an app, never to a zip or a library.
run xcrun stapler staple "$app"
run spctl --assess --type execute "$app"
run ditto -c -k --keepParent "$app" "$stage/Dory.zip"
run rm -r "$app"
run mv "$stage" "$out"
