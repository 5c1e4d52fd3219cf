# The rules of the layers. Each line read is "FILE include HEADER", or "FILE KIND SYMBOL"
# with nm's kinds.

BEGIN {
    may_use["numerics"] = "base|blas"
    may_use["study"] = "base|numerics"
    may_use["formats"] = "base|numerics|study"
    may_use["nodes"] = "base|numerics|study|formats"
    may_use["runtime"] = "base|libuv|msgpack"
    may_use["tools"] = "libuv|msgpack|process"
}

# Each node, and each folder of tools, is a part of its own.
function part_of(file, path) {
    split(file, path, "/")
    return path[1] ~ /^(nodes|tools)$/ ? path[1] "/" path[2] : path[1]
}

function library_of(name) {
    if (name ~ /^uv[._]/) return "libuv"
    if (name ~ /^msgpack/) return "msgpack"
    if (name ~ /^(cblas|openblas)/) return "blas"
    if (name ~ /^(_?exit|abort|__assert_fail|stdout|stderr|puts|printf|__printf_chk)$/) return "process"
    if (name ~ /^(signal|sigaction|setlocale|mallopt)$/) return "process"
    return ""
}

function check(file, part, name, path) {
    split(file, path, "/")
    if (part == "" || part == "include" || part == part_of(file)) return
    if (part !~ "^(" may_use[path[1]] ")$") refuse(file, name)
}

function refuse(file, name) {
    print file ": error: its layer must not use " name " (see CONTRIBUTING.md)"
    failed = 1
}

$2 == "include" {
    if ($3 ~ /\.\./) refuse($1, $3)
    else if ($3 ~ /^(base|numerics|study|formats|runtime|nodes|tools|tests)\//) check($1, part_of($3), $3)
    else check($1, library_of($3), $3)
    next
}
$2 == "U" { used[$1, $3] = 1; next }
{ defined_in[$3] = $1 }

END {
    while (("grep -hoE 'RN_API[^(]*' include/*.h" | getline line) > 0) {
        sub(/.*[ *]/, "", line)
        is_public[line] = 1
    }
    for (pair in used) {
        split(pair, use, SUBSEP)
        file = use[1]; name = use[2]
        if (file ~ /^numerics/ && name ~ /^rn_(frame|pack|value)_/) refuse(file, name)
        else if (!(name in defined_in)) check(file, library_of(name), name)
        else if (!(name in is_public)) check(file, part_of(defined_in[name]), name)
    }
    exit failed
}
