/* Runs an engine on the host's own libuv loop, and feeds it from a timer there.
 *
 *     cc host_loop.c $(pkg-config --cflags --libs runnel libuv) -o host_loop
 */
#include <stdio.h>

#include <runnel.h>
#include <uv.h>

enum { GENES = 3, SAMPLES = 5 };

static const char graph[] = "nodes: {ledger: {}, scaling: {}}\n"
                            "edges: [input -> ledger -> scaling -> output]\n";

typedef struct host {
    rn_engine *engine;
    uv_timer_t timer;
    int pushed, exit_status;
} host;

static void on_tick(uv_timer_t *timer)
{
    host *self = timer->data;
    double n = self->pushed;
    rn_packer *sample = rn_pack_begin("sample");
    rn_pack_text(sample, "series", "growth");
    rn_pack_integer(sample, "id", self->pushed);
    rn_pack_number(sample, "time", n);
    rn_pack_texts(sample, "genes", (const char *[]){"CLN1", "CLN2", "SIC1"}, GENES);
    rn_pack_vector(sample, "values", (double[]){0.3 * n, 0.1 * n * n, -0.5 * n}, GENES);
    /* On the loop a push never waits. If the engine is full, the next tick tries again. */
    int status = rn_engine_push(self->engine, rn_pack_end(sample), NULL);
    if (status == RN_ERROR_FULL || (status == RN_OK && ++self->pushed < SAMPLES))
        return;
    uv_timer_stop(timer);
    (status == RN_OK ? rn_engine_finish : rn_engine_cancel)(self->engine);
}

static void on_frame(void *user, const rn_frame *frame)
{
    (void)user;
    if (rn_frame_is(frame, "series") && !rn_frame_flag(frame, "provisional"))
        printf("%s: %zu samples of %zu genes\n", rn_frame_text(frame, "key"),
               rn_value_count(rn_frame_get(frame, "ids")),
               rn_value_count(rn_frame_get(frame, "genes")));
}

static void on_done(void *user, const rn_error *error)
{
    host *self = user;
    if (error->code != RN_OK)
        fprintf(stderr, "%s\n", error->message);
    self->exit_status = error->code != RN_OK;
    uv_close((uv_handle_t *)&self->timer, NULL);
}

int main(void)
{
    uv_loop_t *loop = uv_default_loop();
    host self = {.timer.data = &self, .exit_status = 1};
    rn_config config = {
        .loop = loop, .live = true, .on_frame = on_frame, .on_done = on_done, .user = &self};
    rn_error error;
    if (rn_engine_create(&config, &self.engine, &error) ||
        rn_engine_load_text(self.engine, "example", graph, &error) ||
        rn_engine_start(self.engine, &error)) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        uv_timer_init(loop, &self.timer);
        uv_timer_start(&self.timer, on_tick, 0, 1);
        uv_run(loop, UV_RUN_DEFAULT);
    }
    rn_engine_free(self.engine);
    return uv_loop_close(loop) == 0 ? self.exit_status : 1;
}
