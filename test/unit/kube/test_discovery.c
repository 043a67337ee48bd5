#include "unit.h"

#include "connection.h"

static Kube *unconnected(void)
{
    Kube *kube = NEW(Kube);
    *kube = (Kube){.connection = NEW(Connection), .owns_connection = true};
    return kube;
}

/* The answer lists `api`, which is also its etag; with NULL, it says that `sent` still holds. */
static bool answer_with(Kube *kube, uint64_t number, const char *sent, const char *api)
{
    AUTO(char) etag = text_copy(sent);
    DiscoveryAnswer answer = {.number = number, .sent_etags = {NULL, etag}};
    answer.roots[1].etag = text_copy(api);
    if (api)
        VECTOR_PUSH(&answer.roots[1].resources, (KubeResource){.api_version = text_copy(api)});
    bool is_done = discovery_accept(kube, &answer);
    discovery_root_clear(&answer.roots[1]);
    return is_done;
}

TEST(test_an_older_answer_does_not_replace_a_newer_one)
{
    AUTO(Kube) kube = unconnected();
    assert_true(answer_with(kube, 2, NULL, "new/v1"));
    assert_true(answer_with(kube, 1, NULL, "old/v1"));
    assert_true(discovery_has_api(kube, "new/v1"));
    assert_false(discovery_has_api(kube, "old/v1"));
}

TEST(test_an_unchanged_answer_outranks_an_older_one)
{
    AUTO(Kube) kube = unconnected();
    assert_true(answer_with(kube, 1, NULL, "a/v1"));
    assert_true(answer_with(kube, 3, "a/v1", NULL));
    assert_true(answer_with(kube, 2, "a/v1", "b/v1"));
    assert_true(discovery_has_api(kube, "a/v1"));
}

TEST(test_a_refresh_that_confirms_a_replaced_answer_is_repeated)
{
    AUTO(Kube) kube = unconnected();
    assert_true(answer_with(kube, 1, NULL, "a/v1"));
    assert_true(answer_with(kube, 2, "a/v1", "b/v1"));
    assert_false(answer_with(kube, 3, "a/v1", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_older_answer_does_not_replace_a_newer_one),
        cmocka_unit_test(test_an_unchanged_answer_outranks_an_older_one),
        cmocka_unit_test(test_a_refresh_that_confirms_a_replaced_answer_is_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
