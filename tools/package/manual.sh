#!/bin/sh
# Usage: manual.sh PROGRAM   Prints the man page, whose commands are the program's own help.
set -eu
cat <<HEAD
.TH RUNNEL 1 "" "$("$1" --version)" "User Commands"
.SH NAME
runnel \- process activity, lagged regulation and networks from gene-expression time courses
.SH SYNOPSIS
.B runnel
.I command
.RI [ options ]
.SH DESCRIPTION
runnel reads expression tables, or samples as they arrive, and writes tables and a report.
Start with
.BR "runnel demo" .
Results go to files or standard output; notes and progress go to standard error.
.SH COMMANDS
HEAD
for command in $("$1" --help | sed -n 's/^  \([a-z]\{1,\}\)  .*/\1/p'); do
    echo ".SS $command"
    # Prose is filled anew, and each option becomes a tagged paragraph.
    "$1" "$command" --help | sed -E '
        s/\\/\\e/g; s/-/\\-/g; t escaped
        :escaped
        /^Example:/,/^$/ { s/^Example:/.PP\nExample:\n.RS\n.nf/; s/^$/.fi\n.RE/; s/^  //; b }
        /^Options:/ d
        s/^$/.PP/; t
        s/^ {3,}/\\\&/; t
        s/^  (([^ ]+ )*[^ ]+)  +/.TP\n.B \1\n\\\&/; t
        s/^  /.TP\n.B /'
    printf '.fi\n.RE 1\n'
done
cat <<TAIL
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
0 done, 1 failed, 2 wrong usage.
.SH SEE ALSO
The manual, in share/doc/runnel under the prefix of this installation.
TAIL
