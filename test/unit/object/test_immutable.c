#include "unit.h"

#include "keelson/object/immutable.h"

TEST(test_a_change_counts_unless_the_server_would_see_none)
{
    const char *cases[][5] = {
        {"apps/v1", "Deployment", "{'selector': {'a': 1}}", "{'selector': {'a': 2}}",
         "spec.selector"},
        {"example.com/v1", "Deployment", "{'selector': {'a': 1}}", "{'selector': {'a': 2}}", ""},
        {"apps/v1", "StatefulSet", "{}", "{'podManagementPolicy': 'OrderedReady'}", ""},
        {"apps/v1", "StatefulSet", "{}", "{'podManagementPolicy': 'Parallel'}",
         "spec.podManagementPolicy"},
        {"apps/v1", "StatefulSet", "{'volumeClaimTemplates': [{'spec': {}}]}",
         "{'volumeClaimTemplates': [{'apiVersion': 'v1', 'spec': {'volumeMode': 'Filesystem'}}]}",
         ""},
        {"v1", "PersistentVolumeClaim", "{}", "{'storageClassName': 'a'}", ""},
        {"v1", "PersistentVolumeClaim", "{'storageClassName': 'b'}", "{'storageClassName': 'a'}",
         "spec.storageClassName"},
        {"v1", "Service", "{}", "{'clusterIP': 'None'}", "spec.clusterIP"},
        {"v1", "Service", "{'type': 'ExternalName'}", "{'clusterIP': 'None'}", ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(char) old = text_format("{'apiVersion': %%s, 'kind': %%s, 'spec': %s}", cases[i][2]);
        AUTO(char) new = text_format("{'apiVersion': %%s, 'kind': %%s, 'spec': %s}", cases[i][3]);
        AUTO(Json) before = json_build(old, cases[i][0], cases[i][1]);
        AUTO(Json) after = json_build(new, cases[i][0], cases[i][1]);
        AUTO(char) changed = immutable_list_changed(before, after);
        assert_string_equal(changed, cases[i][4]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_change_counts_unless_the_server_would_see_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
