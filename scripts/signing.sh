# shellcheck shell=bash
# What the scripts that sign for a Mac share: their arguments, signing and notarizing. They source this.
fail() { echo "$(basename "$0" .sh): $1" >&2; exit "${2:-1}"; }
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

run() {
  { printf '+'; printf ' %q' "$@"; echo; } >&2
  $dry || "$@"
}
sign() { run codesign --force --timestamp --options runtime --sign "$identity" "$@"; }

# Notarizes all that is in $1, and staples the app $2. A ticket attaches to an app, never to a zip or a library.
notarize() {
  local verdict
  run ditto -c -k --keepParent "$1" "$1.zip"
  verdict=$(run xcrun notarytool submit "$1.zip" --keychain-profile "$profile" --wait --output-format json) || true
  run rm "$1.zip"
  # Its exit code does not tell an accepted upload from a rejected one.
  $dry || [[ $verdict =~ \"status\"\ *:\ *\"Accepted\" ]] ||
    fail "Apple did not accept it: $verdict. See why with: xcrun notarytool log <id> --keychain-profile $profile"
  run xcrun stapler staple "$2"
  run spctl --assess --type execute "$2"
}
