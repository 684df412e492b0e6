#!/usr/bin/env bash
# Native code: how soon it can be called, and how fast it then runs.
. tests/support/tap.sh
"$BUILD/bench/native/compile_speed" && "$BUILD/bench/native/code_speed" "$work"
