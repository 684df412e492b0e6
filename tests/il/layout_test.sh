#!/usr/bin/env bash
# The folders use one another only as the table in doc/architecture.md says, and have no knots.
. tests/support/tap.sh

library=(il builders passes ops printers targets run)

# These print a line "USER USED" for each use.  A source and its header count as one file.
includes() {
    grep -r --include='*.[ch]' '^#include "' "$@" | sed -E 's/\.[ch]:#include "/ /; s/\.(h|def)".*//'
}

calls() {
    find "${library[@]}" -name '*.c' | sed 's/\.c$/.o/' | (cd "$BUILD/obj" && xargs ls 2>/dev/null | xargs nm -A -g -P) |
        awk '{ sub(/\.o:$/, "", $1) } $3 == "U" { used[NR] = $1 " " $2; next } { home[$2] = $1 }
            END { for (i in used) { split(used[i], use); if (use[2] in home) print use[1], home[use[2]] } }'
}

# A file belongs to the row with the longest folder that holds it.
breaches() {
    awk 'function layer(path, folder, best) {
            for (folder in allowed) if (index(path, folder) == 1 && length(folder) > length(best)) best = folder
            return best
        }
        NR == FNR { if (split($0, cell, "|") == 5 && split(cell[2], name, "`") == 3) allowed[name[2]] = cell[4]; next }
        layer($2) != "" && layer($1) != layer($2) && !index(allowed[layer($1)], "`" layer($2) "`") { print $1, "uses", $2 }
        ' <(grep '^| .[a-z/]*/. |' doc/architecture.md) - | sort -u
}

# tsort breaks circles one at a time, so this finds what each file reaches instead.
knots() {
    perl -lane '$uses{$F[0]}{$F[1]} = 1; END {
        for $start (keys %uses) {
            for (@left = ($start); @left;) { push @left, grep { !$reaches{$start}{$_}++ } keys %{$uses{pop @left} || {}} }
        }
        for $file (sort keys %uses) {
            @circle = sort grep { $reaches{$_}{$file} } keys %{$reaches{$file}};
            print "@circle" if @circle > 5 && $circle[0] eq $file;
        } }'
}

# The public headers must all lie in one folder.
crowded_folders() {
    find .ci cli doc examples include packaging tests "${library[@]}" -type f ! -name '*.md' ! -name '*.stil' -printf '%h\n' |
        sort | uniq -c | awk '$1 > 27 && $2 != "include/stil"'
}

# none FILTER LIST...: the filter finds nothing in a list, which is not empty.
none() {
    "${@:2}" >"$work/list" && [ -s "$work/list" ] && ! "$1" <"$work/list" | grep .
}

check 'no file includes a header of a layer that it may not use' none breaches includes "${library[@]}" cli examples
check 'nor calls into one' none breaches calls
check 'no more than five files include one another in a circle' none knots includes "${library[@]}"
check 'nor call one another' none knots calls
check 'no folder has many more than 25 files of code' prints '' crowded_folders

check 'a breach would be seen' prints 'il/tree uses passes/stock' breaches <<<$'il/tree passes/stock\nil/tree il/func'
check 'as would a knot' prints 'a b c d e f' knots <<<$'a b\nb c\nc d\nd e\ne f\nf a\nf g'
finish
