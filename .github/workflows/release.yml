# Builds the VSIX, which runs on every system, and the command for each. A version tag also drafts a release.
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
  vsix:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Build the VSIX and test it
        run: npm test
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: hermes-gate.vsix

  command:
    strategy:
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-22.04 }
          - { name: linux-aarch64, runner: ubuntu-22.04-arm }
          - { name: macos-aarch64, runner: macos-15 }
          - { name: macos-x86_64, runner: macos-15-intel }
          - { name: windows-x86_64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm run package:cli
      - name: Check that it judges a call
        run: |
          echo '{"tool": "terminal", "args": {"command": "ls"}, "mode": "denyAll"}' |
            target/hermes-gate/hermes-gate check --jsonl | grep '"block"'
      - run: tar -czf "hermes-gate-${{ matrix.name }}.tar.gz" -C target hermes-gate
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: hermes-gate-${{ matrix.name }}.tar.gz

  draft:
    if: github.ref_type == 'tag'
    needs: [vsix, command]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum hermes-gate* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
