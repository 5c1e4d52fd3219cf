/* The drawing of a network. */
#include "nodes/report/layout.h"
#include "nodes/report/network.h"

#include <string.h>

enum { FEWEST_DRAWN = 8 };

typedef struct drawing {
    rn_layout layout;
    const char *names[RN_LAYOUT_NODES + 2]; /* with room to try one more edge */
    bool mutual[RN_LAYOUT_LINKS];           /* the reverse is drawn too */
} drawing;

static size_t node_of(drawing *d, const char *name)
{
    for (size_t n = 0; n < d->layout.node_count; n++)
        if (strcmp(d->names[n], name) == 0)
            return n;
    d->names[d->layout.node_count] = name;
    return d->layout.node_count++;
}

/* The probable edges, as far as there is room; the next best too if those are very few. */
static void choose_links(drawing *d, const rn_edge *edges, size_t count)
{
    rn_layout *layout = &d->layout;
    for (size_t i = 0; i < rn_min(count, RN_LAYOUT_LINKS); i++) {
        double least = i < FEWEST_DRAWN ? 0.05 : RN_PROBABLE;
        size_t known = layout->node_count;
        if (edges[i].probability < least)
            break;
        rn_link link = {.from = node_of(d, edges[i].regulator)};
        link.to = node_of(d, edges[i].target);
        if (layout->node_count > RN_LAYOUT_NODES) {
            layout->node_count = known;
            break;
        }
        for (size_t j = 0; j < i; j++)
            if (layout->links[j].from == link.to && layout->links[j].to == link.from)
                d->mutual[i] = d->mutual[j] = true;
        layout->links[layout->link_count++] = link;
    }
}

/* A bar represses; any other head is an arrow. */
static void draw_edge(rn_buffer *svg, rn_point from, rn_point to, double sign, rn_pen pen,
                      bool head)
{
    double length = hypot(to.x - from.x, to.y - from.y);
    rn_report_put(svg, "<g fill=\"%s\" transform=\"translate(%f %f) rotate(%f)\">", pen.colour,
                  to.x, to.y, atan2(to.y - from.y, to.x - from.x) * 180 / M_PI);
    rn_report_stroke(svg, -length, 0, head && !(sign < 0) ? -8 : -1, 0, pen);
    if (head)
        rn_report_put(svg, "<path d=\"%s\"/>", sign < 0 ? "M0 -7h-3v14h3z" : "M0 0l-11 -5v10z");
    rn_report_put(svg, "</g>");
}

static const char *colour_of(double sign)
{
    return sign > 0 ? RN_RED : sign < 0 ? RN_BLUE : RN_GREY;
}

static void draw_link(rn_buffer *svg, const drawing *d, size_t link, const rn_edge *edge)
{
    const rn_layout *layout = &d->layout;
    rn_link ends = layout->links[link];
    rn_point a = layout->places[ends.from], b = layout->places[ends.to];
    double dx = b.x - a.x, dy = b.y - a.y;
    double inside = fmin((layout->box.x / 2 + 5) / fmax(fabs(dx), 1),
                         (layout->box.y / 2 + 7) / fmax(fabs(dy), 1));
    double aside = d->mutual[link] ? 6 / hypot(dx, dy) : 0;
    rn_point from = {a.x + inside * dx - aside * dy, a.y + inside * dy + aside * dx};
    rn_point to = {b.x - inside * dx - aside * dy, b.y - inside * dy + aside * dx};
    rn_pen pen = {colour_of(edge->sign), 0.8 + 1.8 * edge->probability,
                  edge->probability < RN_PROBABLE};
    rn_report_put(svg, "<g><title>%s %s %s: probability %.2f</title>", edge->regulator,
                  edge->undecided ? "–" : "→", edge->target, edge->probability);
    draw_edge(svg, from, to, edge->sign, pen, !edge->undecided);
    rn_report_put(svg, "</g>");
}

static bool is_drawn(const rn_edge *edge, const char *colour, bool head, bool dashed)
{
    if (dashed)
        return edge->probability < RN_PROBABLE;
    return head ? !edge->undecided && strcmp(colour_of(edge->sign), colour) == 0 : edge->undecided;
}

/* Only the marks that these edges use. */
static void draw_legend(rn_buffer *svg, const rn_edge *edges, size_t count)
{
    static const struct {
        const char *words;
        double sign;
        bool head, dashed;
    } entries[] = {{"activates", 1, true, false},
                   {"represses", -1, true, false},
                   {"no sign", 0, true, false},
                   {"direction undecided", 0, false, false},
                   {"less likely than not", 0, false, true}};
    double x = 10;
    for (size_t i = 0; i < RN_COUNT(entries); i++) {
        rn_pen pen = {colour_of(entries[i].sign), 2, entries[i].dashed};
        bool used = false;
        for (size_t e = 0; e < count; e++)
            used |= is_drawn(&edges[e], pen.colour, entries[i].head, pen.dashed);
        if (!used)
            continue;
        draw_edge(svg, (rn_point){x, 10}, (rn_point){x + 33, 10}, entries[i].sign, pen,
                  entries[i].head);
        rn_report_label(svg, x + 40, 14, entries[i].words, (rn_lettering){0});
        x += 64 + rn_report_text_width(entries[i].words, 12);
    }
}

void rn_report_draw_network(rn_report *report, const rn_edge *edges, size_t count)
{
    rn_buffer *svg = &report->body;
    drawing d = {0};
    rn_layout *layout = &d.layout;
    choose_links(&d, edges, count);
    if (layout->link_count == 0)
        return;
    double widest = 30;
    for (size_t n = 0; n < layout->node_count; n++)
        widest = fmax(widest, rn_report_text_width(rn_report_short_name(report, d.names[n]), 11));
    layout->box = widest > 110 ? (rn_point){140, 34} : (rn_point){widest + 16, 24};
    layout->step = (rn_point){fmax(layout->box.x + 44, 104), layout->box.y + 54};
    layout->columns = (size_t)((RN_FIGURE_WIDTH - layout->box.x - 4) / layout->step.x + 0.5);
    rn_report_lay_out(layout);

    double width = fmax(layout->extent.x + layout->box.x + 4, 700);
    rn_report_open_figure(report, "network",
                          rn_arena_format(&report->arena, "The %zu most probable edge%s",
                                          layout->link_count, rn_report_plural(layout->link_count)),
                          width, layout->extent.y + layout->box.y + 48);
    draw_legend(svg, edges, layout->link_count);
    rn_report_put(svg, "<g transform=\"translate(%f %f)\">", (width - layout->extent.x) / 2,
                  40 + layout->box.y / 2);
    for (size_t i = 0; i < layout->link_count; i++)
        draw_link(svg, &d, i, &edges[i]);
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
    rn_report_close_figure(
        report,
        "A thicker edge is more probable. An edge says that one helps to predict the other, "
        "which a shared cause can also bring about.");
}
