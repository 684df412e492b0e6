#!/usr/bin/env bash
# Stands in for the tool that it is called as, and has that work for AArch64.  A program that it links
# is a script that runs the real one under qemu, so that builds and tests need know nothing of this.
set -eu
tool=${0##*/}
args=()
output=a.out
links=true
for arg; do
    [ "${args[*]: -1}" != -o ] || output=$arg
    case $arg in
    -c | -E | -S | -shared | -fsyntax-only | --version | --target=wasm*) links=false ;;
    -march=native | -mcpu=native) continue ;;
    esac
    args+=("$arg")
done

case $tool in
clang*) "/usr/bin/$tool" --target=aarch64-linux-gnu "${args[@]}" ;;
cc | gcc | g++) "aarch64-linux-gnu-${tool/#cc/gcc}" "${args[@]}" ;;
*) exec "aarch64-linux-gnu-$tool" "$@" ;;
esac

if $links && [ -x "$output" ]; then
    mv "$output" "$output.aarch64"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nexec qemu-aarch64 -cpu cortex-a72 -0 "$0" "$0.aarch64" "$@"\n' >"$output"
    chmod +x "$output"
fi
