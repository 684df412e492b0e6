#!/usr/bin/env bash
# WebAssembly's test suite after ssaify, from SSA form and from locals form.
. tests/support/tap.sh
passes_wasm_suite '-p ssaify' '--locals -p ssaify'
finish
