/* The section on the network: its drawing, and whether its chains converged. */
#include "nodes/report/layout.h"
#include "nodes/report/report.h"

#include <string.h>

enum { FEWEST_DRAWN = 8, MOST_EDGES = 1000, MOST_DOTS = 1500 };

typedef struct drawing {
    rn_layout layout;
    const char *names[RN_LAYOUT_NODES];
    size_t rows[RN_LAYOUT_LINKS]; /* each link's row of the edges */
    bool mutual[RN_LAYOUT_LINKS]; /* the reverse is drawn too */
} drawing;

static bool is_undecided(rn_view edges, size_t row)
{
    const char *direction = rn_report_text(edges, row, "direction");
    return direction && strcmp(direction, "undecided") == 0;
}

static size_t node_of(drawing *d, const char *name)
{
    for (size_t n = 0; n < d->layout.node_count; n++)
        if (strcmp(d->names[n], name) == 0)
            return n;
    d->names[d->layout.node_count] = name;
    return d->layout.node_count++;
}

/* The probable edges, as far as there is room; the next best too if those are very few. Static
 * data share an undecided edge's probability between its directions, so each needs only half. */
static void choose_links(drawing *d, rn_view edges)
{
    rn_layout *layout = &d->layout;
    for (size_t i = 0; i < edges.count; i++) {
        double probability = rn_report_number(edges, i, "probability");
        const char *regulator = rn_report_text(edges, i, "regulator");
        const char *target = rn_report_text(edges, i, "target");
        bool undecided = is_undecided(edges, i);
        double least = layout->link_count < FEWEST_DRAWN ? 0.05 : RN_PROBABLE / (undecided ? 2 : 1);
        if (layout->link_count == RN_LAYOUT_LINKS || layout->node_count + 2 > RN_LAYOUT_NODES)
            break;
        if (!(probability >= least) || !regulator || !target || strcmp(regulator, target) == 0)
            continue;
        rn_link link = {.from = node_of(d, regulator)};
        link.to = node_of(d, target);
        size_t reverse = 0;
        while (reverse < layout->link_count &&
               (layout->links[reverse].from != link.to || layout->links[reverse].to != link.from))
            reverse++;
        if (reverse < layout->link_count && undecided)
            continue;
        if (reverse < layout->link_count)
            d->mutual[reverse] = d->mutual[layout->link_count] = true;
        d->rows[layout->link_count] = i;
        layout->links[layout->link_count++] = link;
    }
}

/* An arrow activates, a bar represses, and a dot has no sign. */
static void draw_edge(rn_buffer *svg, rn_point from, rn_point to, double sign, rn_pen pen,
                      bool head)
{
    double length = hypot(to.x - from.x, to.y - from.y);
    rn_report_put(svg, "<g fill=\"%s\" transform=\"translate(%f %f) rotate(%f)\">", pen.colour,
                  to.x, to.y, atan2(to.y - from.y, to.x - from.x) * 180 / M_PI);
    rn_report_stroke(svg, -length, 0, head && sign > 0 ? -8 : -1, 0, pen);
    if (head)
        rn_buffer_text(svg, sign > 0   ? "<path d=\"M0 0l-11 -5v10z\"/>"
                            : sign < 0 ? "<path d=\"M0 -7h-3v14h3z\"/>"
                                       : "<circle cx=\"-4\" r=\"4\"/>");
    rn_report_put(svg, "</g>");
}

static const char *colour_of(double sign)
{
    return sign > 0 ? RN_RED : sign < 0 ? RN_BLUE : RN_GREY;
}

static void draw_link(rn_buffer *svg, const drawing *d, size_t link, rn_view edges)
{
    const rn_layout *layout = &d->layout;
    size_t row = d->rows[link];
    rn_link ends = layout->links[link];
    rn_point a = layout->places[ends.from], b = layout->places[ends.to];
    double dx = b.x - a.x, dy = b.y - a.y;
    double inside = fmin((layout->box.x / 2 + 4) / fmax(fabs(dx), 1),
                         (layout->box.y / 2 + 4) / fmax(fabs(dy), 1));
    double aside = d->mutual[link] ? 6 / hypot(dx, dy) : 0;
    rn_point from = {a.x + inside * dx - aside * dy, a.y + inside * dy + aside * dx};
    rn_point to = {b.x - inside * dx - aside * dy, b.y - inside * dy + aside * dx};
    double probability = rn_report_number(edges, row, "probability");
    double sign = rn_report_number(edges, row, "sign");
    bool undecided = is_undecided(edges, row);
    rn_pen pen = {colour_of(sign), 0.8 + 1.8 * probability,
                  probability < RN_PROBABLE / (undecided ? 2 : 1)};
    rn_report_put(svg, "<g><title>%s → %s: probability %.2f</title>", d->names[ends.from],
                  d->names[ends.to], probability);
    draw_edge(svg, from, to, sign, pen, !undecided);
    rn_report_put(svg, "</g>");
}

static void draw_legend(rn_buffer *svg)
{
    static const struct {
        const char *words;
        double sign;
        bool head, dashed;
    } entries[] = {{"activates", 1, true, false},
                   {"represses", -1, true, false},
                   {"direction undecided", 0, false, false},
                   {"less likely than not", 0, false, true}};
    double x = 10;
    for (size_t i = 0; i < RN_COUNT(entries); i++) {
        rn_pen pen = {colour_of(entries[i].sign), 2, entries[i].dashed};
        draw_edge(svg, (rn_point){x, 10}, (rn_point){x + 33, 10}, entries[i].sign, pen,
                  entries[i].head);
        rn_report_label(svg, x + 40, 14, entries[i].words, (rn_lettering){0});
        x += 64 + rn_report_text_width(entries[i].words, 12);
    }
}

static void draw_network(rn_report *report, rn_view edges)
{
    rn_buffer *svg = &report->body;
    drawing d = {0};
    rn_layout *layout = &d.layout;
    choose_links(&d, edges);
    if (layout->link_count == 0)
        return;
    double widest = 30;
    for (size_t n = 0; n < layout->node_count; n++)
        widest = fmax(widest, rn_report_text_width(rn_report_short_name(report, d.names[n]), 11));
    layout->box = widest > 110 ? (rn_point){140, 34} : (rn_point){widest + 16, 24};
    layout->step = (rn_point){fmax(layout->box.x + 44, 104), layout->box.y + 48};
    layout->columns = (size_t)((RN_FIGURE_WIDTH - layout->box.x - 4) / layout->step.x + 0.5);
    rn_report_lay_out(layout);

    double width = fmax(layout->extent.x + layout->box.x + 4, 620);
    rn_report_open_figure(report, "network", "The most probable edges", width,
                          layout->extent.y + layout->box.y + 48);
    draw_legend(svg);
    rn_report_put(svg, "<g transform=\"translate(%f %f)\">", (width - layout->extent.x) / 2,
                  40 + layout->box.y / 2);
    for (size_t i = 0; i < layout->link_count; i++)
        draw_link(svg, &d, i, edges);
    for (size_t n = 0; n < layout->node_count; n++) {
        rn_point at = layout->places[n], box = layout->box;
        rn_report_put(
            svg,
            "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\" rx=\"6\" fill=\"#f4f7fa\" "
            "stroke=\"" RN_FAINT "\"/>",
            at.x - box.x / 2, at.y - box.y / 2, box.x, box.y);
        rn_report_wrap(svg, at.x, at.y + 4, rn_report_short_name(report, d.names[n]),
                       (rn_lettering){.anchor = RN_MIDDLE, .size = 11, .room = box.x - 6});
    }
    rn_report_put(svg, "</g>");
    rn_report_close_figure(report, "As many of the best edges as fit; a thicker one is more "
                                   "probable. An edge says that one helps to predict the other, "
                                   "which a shared cause can also bring about.");
}

static void say_edges(rn_report *report, rn_view edges)
{
    size_t probable = rn_report_between(&report->arena, edges, "probability", RN_PROBABLE, 1).count;
    double sign = rn_report_number(edges, 0, "sign");
    const char *verb = is_undecided(edges, 0) ? "is linked with"
                       : sign > 0             ? "activates"
                       : sign < 0             ? "represses"
                                              : "acts on";
    rn_report_open_finding(report, "Network", false);
    rn_report_say(report,
                  "%zu edge%s more likely than not. The most probable: <b>%s</b> %s <b>%s</b> "
                  "(probability %.2f).",
                  probable, probable == 1 ? " is" : "s are",
                  rn_report_short_name(report, rn_report_text(edges, 0, "regulator")), verb,
                  rn_report_short_name(report, rn_report_text(edges, 0, "target")),
                  rn_report_number(edges, 0, "probability"));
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
    rn_view likely = rn_report_between(&report->arena, edges, "probability", 0.01, 1);
    edges =
        rn_report_sort(&report->arena, likely.count ? likely : edges, "probability", RN_FALLING);

    rn_report_open_section(report, "network", "Network");
    say_edges(report, edges);
    edges = rn_report_head(edges, MOST_EDGES);
    const rn_value *convergence = rn_report_fact(report, "convergence");
    const char *verdict = rn_value_text(rn_value_get(convergence, "verdict"));
    if (verdict) {
        bool converged = rn_value_flag(rn_value_get(convergence, "converged"));
        rn_report_open_finding(report, "Convergence", !converged);
        rn_report_say(report, "%s", verdict);
        rn_report_close_finding(report);
    }
    draw_network(report, edges);
    rn_report_list(report, edges, "Edges, most probable first",
                   "regulator target probability sign direction");
    if (chains.count > 0)
        draw_agreement(report, chains);
    rn_report_close_section(report);
}
