#include "keelson/changes/finalizers.h"
#include "unit.h"

static bool tidies(const char *group, const char *kind)
{
    return finalizer_only_tidies(&(ObjectRef){.group = (char *)group, .kind = (char *)kind});
}

TEST(test_a_finalizer_that_removes_only_what_the_object_made_tidies)
{
    assert_true(tidies("keda.sh", "ScaledObject"));
    assert_true(tidies("keda.sh", "ClusterTriggerAuthentication"));
    assert_true(tidies("gateway.networking.k8s.io", "HTTPRoute"));
    assert_true(tidies("external-secrets.io", "ExternalSecret"));
    assert_true(tidies("grafana.integreatly.org", "GrafanaDashboard"));
    assert_true(tidies("operator.victoriametrics.com", "VMRule"));
    assert_true(tidies("elbv2.k8s.aws", "TargetGroupBinding"));
    assert_true(tidies("source.toolkit.fluxcd.io", "Bucket"));
    assert_true(tidies("opentelemetry.io", "OpenTelemetryCollector"));
    assert_true(tidies("constraints.gatekeeper.sh", "K8sRequiredLabels"));
}

TEST(test_a_finalizer_that_destroys_does_not)
{
    assert_false(tidies("external-secrets.io", "PushSecret"));
    assert_false(tidies("grafana.integreatly.org", "GrafanaFolder"));
    assert_false(tidies("operator.victoriametrics.com", "VMSingle"));
    assert_false(tidies("kustomize.toolkit.fluxcd.io", "Kustomization"));
    assert_false(tidies("helm.toolkit.fluxcd.io", "HelmRelease"));
    assert_false(tidies("argoproj.io", "Application"));
}

TEST(test_a_kind_counts_only_in_its_own_group)
{
    assert_false(tidies("s3.services.k8s.aws", "Bucket"));
    assert_false(tidies("helm.cattle.io", "HelmChart"));
    assert_false(tidies("", "ScaledObject"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_finalizer_that_removes_only_what_the_object_made_tidies),
        cmocka_unit_test(test_a_finalizer_that_destroys_does_not),
        cmocka_unit_test(test_a_kind_counts_only_in_its_own_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
