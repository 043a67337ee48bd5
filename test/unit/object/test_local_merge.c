#include "keelson/object/field_managers.h"
#include "keelson/object/field_path.h"
#include "keelson/object/local_merge.h"
#include "unit.h"

/* As json_build() reads it, but ` stands for a quote inside a key of fieldsV1. */
static Json *parse(const char *literal)
{
    SCOPED(Buffer) text = {0};
    for (; *literal; literal++)
        if (*literal == '`')
            buffer_append_text(&text, "\\\"");
        else if (*literal == '\'')
            buffer_append_byte(&text, '"');
        else
            buffer_append_byte(&text, *literal);
    Json *json = json_parse_buffer(&text, NULL);
    assert_non_null(json);
    return json;
}

static void assert_json(const Json *actual, const char *literal)
{
    AUTO(Json) expected = parse(literal);
    AUTO(char) text = json_print(actual);
    if (!json_equal(actual, expected))
        fail_msg("%s is not %s", text, literal);
}

static LocalMerge merge_of(const char *body, const char *live, const char *ours, const char *theirs)
{
    AUTO(char) text = text_format("[{'manager': 'helm', 'fieldsV1': %s}, {'manager': 'user', "
                                  "'fieldsV1': %s}]",
                                  ours, theirs);
    AUTO(Json) entries = parse(text);
    AUTO(Json) wanted = parse(body);
    AUTO(Json) present = parse(live);
    return local_merge_make(wanted, present, entries);
}

static void assert_without_suspects(LocalMerge *merge, const char *path, const char *expected)
{
    local_merge_suspect(merge, path);
    VECTOR_EACH (part, &merge->carried)
        part->is_dropped = TAKE(part->is_suspect);
    AUTO(Json) result = local_merge_result(merge);
    assert_json(result, expected);
}

TEST(test_only_the_releases_own_fields_go)
{
    SCOPED(LocalMerge) merge = merge_of(
        "{'new': 1, 'nulled': null, 'theirs': null}",
        "{'old': 1, 'shared': 1, 'default': 1, 'nulled': 1, 'theirs': 1, 'map': {'a': 1, 'b': 1}}",
        "{'f:old': {}, 'f:shared': {}, 'f:nulled': {}, 'f:map': {'f:a': {}}}",
        "{'f:shared': {}, 'f:theirs': {}, 'f:map': {'f:b': {}}}");
    assert_json(
        merge.merged,
        "{'new': 1, 'nulled': null, 'theirs': 1, 'shared': 1, 'default': 1, 'map': {'b': 1}}");
}

TEST(test_what_is_owned_as_a_whole_is_replaced)
{
    SCOPED(LocalMerge) merge =
        merge_of("{'map': {'a': 1}, 'list': [1]}", "{'map': {'a': 1, 'b': 2}, 'list': [1, 2]}",
                 "{'f:map': {}}", "{'f:list': {}}");
    assert_json(merge.merged, "{'map': {'a': 1}, 'list': [1]}");
}

TEST(test_repeated_keys_stay_and_others_entries_keep_their_places)
{
    SCOPED(LocalMerge) merge = merge_of(
        "{'l': [{'name': 'a', 'v': 1}, {'name': 'a', 'v': 2}]}",
        "{'l': [{'name': 'x'}, {'name': 'a', 'v': 0, 'd': 1}, {'name': 'old'}, {'name': 'y'}]}",
        "{'f:l': {'k:{`name`:`a`}': {'.': {}, 'f:v': {}}, 'k:{`name`:`old`}': {'.': {}}}}",
        "{'f:l': {'k:{`name`:`\\\\u0078`}': {'.': {}}}}");
    assert_json(merge.merged, "{'l': [{'name': 'x'}, {'name': 'a', 'v': 1, 'd': 1}, {'name': 'y'}, "
                              "{'name': 'a', 'v': 2}]}");
}

TEST(test_a_port_without_a_protocol_is_the_tcp_one)
{
    SCOPED(LocalMerge) merge = merge_of(
        "{'l': [{'port': 53}]}",
        "{'l': [{'port': 53, 'protocol': 'UDP'}, {'port': 53, 'protocol': 'TCP', 'node': 1}]}",
        "{'f:l': {'k:{`port`:53,`protocol`:`UDP`}': {'.': {}},"
        " 'k:{`port`:53,`protocol`:`TCP`}': {'.': {}, 'f:port': {}}}}",
        "{}");
    assert_json(merge.merged, "{'l': [{'port': 53, 'protocol': 'TCP', 'node': 1}]}");
}

TEST(test_the_suspects_are_around_the_invalid_field)
{
    SCOPED(LocalMerge) merge =
        merge_of("{'s': {'a': 1}}", "{'s': {'b': {'c': 1}, 'd': 1}, 'far': 1}", "{}", "{}");
    assert_without_suspects(&merge, "s.b.c", "{'s': {'a': 1, 'd': 1}, 'far': 1}");
    assert_without_suspects(&merge, "s.a", "{'s': {'a': 1}, 'far': 1}");
    assert_without_suspects(&merge, "s.missing", "{'s': {'a': 1}, 'far': 1}");
}

TEST(test_a_schema_keeps_what_it_declares_or_preserves)
{
    AUTO(Json) schema = parse(
        "{'properties': {'metadata': {}, 'free': {'x-kubernetes-preserve-unknown-fields': true},"
        " 'map': {'additionalProperties': {'items': {'properties': {'a': {}}}}}}}");
    AUTO(Json) object = parse("{'metadata': {'x': 1}, 'free': {'x': 1}, 'other': 1,"
                              " 'map': {'k.e': [{'a': 1, 'b': 1}]}}");
    assert_true(schema_keeps(schema, object, "map.k.e[0].a"));
    assert_true(schema_keeps(schema, object, "map[k.e][0].a"));
    assert_true(schema_keeps(schema, object, "free.x"));
    assert_false(schema_keeps(schema, object, "map.k.e[0].b"));
    assert_false(schema_keeps(schema, object, "map.k.e[1].a"));
    assert_false(schema_keeps(schema, object, "metadata.x"));
    assert_false(schema_keeps(schema, object, "other"));
    assert_false(schema_keeps(NULL, object, "free.x"));
}

static Json *settled(const char *manager, bool is_custom)
{
    AUTO(char) text = text_format(
        "{'spec': {'same': 1, 'edited': 2, 'theirs': 1, 'default': 1}, 'metadata': "
        "{'managedFields':"
        " [{'manager': '%s', 'operation': 'Update', 'fieldsV1': {"
        "'f:metadata': {'f:annotations': {'f:meta.helm.sh/release-name': {}}},"
        " 'f:spec': {'f:same': {}, 'f:edited': {}, 'f:theirs': {}, 'f:default': {}}}}]}}",
        manager);
    AUTO(Json) live = parse(text);
    AUTO(Json) manifest = parse("{'spec': {'same': 1, 'edited': 1}}");
    AUTO(Json) schema =
        parse("{'properties': {'spec': {'properties': {'default': {'default': 1}}}}}");
    Legacy legacy = {
        .manifest = manifest, .schema = is_custom ? schema : NULL, .is_custom = is_custom};
    Json *entries = field_managers_settle(live, &legacy);
    assert_null(field_managers_settle(live, &(Legacy){0}));
    return entries;
}

static const Json *spec_of(const Json *entries, const char *manager)
{
    return json_at(json_find(entries, "manager", manager), "fieldsV1", "f:spec");
}

TEST(test_another_client_gives_up_only_what_its_manifest_had)
{
    AUTO(Json) built_in = settled("provider_v2", false);
    assert_json(spec_of(built_in, "helm"), "{'f:same': {}, 'f:edited': {}}");
    assert_json(spec_of(built_in, "provider_v2"), "{'f:theirs': {}, 'f:default': {}}");

    AUTO(Json) custom = settled("provider_v2", true);
    assert_json(spec_of(custom, "helm"), "{'f:same': {}, 'f:default': {}}");
    assert_json(spec_of(custom, "provider_v2"), "{'f:edited': {}, 'f:theirs': {}}");

    AUTO(Json) replaced = settled("kubectl-replace", false);
    assert_json(spec_of(replaced, "helm"), "{'f:same': {}}");
}

TEST(test_a_clients_name_may_have_a_version)
{
    assert_true(field_managers_are_one_program("provider_v2.9.0_x5", "provider_v2.17.0_x5"));
    assert_false(field_managers_are_one_program("provider_v2", "provider"));
    assert_false(field_managers_are_one_program("1password", "3scale"));
}

TEST(test_entries_that_differ_only_in_their_versions_become_one)
{
    AUTO(Json) entries = parse("[{'manager': 'a', 'apiVersion': 'v1', 'fieldsV1': {'f:x': {}}},"
                               " {'manager': 'a', 'apiVersion': 'v2', 'fieldsV1': {'f:y': {}}}]");
    field_managers_rename_versions(entries, "v3");
    assert_json(entries,
                "[{'manager': 'a', 'apiVersion': 'v3', 'fieldsV1': {'f:x': {}, 'f:y': {}}}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_the_releases_own_fields_go),
        cmocka_unit_test(test_what_is_owned_as_a_whole_is_replaced),
        cmocka_unit_test(test_repeated_keys_stay_and_others_entries_keep_their_places),
        cmocka_unit_test(test_a_port_without_a_protocol_is_the_tcp_one),
        cmocka_unit_test(test_the_suspects_are_around_the_invalid_field),
        cmocka_unit_test(test_a_schema_keeps_what_it_declares_or_preserves),
        cmocka_unit_test(test_another_client_gives_up_only_what_its_manifest_had),
        cmocka_unit_test(test_a_clients_name_may_have_a_version),
        cmocka_unit_test(test_entries_that_differ_only_in_their_versions_become_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
