#include "keelson/changes/owner_graph.h"
#include "unit.h"

static Bystander objects[8];
static size_t count;

static int forget_objects(void **state __attribute__((unused)))
{
    while (count)
        bystander_clear(&objects[--count]);
    return 0;
}

/* Each letter of `owners` is a UID. */
static void add(OwnerGraph *graph, const char *uid, const char *owners)
{
    Bystander *object = &objects[count++];
    object->uid = text_copy(uid);
    for (; *owners; owners++)
        VECTOR_PUSH(&object->owners, (Owner){.uid = text_format("%c", *owners)});
    owner_graph_add(graph, object);
}

static void assert_collects(OwnerGraph *graph, const char *uid, const char *wanted)
{
    OwnerNodes nodes = {0};
    SCOPED(Buffer) found = {0};
    owner_graph_collect(graph, uid, &nodes);
    VECTOR_EACH (node, &nodes)
        buffer_append_text(&found, (*node)->uid);
    free(nodes.items);
    assert_string_equal(buffer_text(&found), wanted);
}

TEST(test_dependents_go_at_any_depth_in_whatever_order_they_were_listed)
{
    SCOPED(OwnerGraph) graph = {0};
    add(&graph, "d", "c");
    add(&graph, "c", "b");
    add(&graph, "b", "a");
    add(&graph, "y", "x");
    owner_graph_doom(&graph, "a");
    assert_collects(&graph, "a", "bcd");
    assert_collects(&graph, "x", "");
    assert_collects(&graph, "q", "");
}

TEST(test_a_dependent_stays_until_all_its_owners_go)
{
    SCOPED(OwnerGraph) graph = {0};
    add(&graph, "c", "ab");
    add(&graph, "c", "ab");
    owner_graph_doom(&graph, "a");
    owner_graph_doom(&graph, "a");
    assert_collects(&graph, "a", "");
    owner_graph_doom(&graph, "b");
    assert_collects(&graph, "a", "c");
    assert_collects(&graph, "b", "c");
}

TEST(test_a_doomed_object_counts_below_its_doomed_owner)
{
    SCOPED(OwnerGraph) graph = {0};
    add(&graph, "b", "a");
    add(&graph, "c", "b");
    owner_graph_doom(&graph, "b");
    owner_graph_doom(&graph, "a");
    assert_collects(&graph, "a", "bc");
}

TEST(test_a_cycle_of_owners_ends)
{
    SCOPED(OwnerGraph) graph = {0};
    add(&graph, "a", "b");
    add(&graph, "b", "a");
    owner_graph_doom(&graph, "a");
    assert_collects(&graph, "a", "b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(
            test_dependents_go_at_any_depth_in_whatever_order_they_were_listed, forget_objects),
        cmocka_unit_test_teardown(test_a_dependent_stays_until_all_its_owners_go, forget_objects),
        cmocka_unit_test_teardown(test_a_doomed_object_counts_below_its_doomed_owner,
                                  forget_objects),
        cmocka_unit_test_teardown(test_a_cycle_of_owners_ends, forget_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
