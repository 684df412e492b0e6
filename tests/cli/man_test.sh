#!/usr/bin/env bash
# The man page.
. tests/support/tap.sh

check 'it renders without warnings' prints '' sh -c 'groff -man -ww -z doc/stil.1 2>&1'
groff -man -Tascii -P-cbou doc/stil.1 >"$work/page"

# has_entry SECTION WORD: a paragraph of that section is headed by the word.
has_entry() {
    sed -n "/^$1/,/^[A-Z]/p" "$work/page" | grep -Eq -- "^ {7}$2([ ,]|$)"
}
mapfile -t commands < <("$stil" --help | sed -n 's/^\(usage:\)\? *stil \([a-z]*\) .*/\2/p')
mapfile -t options < <("$stil" --help | sed -n 's/^  \(-[-a-zA-Z]*\) .*/\1/p')
check 'the help lists commands and options' test "${#commands[@]}" -ge 7 -a "${#options[@]}" -ge 19
for command in "${commands[@]}"; do
    check "$command has a synopsis" has_entry SYNOPSIS "stil $command"
    check "$command is described" has_entry COMMANDS "$command"
done
for option in "${options[@]}"; do
    check "$option is described" has_entry OPTIONS "$option"
done
finish
