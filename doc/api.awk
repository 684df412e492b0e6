# api.awk - writes doc/api.md from the headers that it is given.  It fails on a function that has no
# comment, either beside it or above its group of lines.

function plain(text) {
    sub(/^ *\/?\*+ ?/, "", text)
    sub(/ ?\*\/$/, "", text)
    return text == "/" ? "" : text
}

# Markdown would take <stil/x.h> for a tag, and stars and underscores for emphasis.
function prose(text) {
    if (text ~ /^    /)
        return text
    gsub(/(stil|STIL|IL)_[A-Za-z0-9_]+/, "`&`", text)
    gsub(/``/, "`", text)
    gsub(/<[a-z\/.]+>/, "`&`", text)
    return text
}

function end_group() {
    if (in_code)
        print "```"
    if (in_code || has_comment)
        print ""
    in_code = has_comment = 0
}

BEGIN {
    print "# API reference\n"
    print "`make docs` writes this page from the headers. `<stil/stil.h>` includes all but those of the stock ILs."
    print "[Tables](tables.md) describes the typed forms that the functor gives these functions.\n"
}

FNR == 1 {
    end_group()
    in_api = 0
    name = FILENAME
    sub(/^include\//, "", name)
    print "## `<" name ">`\n"
    sub(/[a-z]+\.h - /, "")
    $0 = "/* " toupper(substr($0, 4, 1)) substr($0, 5)
    in_comment = 1
}

in_comment || (in_api && !in_code && /^\/\*/) {
    in_comment = $0 !~ /\*\/$/
    has_comment = 1
    text = plain($0)
    if (sub(/^---- /, "", text)) {
        sub(/ ----$/, "", text)
        if (!sub(/\.  /, "\n\n", text))
            sub(/\.$/, "", text)
        text = "### " text
    }
    if (text != "" || in_comment)
        print prose(text)
    next
}

/^STIL_BEGIN_API/ { end_group(); in_api = 1; next }
/^STIL_END_API/ { end_group(); in_api = 0; next }
!in_api || /^#define STIL_PP_/ { next }
/^$/ && !in_braces { end_group(); next }

# The body of a macro is no part of its interface.
in_macro { in_macro = /\\$/; next }
/^#define.*\\$/ { in_macro = 1; sub(/ *\\$/, "") }

{
    if (!in_code)
        print (has_comment ? "\n" : "") "```c"
    in_code = 1
    in_braces = /^(typedef|struct|enum).*{$/ || (in_braces && !/^}/)
    if (/^[a-z].*[a-z0-9]\(/ && !/^typedef/ && !has_comment && !/\/\*/) {
        print FILENAME ":" FNR ": this has no comment: " $0 >"/dev/stderr"
        failed = 1
    }
    print
}

END { exit failed }
