name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run lint
      - name: The install built the Swift library
        if: runner.os == 'macOS'
        # The tests bring a Mac of their own. With this library in place they would write to the runner's Keychain.
        run: rm build/Release/libDoryMac.dylib || { cat build/Release/libDoryMac.failure; exit 1; }
      - run: swift build
      - run: swift test
      - name: Node loads the Swift library through the addon
        run: node --import tsx test/native/swift.check.js
      - name: Dory.app assembles
        if: runner.os == 'macOS'
        run: |
          node launchd/assemble-app.js "$RUNNER_TEMP/Dory.app"
          codesign --verify --deep --strict "$RUNNER_TEMP/Dory.app"
          plutil -lint launchd/*.plist launchd/app/*.plist release/*.plist
      - run: npm test

  release:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - name: Allow bubblewrap
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Make a Keychain that asks for no password
        if: runner.os == 'macOS'
        run: |
          keychain="$RUNNER_TEMP/test.keychain-db"
          security create-keychain -p '' "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p '' "$keychain"
          security list-keychains -d user -s "$keychain"
          security default-keychain -d user -s "$keychain"
      - run: npm ci
      - run: npm run test:release
