#!/usr/bin/env bash
# The public Bril programs, as objects.
. tests/support/tap.sh
compiles_bril object gcc
finish
