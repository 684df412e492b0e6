#!/bin/sh
# Prints how many lines of these objects' sources have run: in the worst files, by folder, and in all.
set -eu

# gcov ends with a total, which follows no name.
gcov --no-output "$@" | awk -F "[':% ]+" '
    function row(name, run, lines) { return sprintf("%5.1f%% of %5d lines  %s", 100 * run / lines, lines, name) }
    /^File/ { file = $2 }
    /^Lines/ && file ~ /\.c$/ {
        run = int($3 * $5 / 100 + 0.5)
        print row(file, run, $5) | "sort -n | head -n 12"
        sub(/\/.*/, "/", file)
        runs[file] += run; lines[file] += $5; all_run += run; all += $5
    }
    /^Lines/ { file = "" }
    END {
        close("sort -n | head -n 12")
        print ""
        for (folder in lines)
            print row(folder, runs[folder], lines[folder]) | "sort -k 5"
        close("sort -k 5")
        print row("in all", all_run, all)
    }'
