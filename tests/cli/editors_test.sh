#!/usr/bin/env bash
# Input as editors save it.
. tests/support/tap.sh

clean=$work/clean saved="$work/déjà vu"
mkdir "$clean" "$saved"
cat >"$clean/größe.stil" <<'END'
stil 1 base
# Zählt bis n.
const data @gruß align 1 = "é\0" [note="ü"]
func @main(%größe: i64) -> i64 {
  local $zähler: i64
  while {
    %noch = lt_i64 $zähler,
      %größe // weiter
  } %noch do {
    ^rumpf:
    $zähler = add_i64 $zähler, 1
  }
  return $zähler
}
END
cat >"$clean/größe.bril" <<'END'
# Zählt nicht.
@main(größe: int) {
  zeichen: char = const 'é';
  jmp .später;
.später:
  print größe zeichen;
}
END
cat >"$clean/größe.spec" <<'END'
# Name : Attribute : Ergebnisse : Operanden
Größe : Maß.t * Maé.t : 1 : 0 : zählt
!Log : tys : 0 : *
Dot : : 1 : 2
END

# What the command makes of a file.
meaning() {
    if [[ $1 == *.spec ]]; then
        rm -rf "$1.out" && "$stil" gen "$1" -o "$1.out" && cat "$1.out"/größe.{def,h,c,md}
    else
        "$stil" opt "$1" && "$stil" opt - <"$1" && "$stil" run "$1" -- 3
    fi
}

bom() { printf '\xef\xbb\xbf' && cat; }
crlf() { sed 's/$/\r/'; }
cr() { tr '\n' '\r'; }
mixed_ends() { sed '1~2s/$/\r/'; }
tabs() { sed 's/ \+/\t/g'; }
trailing_spaces() { sed 's/$/ \t /'; }
blank_lines() { sed 's/^/\n  \n/'; }
no_final_newline() { head -c -1; }
comment_at_the_end() { cat && printf '# Ende'; }
latin1_comment() { printf '# caf\xe9\n' && cat; }
all_at_once() { tabs | blank_lines | trailing_spaces | crlf | head -c -2 | bom; }

reads_alike() {
    "$2" <"$clean/$1" >"$saved/$1" && ! cmp -s "$clean/$1" "$saved/$1" &&
        meaning "$clean/$1" >"$work/expected" && meaning "$saved/$1" | diff "$work/expected" -
}

# in_utf16 FILE ORDER START: START is a byte order mark, a comment or nothing.
in_utf16() {
    { printf '%b' "$3" && cat "$clean/$1"; } | iconv -f UTF-8 -t "UTF-16$2" >"$saved/$1" &&
        fails 1 "déjà vu/$1:1:1: error: .*in UTF-16.* save it as UTF-8" meaning "$saved/$1"
}

# An error after all that has the line that the editor shows, and no carriage return.
points_at() {
    sed "$2" "$clean/$1" | crlf | bom >"$saved/$1" && fails 1 "déjà vu/$1:$3: error" meaning "$saved/$1" &&
        ! grep -q $'\r' "$work/stderr"
}

for file in größe.{stil,bril,spec}; do
    for change in bom crlf cr mixed_ends tabs trailing_spaces blank_lines no_final_newline comment_at_the_end \
        latin1_comment all_at_once; do
        check "$file with $change" reads_alike "$file" "$change"
    done
    for order in LE BE; do
        for start in '' '\xef\xbb\xbf' '#日本\n'; do
            check "$file in UTF-16$order" in_utf16 "$file" "$order" "$start"
        done
    done
done
check 'a position in text' points_at größe.stil 's/return/retrun/' 13:3
check 'in Bril' points_at größe.bril 's/jmp/jump/' 4:3
check 'in a spec' points_at größe.spec 's/^Dot/D×t/' 4:1

accents_reach_the_plugin() {
    meaning "$clean/größe.spec" && make -s -C "$clean/größe.spec.out" CFLAGS='-Wall -Wextra -pedantic -Werror' &&
        printf 'stil 1 größe\nitem @a = Maß_t\nitem @b = Maé_t\nfunc @f() { %%x: i64 = Größe<@a, @b> }\n' >"$work/use.stil" &&
        "$stil" check --load "$clean/größe.spec.out/größe.so" "$work/use.stil" &&
        fails 1 'expected an item of the kind Maé_t' "$stil" check --load "$clean/größe.spec.out/größe.so" - \
            < <(sed 's/@a, @b/@a, @a/' "$work/use.stil")
}
check "a spec's accents reach its plug-in" accents_reach_the_plugin
finish
