#!/bin/sh
# Usage: layers.sh BUILD OBJECT...   Fails if a layer uses what it must not (see CONTRIBUTING.md).
set -eu
build=$1
shift
faults=$(
    for object in "$@"; do
        source=${object#"$build"/}
        source=${source%.o}.c
        case $source in
        base/*) allowed='base' ;;
        numerics/*) allowed='base|numerics' ;;
        study/*) allowed='base|numerics|study' ;;
        formats/*) allowed='base|numerics|study|formats' ;;
        runtime/*) allowed='base|runtime' ;;
        nodes/*) allowed="base|numerics|study|formats|$(echo "$source" | cut -d/ -f1,2)" ;;
        tools/*) allowed=$(dirname "$source") ;;
        *) continue ;;
        esac
        # The compiler's own list of the headers that went in, however they were reached.
        tr ' ' '\n' <"${object%.o}.d" | grep '\.h$' | xargs -r realpath --relative-to=. |
            grep -Ev "^(include|$allowed)/" | sed "s|^|$source includes |"
        case $source in
        runtime/* | tools/*) continue ;;
        numerics/*) forbidden='uv_|msgpack_|rn_frame_|rn_pack_|rn_value_' ;;
        *) forbidden='uv_|msgpack_' ;;
        esac
        nm --undefined-only --format=just-symbols "$object" | grep -E "^($forbidden)" |
            sed "s|^|$source calls |"
    done
    nm --undefined-only --format=just-symbols "$build/librunnel.a" |
        grep -Ex '_?exit|abort|__assert_fail|stdout|stderr|puts|printf|signal|sigaction|setlocale' |
        sed 's|^|the library must not use |'
)
[ -z "$faults" ] || { echo "$faults" >&2 && exit 1; }
