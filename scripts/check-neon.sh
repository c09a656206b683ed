#!/bin/sh
# Checks the scan's kernels on processors that this machine is not: arm64 with and without the dot product
# instruction, and x64 without AVX2. Needs an x64 Debian with g++, g++-aarch64-linux-gnu and qemu-user.
set -eu
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  expected=$1 compiler=$2 emulator=$3
  $compiler -std=c++17 -O3 -Wall -Werror -static native/scan.cc test/native/scan-check.cc -o "$scratch/check"
  kernel=$($emulator "$scratch/check")
  echo "$emulator: $kernel"
  [ "$kernel" = "$expected" ]
}

check neon "aarch64-linux-gnu-g++ -march=armv8-a" "qemu-aarch64 -cpu cortex-a53"
check neon "aarch64-linux-gnu-g++ -march=armv8.4-a+dotprod" "qemu-aarch64 -cpu max"
check plain g++ "qemu-x86_64 -cpu Nehalem"
