#!/bin/sh
# Usage: catalogue.sh "NODE..." GRAPH...   Prints the C file that lists the shipped nodes and graphs.
set -eu
nodes=$1
shift
echo '#include "runtime/graph/catalogue.h"'
for node in $nodes; do echo "extern const rn_node_type rn_${node}_node;"; done
echo 'const rn_node_type *const rn_shipped_nodes[] = {'
for node in $nodes; do echo "    &rn_${node}_node,"; done
echo '    NULL};'
echo 'const rn_shipped_graph rn_shipped_graphs[] = {'
for graph in "$@"; do
    name=${graph#graphs/}
    echo "    {\"${name%.yaml}\", \"\""
    sed -f tools/make/quote.sed "$graph"
    echo '    },'
done
echo '    {NULL, NULL}};'
