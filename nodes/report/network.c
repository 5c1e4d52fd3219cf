/* The section on the network, and whether its chains converged. */
#include "nodes/report/network.h"

#include "numerics/order.h"

#include <string.h>

enum { MOST_EDGES = 1000, MOST_DOTS = 1500 };

/* The weaker direction of an undecided edge has a tenth of the pair's probability at least. */
#define LEAST_OF_PROBABLE (RN_PROBABLE / 10)

static bool read_edge(rn_view rows, size_t row, rn_edge *edge)
{
    const char *direction = rn_report_text(rows, row, "direction");
    *edge =
        (rn_edge){rn_report_text(rows, row, "regulator"), rn_report_text(rows, row, "target"),
                  rn_report_number(rows, row, "probability"), rn_report_number(rows, row, "sign"),
                  direction && strcmp(direction, "undecided") == 0};
    return edge->regulator && edge->target && strcmp(edge->regulator, edge->target) != 0 &&
           edge->probability >= 0;
}

/* The same for an edge and its reverse if the direction is undecided. */
static size_t number_edge(rn_names *seen, rn_buffer *key, const rn_edge *edge)
{
    bool turned = edge->undecided && strcmp(edge->regulator, edge->target) > 0;
    key->size = 0;
    rn_buffer_format(key, "%d\t%s\t%s", edge->undecided, turned ? edge->target : edge->regulator,
                     turned ? edge->regulator : edge->target);
    return key->failed ? RN_NONE : rn_names_add(seen, key->bytes);
}

/* Most probable first. */
static const rn_edge *join_directions(rn_arena *arena, rn_view rows, size_t *count)
{
    rn_edge *edges = RN_NEW(arena, rn_edge, rows.count),
            *sorted = RN_NEW(arena, rn_edge, rows.count);
    double *probabilities = RN_NEW(arena, double, rows.count);
    size_t *order = RN_NEW(arena, size_t, rows.count);
    rn_names seen = {0};
    rn_buffer key = {0};
    for (size_t i = 0; i < rows.count && !arena->failed; i++) {
        rn_edge edge;
        if (!read_edge(rows, i, &edge))
            continue;
        size_t number = number_edge(&seen, &key, &edge);
        if (number == RN_NONE) {
            arena->failed = true;
            break;
        }
        if (!edges[number].regulator)
            edges[number] = edge;
        probabilities[number] = fmin(probabilities[number] + edge.probability, 1);
        edges[number].probability = probabilities[number];
    }
    *count = seen.count;
    rn_order_falling(probabilities, *count, order);
    for (size_t i = 0; i < *count; i++)
        sorted[i] = edges[order[i]];
    rn_names_free(&seen);
    rn_buffer_free(&key);
    return sorted;
}

static void say_edges(rn_report *report, const rn_edge *edges, size_t count, const char *among)
{
    size_t probable = 0, undecided = 0;
    for (; probable < count && edges[probable].probability >= RN_PROBABLE; probable++)
        undecided += edges[probable].undecided;
    rn_report_open_finding(report, "Network", false);
    if (probable == 0)
        rn_report_say(report, "No edge%s is more likely than not", among);
    else
        rn_report_say(report, "%zu edge%s%s %s more likely than not", probable,
                      rn_report_plural(probable), among, probable == 1 ? "is" : "are");
    if (undecided > 0)
        rn_report_say(report, ", %zu of them of undecided direction", undecided);
    if (probable > 0)
        rn_report_say(report, ". The most probable: <b>%s</b> %s <b>%s</b> (probability %s)",
                      rn_report_brief_name(report, edges->regulator),
                      edges->undecided ? "is linked with" : rn_report_verb(edges->sign),
                      rn_report_brief_name(report, edges->target),
                      rn_report_chance(report, edges->probability));
    rn_report_say(report, ".");
    rn_report_close_finding(report);
}

static void draw_agreement(rn_report *report, rn_view chains)
{
    rn_arena *arena = &report->arena;
    chains = rn_report_thin(arena, rn_report_sort(arena, chains, "first", RN_FALLING), MOST_DOTS);
    rn_range range = rn_report_pad(RN_UNIT_RANGE, 0.03);
    rn_plot plot = {&report->body, 56, 8, 260, 260, range, range};
    const double diagonal[] = {0, 1};
    rn_report_open_figure(report, "convergence", "Do the sampler's chains agree?", 330, 310);
    rn_report_axes(&plot, "edge probability, half of the chains",
                   "edge probability, the other half");
    rn_report_line(&plot, diagonal, diagonal, 2, (rn_pen){RN_FAINT, 1, true});
    rn_report_dots(&plot, rn_report_numbers(arena, chains, "first"),
                   rn_report_numbers(arena, chains, "second"), chains.count,
                   (rn_pen){RN_BLUE, 4, false});
    rn_report_close_figure(report, "Each dot is an edge. Chains that have converged put the dots "
                                   "on the diagonal. That makes the probabilities repeatable; it "
                                   "does not make the model right.");
}

void rn_report_network(rn_report *report)
{
    rn_view edges = rn_report_table(report, "edges");
    rn_view chains = rn_report_table(report, "chains");
    if (edges.count == 0)
        return;
    size_t likely =
        rn_report_between(&report->arena, edges, "probability", LEAST_OF_PROBABLE, 1).count;
    edges = rn_report_best(&report->arena, edges, "probability", rn_max(likely, MOST_EDGES));
    rn_view processes = rn_report_table(report, "processes");
    rn_report_find_prefix(report, processes);

    rn_report_open_section(report, "network", "Network");
    size_t count = 0;
    const rn_edge *joined = join_directions(&report->arena, edges, &count);
    say_edges(report, joined, count, processes.count > 0 ? " among the processes" : "");
    const rn_value *convergence = rn_report_fact(report, "convergence");
    const char *verdict = rn_value_text(rn_value_get(convergence, "verdict"));
    if (verdict && !rn_value_flag(rn_value_get(convergence, "converged"))) {
        rn_report_open_finding(report, "Convergence", true);
        /* The terminal has it from the sampler itself. */
        rn_report_put(&report->findings, "%s", verdict);
        rn_report_close_finding(report);
    }
    rn_report_draw_network(report, joined, count);
    const char *model = rn_value_text(rn_value_get(rn_report_fact(report, "network"), "model"));
    if (model && *model)
        rn_report_put(&report->body, "<p class=\"caption\">Model: %s.</p>\n", model);
    if (verdict)
        rn_report_put(&report->body, "<p class=\"caption\">%s</p>\n", verdict);
    rn_report_list(report, rn_report_head(edges, MOST_EDGES), "Edges, most probable first",
                   "regulator target probability sign direction");
    if (chains.count > 0)
        draw_agreement(report, chains);
    rn_report_close_section(report);
}
