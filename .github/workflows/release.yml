# Tests on Linux, then builds the VSIX, the wheel and the command for each platform. A version tag also drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: bash .ci/run
      - run: npm run package:cli
      - run: npm run test:installs
      - uses: actions/upload-artifact@v6
        with:
          name: universal
          path: hermes-gate.vsix

  platform:
    strategy:
      matrix:
        include:
          # The container has glibc 2.28, the oldest that VS Code runs on.
          - { name: linux-x64, runner: ubuntu-24.04, container: "almalinux:8" }
          - { name: linux-arm64, runner: ubuntu-24.04-arm, container: "almalinux:8" }
          - { name: darwin-arm64, runner: macos-15 }
          - { name: darwin-x64, runner: macos-15-intel }
          - { name: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - if: matrix.container
        run: dnf install -y gcc git-core python3.11 python3.11-pip
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: npm run package
      - run: npm run package:cli
      - name: Check that it judges a call
        run: |
          echo '{"tool": "terminal", "args": {"command": "ls"}, "mode": "denyAll"}' |
            target/hermes-gate/hermes-gate check --jsonl | grep '"block"'
      - run: tar -czf "hermes-gate-${{ matrix.name }}.tar.gz" -C target hermes-gate
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: |
            hermes-gate-${{ matrix.name }}.*
            hermes_gate-*.whl

  draft:
    if: github.ref_type == 'tag'
    needs: [test, platform]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum hermes* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
