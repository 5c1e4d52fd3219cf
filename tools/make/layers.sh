#!/bin/sh
# Usage: layers.sh BUILD OBJECT...   Fails if a layer uses what it must not (see CONTRIBUTING.md).
set -eu
build=$1
shift
{
    grep -rHE '^\s*#\s*include' --include='*.[ch]' \
        include base numerics study formats runtime nodes tools |
        sed -E 's/^([^:]*):[^"<]*["<]([^">]*).*/\1 include \2/'
    nm --print-file-name --extern-only --portability "$@" | sed -E "s|^$build/||; s/\.o: (\S+) (\S).*/.c \2 \1/"
} | awk -f "$(dirname "$0")/layers.awk" >&2
