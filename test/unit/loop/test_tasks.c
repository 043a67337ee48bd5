#include "unit.h"

#include <signal.h>

#include "keelson/loop/child.h"
#include "keelson/loop/http.h"
#include "keelson/loop/server.h"
#include "keelson/loop/task.h"

/* cmocka's assertions jump, which a task's stack does not allow; tasks leave their results here. */
typedef struct {
    int running;
    int most_running;
    int finished;
    Buffer text;
    Error err;
} Result;

static void result_clear(Result *result)
{
    buffer_clear(&result->text);
    error_clear(&result->err);
}
DEFINE_SCOPED(Result, result_clear)

static bool slow_step(size_t index, void *argument, Error *err)
{
    Result *result = argument;
    if (++result->running > result->most_running)
        result->most_running = result->running;
    task_sleep(1, NULL);
    result->running--;
    result->finished++;
    return index < 7 || error_set(err, "step %zu", index);
}

static void run_steps(void *argument)
{
    task_each(100, 3, slow_step, argument, &((Result *)argument)->err);
}

TEST(test_steps_keep_to_their_width_and_stop_at_the_first_failure)
{
    SCOPED(Result) result = {0};
    loop_run(run_steps, &result);
    assert_int_equal(result.most_running, 3);
    assert_in_range(result.finished, 8, 10);
    assert_string_equal(result.err.message, "step 7");
}

static void sleep_through_a_signal(void *argument)
{
    raise(SIGTERM);
    task_sleep(MINUTES(60), &((Result *)argument)->err);
}

TEST(test_sigterm_cancels_waits)
{
    SCOPED(Result) result = {0};
    loop_run(sleep_through_a_signal, &result);
    assert_int_equal(result.err.kind, ERROR_CANCELLED);
}

static void echo_then_hang(void *argument)
{
    static const char large[1 << 20];
    Result *result = argument;
    AUTO(Child) echo =
        child_start(&(ChildCommand){(char *[]){"cat", NULL}, .timeout = MINUTES(1)}, NULL);
    child_write(echo, large, sizeof large);
    child_read(echo, &result->text, sizeof large, NULL);
    AUTO(Child) silent = child_start(&(ChildCommand){(char *[]){"cat", NULL}, .timeout = 10}, NULL);
    child_read(silent, &result->text, 1, &result->err);
}

TEST(test_a_child_takes_more_than_a_pipe_holds_and_is_given_up_at_its_limit)
{
    SCOPED(Result) result = {0};
    loop_run(echo_then_hang, &result);
    assert_int_equal(result.text.length, 1 << 20);
    assert_int_equal(result.err.kind, ERROR_LIMIT);
}

static unsigned answer_lines(const char *path, Buffer *body, void *argument __attribute__((unused)))
{
    buffer_printf(body, "%s\nno newline", path);
    return 200;
}

static void fetch_from_own_server(void *argument)
{
    Result *result = argument;
    AUTO(Server) server = server_start("127.0.0.1:0", answer_lines, NULL, NULL);
    AUTO(char) url = text_format("http://127.0.0.1:%d/path", server_port(server));
    HttpRequest request = {"GET", url, .timeout = MINUTES(1), .limit = 100};
    AUTO(HttpTransfer) lines = http_start(&request, NULL);
    for (SCOPED(Buffer) line = {0}; http_read_line(lines, &line, NULL) && line.length;)
        buffer_printf(&result->text, "[%s]", line.data);
    request.limit = 5;
    AUTO(HttpTransfer) limited = http_start(&request, NULL);
    http_read_all(limited, &result->text, &result->err);
}

TEST(test_a_body_comes_line_by_line_and_within_its_limit)
{
    SCOPED(Result) result = {0};
    loop_run(fetch_from_own_server, &result);
    assert_string_equal(result.text.data, "[/path\n][no newline]");
    assert_int_equal(result.err.kind, ERROR_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_steps_keep_to_their_width_and_stop_at_the_first_failure),
        cmocka_unit_test(test_sigterm_cancels_waits),
        cmocka_unit_test(test_a_child_takes_more_than_a_pipe_holds_and_is_given_up_at_its_limit),
        cmocka_unit_test(test_a_body_comes_line_by_line_and_within_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
