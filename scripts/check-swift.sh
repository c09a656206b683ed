#!/usr/bin/env bash
# Checks the Swift sources on Debian 12, which has no Swift, inside a Debian 13 folder that has. Needs root.
# Usage: check-swift.sh [prepare]
#   prepare  only fetches that folder, to SWIFT_ROOT, where later runs find it. Otherwise run `npm ci` first.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd -P)
root=${SWIFT_ROOT:-/var/tmp/dory-swift}

prepare() {
  # A check that starts while another run is still fetching waits here.
  exec 9>"$root.lock"
  flock 9
  [[ ! -e $root/ready ]] || return 0
  command -v debootstrap >/dev/null ||
    { apt-get update -qq && apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 debootstrap; }
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  debootstrap --variant=minbase trixie "$root" ${mirror:+"$mirror"}
  # The debugger, the language server and the embedded targets are half of Swift's size.
  printf 'path-exclude=/usr/libexec/swift/%s\n' '*lldb*' '*sourcekit*' bin/clangd 'lib/swift/embedded/*' \
    'lib/swift_static/*' >"$root/etc/dpkg/dpkg.cfg.d/unneeded"
  DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y -qq --no-install-recommends \
    -o Dpkg::Options::=--force-unsafe-io swiftlang swiftlang-dev g++ libc6-dev
  touch "$root/ready"
}

enter() {
  node=$(dirname "$(dirname "$(node -p process.execPath)")")
  mount -t proc proc "$root/proc"
  mount --rbind /dev "$root/dev"
  mount -t tmpfs tmpfs "$root/tmp"
  for folder in "$project" "$(realpath "$project/node_modules")"; do
    mkdir -p "$root$folder"
    mount --bind "$folder" "$root$folder"
  done
  mkdir -p "$root/node"
  mount --bind -o ro "$node" "$root/node"
  ln -sf /node/bin/node "$root/usr/local/bin/node"
  exec chroot "$root" env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/bin "$project/scripts/check-swift.sh" inside
}

# Proves agreement with the declarations in test/native/apple, not with macOS.
check_apple_branches() {
  modules=$(mktemp -d)
  for source in test/native/apple/{Security,LocalAuthentication,CryptoKit,CoreServices,ServiceManagement,AppKit}.swift; do
    name=$(basename "$source" .swift)
    swiftc -emit-module -parse-as-library -I "$modules" -module-name "$name" -o "$modules/$name.swiftmodule" "$source"
  done
  swiftc -emit-module -module-name DoryLink -o "$modules/DoryLink.swiftmodule" native/link/*.swift
  # Further than -typecheck goes, so that a missing return or an unset variable is found too.
  strictly=(swiftc -emit-sil -wmo -parse-as-library -warnings-as-errors -I "$modules")
  "${strictly[@]}" -module-name DoryMac -I native/interface native/library/*.swift >"$modules/library.sil"
  # Had a module not been found, the other side of each #if would have passed instead.
  grep -q SecItemAdd "$modules/library.sil"
  grep -q evaluateAccessControl "$modules/library.sil"
  "${strictly[@]}" -module-name DoryApp native/app/*.swift >/dev/null
  c++ -std=c++17 -fsyntax-only -D__APPLE__ -isystem test/native/apple native/peer.cc
  echo 'The Apple branches and the app agree with the declarations.'
}

inside() {
  cd "$project"
  swift build --build-tests --scratch-path /tmp/build
  check_apple_branches &
  swift test --skip-build --scratch-path /tmp/build
  node --import tsx test/native/swift.check.js
  wait $!
}

case ${1:-check} in
  prepare) (prepare) >"$root.log" 2>&1 & wait $! || { tail -n 30 "$root.log"; exit 1; } ;;
  check) "$0" prepare && unshare --mount "$0" enter ;;
  enter | inside) "$1" ;;
  *) echo 'Usage: check-swift.sh [prepare]' >&2; exit 2 ;;
esac
