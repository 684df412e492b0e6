#!/usr/bin/env bash
# WebAssembly's test suite: what must be refused, and round trips through SSA form.
. tests/support/tap.sh
passes_wasm_suite '' --verify-each '-p optimize --verify-each'
finish
