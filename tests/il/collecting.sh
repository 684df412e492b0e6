#!/usr/bin/env bash
# Under `make test-collecting`, collections really happen.
. tests/support/tap.sh

collections() {
    GC_PRINT_STATS=1 "$stil" opt -O examples/orbit.stil --emit c 2>&1 >/dev/null | grep -c '^Complete collection took'
}
check 'many, in a short run' test "$(collections)" -ge 20
finish
