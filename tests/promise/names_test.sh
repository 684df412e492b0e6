#!/usr/bin/env bash
# A later stil gains a stock operator, type and rule with names that a client already uses.  The
# client still compiles and gives its results, and can reach the stock ones too.
. tests/support/tap.sh

here=tests/promise/names
later=$work/later
read -ra cflags <<<"${CFLAGS-} -O0 -std=c11"
read -ra libs <<<"${LIBS:--lgc -lm -pthread}"

# Adds later.def to a copy of memory.def, and compiles again the files that make descriptors or
# number the operators.  Any other object of the library is as it was.
grow() {
    local source objects=()
    mkdir "$later" && cp -r include "$later" &&
        sed -i "/^#define STIL_PP_STOCK/r $here/later.def" "$later/include/stil/ops/memory.def" &&
        ops/list_names.sh "$later/include/stil/ops/memory.def" >"$later/include/stil/ops/names/memory.h" || return
    for source in $(MAKEFLAGS='' make -s library-sources GC="${GC:-boehm}"); do
        if grep -qs 'ops/memory\.def' "$BUILD/obj/${source%.c}.d"; then
            objects+=("$later/${#objects[@]}.o")
            "${CC:-cc}" "${cflags[@]}" -D_DEFAULT_SOURCE -I"$later/include" -I. -c "$source" -o "${objects[-1]}" || return
        else
            objects+=("$BUILD/obj/${source%.c}.o")
        fi
    done
    ld -r "${objects[@]}" -o "$later/stil.o" && objcopy --localize-hidden "$later/stil.o"
}

# client INCLUDE LIBRARY FLAG...
client() {
    "${CC:-cc}" "${cflags[@]}" -Wall -Wextra -pedantic -Werror -I"$1" -iquote "$here" "${@:3}" \
        "$here/client.c" "$2" "${libs[@]}" -o "$work/client" && "$work/client" <"$here/saved.stil"
}

lists_are_current() {
    local list
    for list in include/stil/ops/names/*.h; do
        ops/list_names.sh "include/stil/ops/$(basename "$list" .h).def" | diff - "$list" || return
    done
}

own=$'money 1 1\n201\nwhole\n201'
check 'the lists of the stock names are up to date' lists_are_current
check 'the stock tables grow' grow
for form in WITH_BASE LISTS_TABLES; do
    check "$form: the client today" prints "$own" client include "$BUILD/libstil.a" -D$form
    check "$form: the same client later" prints "$own" client "$later/include" "$later/stil.o" -D$form
    check "$form: it reaches the stock names" prints "$own"$'\nbase.money 1\nwhole\n-101' \
        client "$later/include" "$later/stil.o" -D$form -DLATER
done
finish
