#include "nodes/export/formats.h"

#include <math.h>
#include <string.h>

#include "base/cells.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"

#define THINNEST_LINE 0.5

static const char *relation(const rn_export_edge *edge)
{
    return edge->sign > 0 ? "activates" : edge->sign < 0 ? "represses" : "regulates";
}

/* SIF has no quoting, so a tab or line end in a name becomes a space. */
static void add_sif_name(rn_buffer *text, const char *name)
{
    size_t start = text->size;
    rn_buffer_text(text, name);
    for (char *odd = text->failed ? NULL : text->bytes + start;
         odd && (odd = strpbrk(odd, "\t\r\n"));)
        *odd = ' ';
}

void rn_export_sif(const rn_export_network *network, rn_buffer *text)
{
    for (size_t i = 0; i < network->likely_count; i++) {
        add_sif_name(text, network->edges[i].regulator);
        rn_buffer_text(text, "\t");
        rn_buffer_text(text, relation(&network->edges[i]));
        rn_buffer_text(text, "\t");
        add_sif_name(text, network->edges[i].target);
        rn_buffer_text(text, "\n");
    }
}

/* The names in the likely edges. */
static rn_names list_nodes(const rn_export_network *network, rn_buffer *text)
{
    rn_names nodes = {0};
    for (size_t i = 0; i < network->likely_count && !text->failed; i++)
        text->failed = rn_names_add(&nodes, network->edges[i].regulator) == RN_NONE ||
                       rn_names_add(&nodes, network->edges[i].target) == RN_NONE;
    return nodes;
}

static void add_graphml_edge(rn_buffer *text, const rn_export_edge *edge)
{
    rn_buffer_text(text, "    <edge source=\"");
    rn_buffer_markup(text, edge->regulator);
    rn_buffer_text(text, "\" target=\"");
    rn_buffer_markup(text, edge->target);
    rn_buffer_text(text, "\"><data key=\"probability\">");
    rn_cell_number(text, edge->probability);
    rn_buffer_text(text, "</data><data key=\"sign\">");
    rn_cell_number(text, edge->sign);
    rn_buffer_text(text, "</data><data key=\"interaction\">");
    rn_buffer_text(text, relation(edge));
    rn_buffer_text(text, "</data><data key=\"decided\">");
    rn_buffer_text(text, edge->undecided ? "false" : "true");
    rn_buffer_text(text, "</data></edge>\n");
}

void rn_export_graphml(const rn_export_network *network, rn_buffer *text)
{
    static const char *const attributes[][3] = {
        {"name", "node", "string"},     {"probability", "edge", "double"},
        {"sign", "edge", "int"},        {"interaction", "edge", "string"},
        {"decided", "edge", "boolean"},
    };
    rn_buffer_text(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                         "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    for (size_t i = 0; i < RN_COUNT(attributes); i++)
        rn_buffer_format(text, "  <key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n",
                         attributes[i][0], attributes[i][1], attributes[i][0], attributes[i][2]);
    rn_buffer_text(text, "  <graph id=\"runnel\" edgedefault=\"directed\">\n");
    rn_names nodes = list_nodes(network, text);
    for (size_t i = 0; i < nodes.count; i++) {
        rn_buffer_text(text, "    <node id=\"");
        rn_buffer_markup(text, nodes.items[i]);
        rn_buffer_text(text, "\"><data key=\"name\">");
        rn_buffer_markup(text, nodes.items[i]);
        rn_buffer_text(text, "</data></node>\n");
    }
    rn_names_free(&nodes);
    for (size_t i = 0; i < network->likely_count; i++)
        add_graphml_edge(text, &network->edges[i]);
    rn_buffer_text(text, "  </graph>\n</graphml>\n");
}

/* In a label Graphviz reads backslash escapes, and entities too. */
static void add_dot_name(rn_buffer *text, const char *name)
{
    rn_buffer valid = {0};
    rn_buffer_utf8(&valid, name);
    text->failed |= valid.failed;
    rn_buffer_text(text, "\"");
    for (size_t i = 0; i < valid.size; i++) {
        char character = valid.bytes[i];
        if (character == '"' || character == '\\')
            rn_buffer_text(text, "\\");
        rn_buffer_add(text, (unsigned char)character < ' ' ? " " : &character, 1);
        if (character == '&')
            rn_buffer_text(text, "amp;");
    }
    rn_buffer_text(text, "\"");
    rn_buffer_free(&valid);
}

void rn_export_dot(const rn_export_network *network, rn_buffer *text)
{
    rn_buffer_text(text, "digraph runnel {\n  node [shape=box, style=rounded];\n");
    for (size_t i = 0; i < network->likely_count; i++) {
        const rn_export_edge *edge = &network->edges[i];
        rn_buffer_text(text, "  ");
        add_dot_name(text, edge->regulator);
        rn_buffer_text(text, " -> ");
        add_dot_name(text, edge->target);
        double rounded = round(100 * edge->probability) / 100;
        rn_buffer_text(text, " [label=\"");
        rn_cell_number(text, rounded);
        rn_buffer_text(text, "\", penwidth=");
        rn_cell_number(text, THINNEST_LINE + 2 * rounded);
        rn_buffer_text(text, edge->sign < 0 ? ", arrowhead=tee" : "");
        rn_buffer_text(text, edge->undecided ? ", style=dashed];\n" : "];\n");
    }
    rn_buffer_text(text, "}\n");
}

void rn_export_beeline(const rn_export_network *network, rn_buffer *text)
{
    rn_buffer_text(text, "Gene1\tGene2\tEdgeWeight\n");
    for (size_t i = 0; i < network->count; i++) {
        rn_cell_text(text, network->edges[i].regulator);
        rn_buffer_text(text, "\t");
        rn_cell_text(text, network->edges[i].target);
        rn_buffer_text(text, "\t");
        rn_cell_number(text, network->edges[i].probability);
        rn_buffer_text(text, "\n");
    }
}
