#include "unit.h"

#include "address.h"

TEST(test_secrets_are_known_by_group_and_resource)
{
    static const struct {
        const char *url;
        bool is_of_secrets;
    } cases[] = {
        {"/api/v1/namespaces/n/secrets?dryRun=All", true},
        {"/api/v1/namespaces/n/secrets/a", true},
        {"/api/v1/namespaces/secrets", false},
        {"/api/v1/namespaces/secrets/configmaps/secrets", false},
        {"/apis/example.com/v1/namespaces/n/secretstores/a", false},
        {"/apis/example.com/v1/namespaces/n/secrets/a", false},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        SCOPED(KubeAddress) address = kube_address_read(cases[i].url);
        assert_int_equal(kube_address_is_of_secrets(&address), cases[i].is_of_secrets);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_secrets_are_known_by_group_and_resource),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
