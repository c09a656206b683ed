name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-15, platform: darwin-arm64 }
          - { os: macos-15-intel, platform: darwin-x64 }
          # The oldest image, so that the addon and the release ask for an old glibc.
          - { os: ubuntu-22.04, platform: linux-x64-gnu }
          - { os: ubuntu-22.04-arm, platform: linux-arm64-gnu }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      - run: node release/assemble.js assembled
      - name: Collect the addon
        if: runner.os == 'Linux'
        run: install -D build/Release/dory.node "artifacts/$PLATFORM/dory.$PLATFORM.node"
      - name: Sign and notarize
        if: runner.os == 'macOS'
        env:
          IDENTITY: ${{ vars.APPLE_SIGNING_IDENTITY }}
          TEAM_ID: ${{ vars.APPLE_TEAM_ID }}
          CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE_P12_BASE64 }}
          CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          password=$(openssl rand -hex 16)
          trap 'security delete-keychain "$keychain"; rm -f "$RUNNER_TEMP/signing.p12"' EXIT
          security create-keychain -p "$password" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$password" "$keychain"
          security list-keychains -d user -s "$keychain"
          security default-keychain -d user -s "$keychain"
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signing.p12"
          security import "$RUNNER_TEMP/signing.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain" >/dev/null
          xcrun notarytool store-credentials dory --apple-id "$APPLE_ID" --team-id "$TEAM_ID" --password "$APP_PASSWORD"
          scripts/release-mac.sh --identity "$IDENTITY" --profile dory artifacts
          release/sign-mac.sh --identity "$IDENTITY" --profile dory assembled/Dory.app
      - name: Pack the release, and try what was packed
        run: |
          name="dory-$(node -p 'require("./package.json").version + "-" + process.platform + "-" + process.arch')"
          mkdir archives unpacked
          COPYFILE_DISABLE=1 tar -czf "archives/$name.tar.gz" -C assembled "$(ls assembled)"
          tar -xzf "archives/$name.tar.gz" -C unpacked
          node scripts/demo.js "$(find "$PWD/unpacked" -type f -path '*/bin/dory' -o -name dory-agent)"
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.platform }}
          path: archives
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: artifacts/${{ matrix.platform }}
          if-no-files-found: error

  packages:
    needs: platform
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          path: ${{ runner.temp }}/artifacts
      - run: npm ci
      - run: node scripts/package-addons.js "$RUNNER_TEMP/artifacts" "$RUNNER_TEMP/packages"
      - name: Gather what is published
        run: |
          mkdir published
          mv "$RUNNER_TEMP"/artifacts/archive-*/* published
          npm pack --pack-destination published . "$RUNNER_TEMP"/packages/*
          node release/describe.js published "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          cp published/*.cdx.json "$RUNNER_TEMP/sbom.json"
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: published/SHA256SUMS
      - uses: actions/attest-sbom@v3
        with:
          subject-path: published/*.tar.gz
          sbom-path: ${{ runner.temp }}/sbom.json
      - uses: actions/upload-artifact@v4
        with:
          name: published
          path: published
          if-no-files-found: error
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md published/*
