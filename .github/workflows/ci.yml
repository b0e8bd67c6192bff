name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    # The tests install Debian's packages, and run Monado in a chroot, which takes a privileged container.
    container:
      image: rust:1.95-bookworm
      options: --privileged
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          # The API is compared with that of each release.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  archives:
    runs-on: ubuntu-24.04
    # An older system, so that the tarball runs on any with glibc 2.36 or later.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add x86_64-pc-windows-gnu
      - run: .ci/package
      - name: Run the tarball from an empty folder
        run: |
          cd "$(mktemp -d)"
          tar -xzf "$GITHUB_WORKSPACE"/dist/*.tar.gz --strip-components 1
          ./echoform play --headless --seconds 2 --record walk.take
          ./echoform convert walk.take walk.glb
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: dist/*
          if-no-files-found: error

  windows:
    needs: archives
    runs-on: windows-2022
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: archives
      - name: Run the zip from an empty folder
        shell: bash
        run: |
          unzip -qj ./*.zip '*/echoform.exe'
          ./echoform.exe play --headless --seconds 2 --record walk.take
          ./echoform.exe convert walk.take walk.glb

  apk:
    # This image has an Android SDK and NDK, and says where in ANDROID_HOME and ANDROID_NDK_HOME.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build, with the repository's key if it has one
        env:
          KEYSTORE_BASE64: ${{ secrets.ECHOFORM_KEYSTORE_BASE64 }}
          ECHOFORM_KEYSTORE_PASSWORD: ${{ secrets.ECHOFORM_KEYSTORE_PASSWORD }}
        run: |
          if [ -n "$KEYSTORE_BASE64" ]; then
            export ECHOFORM_KEYSTORE=$RUNNER_TEMP/apk.keystore
            base64 --decode <<<"$KEYSTORE_BASE64" >"$ECHOFORM_KEYSTORE"
          fi
          android/build
      - uses: actions/upload-artifact@v4
        with:
          name: apk
          path: dist/echoform.apk
          if-no-files-found: error
