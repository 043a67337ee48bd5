#include <signal.h>
#include <uv.h>

#include "http_sockets.h"
#include "keelson/loop/task.h"
#include "scheduler.h"

static void on_signal(uv_signal_t *handle, int number)
{
    (void)handle;
    (void)number;
    loop_stop();
}

void loop_run(TaskFunction *function, void *argument)
{
    static const int numbers[] = {SIGTERM, SIGINT};
    uv_signal_t handles[LENGTH(numbers)];
    uv_loop_t *loop = uv_default_loop();

    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        uv_signal_init(loop, &handles[i]);
        uv_signal_start(&handles[i], on_signal, numbers[i]);
    }
    http_sockets_open();
    scheduler_run(function, argument);
    http_sockets_close();
    for (size_t i = 0; i < LENGTH(numbers); i++)
        uv_close((uv_handle_t *)&handles[i], NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}
