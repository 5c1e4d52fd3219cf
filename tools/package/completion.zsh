#compdef runnel
# Completes runnel's commands and options from its help; anything else is a file name.
if (( CURRENT == 2 )); then
    compadd -- $($words[1] --help | sed -n 's/^  \([a-z]\{1,\}\)  .*/\1/p')
elif [[ $PREFIX == -* ]]; then
    compadd -- --help $($words[1] $words[2] --help 2>/dev/null |
        sed -n 's/^  --\(\[no-\]\)\{0,1\}\([a-z0-9-]*\).*/--\2/p')
else
    _files
fi
