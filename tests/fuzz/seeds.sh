# shellcheck shell=bash
# What the fuzzers start from.  Each function fills the folder that it is given.

# The modules that tests and the manual spell out, in C strings or as they are.
quoted_modules() {
    perl -0777 -ne '
        BEGIN { $folder = shift }
        if ($ARGV =~ /\.c$/) { s/"\s*\n\s*"//g; @found = /"(stil 1 (?:[^"\\]|\\.)*)"/g; s/\\n/\n/g, s/\\(.)/$1/g for @found }
        else { @found = /^(stil 1 .*?)^(?:EOF|END|```)/msg }
        for (@found) { open my $file, ">", "$folder/quoted" . $count++ . ".stil" or die; print $file $_ }
    ' "$1" tests/*/*_test.{c,sh} doc/*.md
}

# convert FORM FOLDER FILE...: those of the files that can be written in that form.
convert() {
    local file
    for file in "${@:3}"; do
        [ ! -f "$file" ] || "$BUILD/stil" opt "$file" --emit "$1" -o "$2/${file//\//_}.$1" 2>/dev/null || true
    done
}

text_seeds() {
    cp --backup=numbered examples/*.stil tests/*/*.stil tests/run/wasm/*.stil tests/passes/{before,after}/* tests/promise/text/vectors.stil "$1"
    quoted_modules "$1"
    convert text "$1" tests/fuzz/sample.bril "$SUITES"/bril/interp/*/*.bril
    wat2wasm tests/fuzz/sample.wat --debug-names -o "$1/sample.wasm"
    "$BUILD/stil" opt "$1/sample.wasm" -o "$1/wasm.stil"
}

bril_seeds() {
    cp tests/fuzz/sample.bril "$1"
    [ ! -d "$SUITES/bril" ] || find "$SUITES/bril" -name '*.bril' -size -8 -exec cp {} "$1" ';'
}

wasm_seeds() {
    local script
    wat2wasm tests/fuzz/sample.wat --debug-names -o "$1/sample.wasm"
    convert wasm "$1" examples/*.stil tests/passes/before/*.stil tests/run/wasm/*.stil
    for script in "$SUITES"/wasm-{spec,proposals/simd}/*.wast; do
        [ ! -f "$script" ] || wast2json "$script" -o "$1/$(basename "$script" .wast).json"
    done
    find "$1" -type f ! -name '*.wasm' -delete
}

spec_seeds() {
    cp tests/cli/sample.spec "$1"
}

# Each operator of a table of the tests, after its prelude.
meaning_seeds() {
    perl -0777 -ne '
        BEGIN { $folder = shift }
        ($prelude) = /^STIL_PRELUDE\((.*?)^\)/ms;
        for (/ C\((.*)\), ""\)$/mg) { open my $file, ">", "$folder/" . $count++ or die; print $file "$prelude\@$_" }
    ' "$1" tests/passes/meanings.def
}

# Any bytes are a series of calls.
calls_seeds() {
    perl -e 'srand 1; for (1 .. 300) { open my $file, ">", "$ARGV[0]/$_" or die; print $file map { chr rand 256 } 0 .. $_ }' "$1"
}
