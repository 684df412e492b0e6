#!/usr/bin/env bash
# The public Bril programs, as C.
. tests/support/tap.sh
compiles_bril c gcc -std=c11 -O1 -Wall -Wextra -pedantic -Werror
finish
