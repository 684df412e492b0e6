#!/bin/sh
# Prints a function of 50,000 lines.
awk 'BEGIN {
    print "stil 1 base\nfunc @f(%v0: i64) -> i64 {"
    for (i = 0; i < 12500; i++)
        printf "  %%a%d = add_i64 %%v%d, %d\n  %%c%d = lt_i64 %%a%d, %%v0\n  if %%c%d { return %%a%d }\n  %%v%d = xor_i64 %%a%d, %d\n",
            i, i, i % 3, i, i, i, i, i + 1, i, i
    print "  return %v12500\n}"
}'
