#!/usr/bin/env bash
# Traps, bools, names and the stack, as a JavaScript host meets them.
BUILD=${BUILD:-$PWD/build} exec node --max-old-space-size=512 tests/targets/wasm_host.mjs
