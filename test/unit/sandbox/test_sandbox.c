#include "keelson/sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"

static void note(Buffer *out, const char *attempt, long result)
{
    buffer_printf(out, "%s %s\n", attempt, result < 0 && errno == EPERM ? "denied" : "ALLOWED");
}

static bool try_the_outside(void *context, Buffer *out, Error *err __attribute__((unused)))
{
    struct stat status;
    char byte = 0;
    note(out, "open", open("/dev/null", O_RDONLY));
    note(out, "stat", stat("/", &status));
    note(out, "inherited", read(*(int *)context, &byte, 1));
    note(out, "socket", socket(AF_INET, SOCK_STREAM, 0));
    note(out, "unix", socket(AF_UNIX, SOCK_STREAM, 0));
    note(out, "fork", fork());
    note(out, "exec", execl("/bin/true", "true", NULL));
    note(out, "signal", kill(getpid(), 0));
    return true;
}

TEST(test_confined_work_reaches_no_file_socket_or_process)
{
    SCOPED(Buffer) out = {0};
    int descriptor = open("/dev/zero", O_RDONLY);
    assert_true(sandbox_call(try_the_outside, &descriptor, &out, NULL));
    assert_string_equal(buffer_text(&out),
                        "open denied\nstat denied\ninherited denied\nsocket denied\nunix denied\n"
                        "fork denied\nexec denied\nsignal denied\n");
    close(descriptor);
}

static bool fail_halfway(void *context __attribute__((unused)), Buffer *out, Error *err)
{
    buffer_append_text(out, "half");
    return error_set_kind(err, ERROR_INVALID, "no good");
}

TEST(test_an_error_comes_back_without_the_partial_result)
{
    SCOPED(Buffer) out = {0};
    SCOPED(Error) err = {0};
    assert_false(sandbox_call(fail_halfway, NULL, &out, &err));
    assert_int_equal(err.kind, ERROR_INVALID);
    assert_string_equal(err.message, "no good");
    assert_int_equal(out.length, 0);
}

static bool ask_for_too_much(void *context __attribute__((unused)), Buffer *out,
                             Error *err __attribute__((unused)))
{
    return buffer_reserve(out, SANDBOX_MEMORY_LIMIT + (64 << 20));
}

TEST(test_memory_past_the_limit_is_an_error)
{
    SCOPED(Buffer) out = {0};
    SCOPED(Error) err = {0};
    assert_false(sandbox_call(ask_for_too_much, NULL, &out, &err));
    assert_int_equal(err.kind, ERROR_LIMIT);
    assert_contains(err.message, "memory limit of 1024 MiB");
}

static bool crash(void *context __attribute__((unused)), Buffer *out __attribute__((unused)),
                  Error *err __attribute__((unused)))
{
    __builtin_trap();
}

TEST(test_a_crash_is_an_error)
{
    SCOPED(Buffer) out = {0};
    SCOPED(Error) err = {0};
    signal(SIGILL, SIG_DFL); /* cmocka would catch it in the copy too */
    assert_false(sandbox_call(crash, NULL, &out, &err));
    assert_contains(err.message, "the renderer crashed");
}

static bool enter_again(void *context __attribute__((unused)), Buffer *out __attribute__((unused)),
                        Error *err)
{
    return sandbox_enter(SANDBOX_MEMORY_LIMIT, err);
}

TEST(test_confinement_that_cannot_be_set_up_is_an_error)
{
    SCOPED(Buffer) out = {0};
    SCOPED(Error) err = {0};
    assert_false(sandbox_call(enter_again, NULL, &out, &err));
    assert_contains(err.message, "cannot limit the renderer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_confined_work_reaches_no_file_socket_or_process),
        cmocka_unit_test(test_an_error_comes_back_without_the_partial_result),
        cmocka_unit_test(test_memory_past_the_limit_is_an_error),
        cmocka_unit_test(test_a_crash_is_an_error),
        cmocka_unit_test(test_confinement_that_cannot_be_set_up_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
