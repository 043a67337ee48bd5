#include "keelson/object/first_status.h"
#include "unit.h"

TEST(test_only_a_ready_column_from_the_status_promises_one)
{
    static const struct {
        const char *name, *path;
        bool promises;
    } cases[] = {
        {"Ready", ".status.conditions[0].status", true},
        {"READY", ".status.ready", true},
        {"Ready", ".spec.ready", false},
        {"Phase", ".status.phase", false},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(Json) version =
            json_build("{'additionalPrinterColumns': [{'name': %s, 'jsonPath': %s}]}",
                       cases[i].name, cases[i].path);
        AUTO(Json) schema = first_status_expected(version);
        assert_int_equal(schema != NULL, cases[i].promises);
    }
}

TEST(test_a_default_is_no_first_status)
{
    static const struct {
        const char *object;
        bool is_written;
    } cases[] = {
        {"{}", false},
        {"{'status': {}}", false},
        {"{'status': {'phase': 'New', 'count': 0}}", false},
        {"{'status': {'phase': 'Up', 'count': 0}}", true},
        {"{'status': {'observedGeneration': 1}}", true},
    };
    AUTO(Json) schema =
        json_build("{'default': {'phase': 'New'}, 'properties': {'count': {'default': 0}}}");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(Json) object = json_build(cases[i].object);
        assert_int_equal(first_status_is_written(object, schema), cases[i].is_written);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_a_ready_column_from_the_status_promises_one),
        cmocka_unit_test(test_a_default_is_no_first_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
