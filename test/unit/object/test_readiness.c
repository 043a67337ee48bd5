#include "keelson/object/readiness_rules.h"
#include "unit.h"

TEST(test_the_readiness_of_each_kind)
{
    static const struct {
        const char *api_version, *kind, *spec, *status;
        Readiness readiness;
        const char *cause;
    } cases[] = {
        {"apps/v1", "Deployment", "{'replicas': 0}", "{}", READINESS_READY, ""},
        {"apps/v1", "Deployment", "{}", "{'updatedReplicas': 1, 'replicas': 2}",
         READINESS_PROGRESSING, "old replicas"},
        {"apps/v1", "Deployment", "{'replicas': 0}", "{'observedGeneration': 1}",
         READINESS_PROGRESSING, "latest change"},
        {"apps/v1", "Deployment", "{}",
         "{'conditions': [{'type': 'Progressing', 'status': 'False', 'reason': "
         "'ProgressDeadlineExceeded'}]}",
         READINESS_FAILED, "Deadline"},
        {"apps/v1", "StatefulSet", "{'replicas': 2}", "{'readyReplicas': 2, 'updatedReplicas': 1}",
         READINESS_PROGRESSING, "1 of 2 replicas are updated"},
        {"apps/v1", "StatefulSet",
         "{'replicas': 2, 'updateStrategy': {'rollingUpdate': {'partition': 1}}}",
         "{'readyReplicas': 2, 'updatedReplicas': 1}", READINESS_READY, ""},
        {"example.test/v1", "Widget", "{}",
         "{'conditions': [{'type': 'Ready', 'status': 'True', 'observedGeneration': 1}]}",
         READINESS_PROGRESSING, "latest change"},
        {"example.test/v1", "Widget", "{}",
         "{'conditions': [{'type': 'Stalled', 'status': 'True', 'observedGeneration': 1}]}",
         READINESS_PROGRESSING, "Stalled"},
        {"example.test/v1", "Widget", "{}",
         "{'conditions': [{'type': 'Ready', 'status': 'True', 'observedGeneration': 2}]}",
         READINESS_READY, ""},
        {"apps/v1", "DaemonSet", "{}", "{}", READINESS_PROGRESSING, "not seen"},
        {"apps/v1", "DaemonSet", "{}",
         "{'observedGeneration': 2, 'desiredNumberScheduled': 3, 'numberReady': 2}",
         READINESS_PROGRESSING, "2 of 3 pods"},
        {"batch/v1", "Job", "{}", "{'conditions': [{'type': 'Complete', 'status': 'True'}]}",
         READINESS_READY, ""},
        {"batch/v1", "Job", "{}",
         "{'conditions': [{'type': 'Failed', 'status': 'True', 'message': 'backoff'}]}",
         READINESS_FAILED, "backoff"},
        {"apps/v1", "StatefulSet", "{'updateStrategy': {'type': 'OnDelete'}}", "{}",
         READINESS_PROGRESSING, "0 of 1 replicas are ready"},
        {"apps/v1", "StatefulSet", "{'updateStrategy': {'type': 'OnDelete'}}",
         "{'readyReplicas': 1}", READINESS_READY, ""},
        {"apps/v1", "StatefulSet", "{'minReadySeconds': 5}",
         "{'readyReplicas': 1, 'updatedReplicas': 1}", READINESS_PROGRESSING, "available"},
        {"apps/v1", "Deployment", "{'paused': true}", "{'replicas': 1}", READINESS_PROGRESSING,
         "0 of 1 replicas are ready"},
        {"apps/v1", "Deployment", "{'paused': true}", "{}", READINESS_READY, ""},
        {"v1", "Pod", "{}", "{'phase': 'Pending'}", READINESS_PROGRESSING, "Pending"},
        {"v1", "PersistentVolumeClaim", "{}", "{'phase': 'Pending'}", READINESS_PROGRESSING,
         "not bound"},
        {"v1", "Service", "{'type': 'LoadBalancer'}", "{}", READINESS_PROGRESSING, "cluster IP"},
        {"v1", "Service", "{'type': 'LoadBalancer', 'clusterIP': 'x'}", "{}", READINESS_READY, ""},
        {"other.test/v1", "Deployment", "{}", "{}", READINESS_READY, ""},
        {"other.test/v1", "Thing", "{}", "{'conditions': [{'type': 'Stalled', 'status': 'True'}]}",
         READINESS_FAILED, "Stalled"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(Json) object =
            json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'generation': 2}}",
                       cases[i].api_version, cases[i].kind);
        json_set(object, "spec", json_build(cases[i].spec));
        json_set(object, "status", json_build(cases[i].status));
        SCOPED(Buffer) cause = {0};
        if (readiness_of(object, &cause) != cases[i].readiness)
            fail_msg("case %zu: %s", i, buffer_text(&cause));
        assert_contains(buffer_text(&cause), cases[i].cause);
    }
}

TEST(test_a_hook_pod_is_done_only_when_it_has_ended)
{
    AUTO(Json) pod = json_build("{'apiVersion': 'v1', 'kind': 'Pod', 'status': {'phase': "
                                "'Running', 'conditions': [{'type': 'Ready', 'status': 'True'}]}}");
    SCOPED(Buffer) cause = {0};
    assert_int_equal(readiness_of(pod, &cause), READINESS_READY);
    assert_int_equal(readiness_of_hook(pod, &cause), READINESS_PROGRESSING);
}

TEST(test_a_job_that_is_being_deleted_keeps_its_result)
{
    static const char *const types[] = {[READINESS_READY] = "Complete",
                                        [READINESS_PROGRESSING] = "",
                                        [READINESS_FAILED] = "Failed"};
    for (size_t readiness = 0; readiness < LENGTH(types); readiness++) {
        AUTO(Json) job =
            json_build("{'apiVersion': 'batch/v1', 'kind': 'Job', 'metadata': {'deletionTimestamp':"
                       " 't'}, 'status': {'conditions': [{'type': %s, 'status': 'True'}]}}",
                       types[readiness]);
        SCOPED(Buffer) cause = {0};
        assert_int_equal(readiness_of(job, &cause), readiness);
    }
}

#define CONTAINER(fields) "{'containerStatuses': [{'name': 'a', 'image': 'i:1', " fields "}]}"

TEST(test_the_cause_that_a_pod_gives)
{
    static const char *const cases[][2] = {
        {CONTAINER("'state': {'waiting': {'reason': 'ErrImagePull', 'message': 'not found'}}"),
         "container a cannot get the image i:1: ErrImagePull: not found"},
        {CONTAINER("'state': {'waiting': {'reason': 'CrashLoopBackOff'}}, 'lastState': "
                   "{'terminated': {'exitCode': 137, 'reason': 'OOMKilled'}}"),
         "container a ended with exit code 137 (OOMKilled), and is in CrashLoopBackOff"},
        {CONTAINER("'state': {'terminated': {'exitCode': 3, 'message': 'password=x'}}"),
         "container a ended with exit code 3"},
        {CONTAINER("'state': {'running': {}}, 'lastState': {'terminated': {'exitCode': 1}}"),
         "container a ended with exit code 1"},
        {CONTAINER(
             "'state': {'waiting': {'reason': 'CreateContainerConfigError', 'message': 'm'}}"),
         "container a cannot start: CreateContainerConfigError: m"},
        {"{'initContainerStatuses': [{'name': 'done', 'state': {'terminated': {'exitCode': 0}}},"
         " {'name': 'b', 'state': {'terminated': {'exitCode': 2}}}]}",
         "container b ended with exit code 2"},
        {"{'conditions': [{'type': 'PodScheduled', 'status': 'False', 'reason': 'Unschedulable',"
         " 'message': 'no nodes'}]}",
         "Unschedulable: no nodes"},
        {"{'reason': 'Evicted', 'message': 'low on memory'}", "Evicted: low on memory"},
        {CONTAINER("'state': {'waiting': {'reason': 'ContainerCreating'}}"), ""},
        {CONTAINER("'ready': true, 'lastState': {'terminated': {'exitCode': 1}}"), ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(Json) pod = json_object();
        json_set(pod, "status", json_build(cases[i][0]));
        AUTO(char) cause = pod_cause(pod);
        assert_string_equal(text_or_empty(cause), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_readiness_of_each_kind),
        cmocka_unit_test(test_a_hook_pod_is_done_only_when_it_has_ended),
        cmocka_unit_test(test_a_job_that_is_being_deleted_keeps_its_result),
        cmocka_unit_test(test_the_cause_that_a_pod_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
