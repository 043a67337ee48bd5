/* A HelmRelease's install, upgrade, rollback, test and uninstall. Flux has settings for each, and
 * Keelson one for all. So a setting that is made for one action goes to all, and is left behind for
 * a note only if another action's contradicts it. */
#include "converters.h"

static const char *const actions[] = {"upgrade", "install", "rollback", "test", "uninstall"};

/* Switches that are off unless they are set. */
static const char *const switches[] = {
    "disableWait",
    "disableWaitForJobs",
    "disableHooks",
    "disableOpenAPIValidation",
    "disableSchemaValidation",
    "force",
    "preserveValues",
    "cleanupOnFail",
    "keepHistory",
    "ignoreFailures",
    "remediation.ignoreTestFailures",
};

/* With these values, or with any if there is none, Keelson does what Flux does. */
static const char *const alike[][2] = {
    {"persistentClient", NULL},
    {"install.replace", NULL},
    {"install.disableTakeOwnership", NULL},
    {"upgrade.disableTakeOwnership", NULL},
    {"install.serverSideApply", "true"},
    {"upgrade.serverSideApply", "auto"},
    {"upgrade.serverSideApply", "enabled"},
    {"rollback.serverSideApply", "auto"},
    {"rollback.serverSideApply", "enabled"},
    {"install.strategy.retryInterval", "5m"},
    {"install.strategy.retryInterval", "5m0s"},
    {"upgrade.strategy.retryInterval", "5m"},
    {"upgrade.strategy.retryInterval", "5m0s"},
    {"install.remediation.remediateLastFailure", "false"},
    {"upgrade.remediation.strategy", "rollback"},
    {"upgrade.chartNameChangeStrategy", "InPlaceUpdate"},
    {"rollback.recreate", NULL}, /* Flux no longer heeds it */
    {"uninstall.deletionPropagation", "background"},
    {"waitStrategy.name", "poller"},
    {"postRenderStrategy", "combined"},
};

static void take_defaults(const Fields *release)
{
    for (size_t i = 0; i < LENGTH(actions); i++) {
        for (size_t j = 0; j < LENGTH(switches); j++) {
            AUTO(char) path = text_format("%s.%s", actions[i], switches[j]);
            fields_take_if(release, path, "false");
        }
    }
    for (size_t i = 0; i < LENGTH(alike); i++)
        if (alike[i][1])
            fields_take_if(release, alike[i][0], alike[i][1]);
        else
            fields_drop(release, alike[i][0]);
}

/* Drops the key from each action that has it. */
static void drop_everywhere(const Fields *release, const char *key)
{
    for (size_t i = 0; i < LENGTH(actions); i++) {
        AUTO(char) path = text_format("%s.%s", actions[i], key);
        fields_drop(release, path);
    }
}

/* Whether a switch is on for both installs and upgrades. If they disagree it stays behind. */
static bool take_for_both(const Fields *release, const char *key)
{
    AUTO(char) install = text_format("install.%s", key);
    AUTO(char) upgrade = text_format("upgrade.%s", key);
    if (!json_as_boolean(fields_peek(release, install)) ||
        !json_as_boolean(fields_peek(release, upgrade)))
        return false;
    drop_everywhere(release, key);
    return true;
}

static void carry_waits(const Fields *release)
{
    Json *spec = release->conversion->spec;
    if (take_for_both(release, "disableWait")) {
        json_set(spec, "wait", json_boolean(false));
        drop_everywhere(release, "disableWaitForJobs");
        fields_drop(release, "waitStrategy");
    }
}

static void carry_hooks(const Fields *release)
{
    Conversion *c = release->conversion;
    bool runs_some =
        !json_is_true(release->rest, "uninstall", "disableHooks") || json_is_true(c->spec, "test");
    if (!take_for_both(release, "disableHooks"))
        return;
    json_set(c->spec, "hooks", json_build("{'skip': ['*']}"));
    if (runs_some)
        conversion_note(c,
                        "spec.upgrade.disableHooks of %s differs: hooks.skip holds for uninstalls, "
                        "rollbacks and tests too. To keep those hooks, list the others by name",
                        release->title);
}

/* The longest holds, so that nothing fails that used to succeed. */
static void carry_timeouts(const Fields *release)
{
    Json *spec = release->conversion->spec;
    const Json *longest = fields_peek(release, "timeout");
    for (size_t i = 0; i < LENGTH(actions); i++) {
        const Json *timeout = json_at(release->rest, actions[i], "timeout");
        if (flux_duration(timeout) > flux_duration(longest))
            longest = timeout;
    }
    bool is_default = !fields_peek(release, "timeout");
    if (is_default && flux_duration(longest) < FLUX_DEFAULT_TIMEOUT)
        return;
    json_set(spec, "timeout", json_copy(longest));
    Milliseconds chosen = flux_duration(longest);
    if (flux_duration(fields_peek(release, "timeout")) == chosen)
        fields_take_text(release, "timeout");
    for (size_t i = 0; i < LENGTH(actions); i++) {
        Json *action = json_at(release->rest, actions[i]);
        if (chosen && flux_duration(json_at(action, "timeout")) == chosen)
            json_remove(action, "timeout");
    }
}

/* NULL if the action says nothing of retries. -1 stands for no limit. */
static Json *take_retries(const Fields *release, const char *action)
{
    Fields fields = fields_within(release, fields_peek(release, action));
    fields_take_if(&fields, "strategy.name", "RemediateOnFailure");
    if (fields_take_if(&fields, "strategy.name", "RetryOnFailure")) {
        fields_drop(&fields, "remediation");
        return json_number(-1);
    }
    const Json *retries = fields_take_or_variable(&fields, "remediation.retries", JSON_NUMBER);
    return json_as_integer(retries) < 0 ? json_number(-1) : json_copy(retries);
}

static void carry_retries(const Fields *release)
{
    Conversion *c = release->conversion;
    AUTO(Json) install = take_retries(release, "install");
    AUTO(Json) upgrade = take_retries(release, "upgrade");
    bool rolls_back_at_once = json_at(c->spec, "onFailure") && !upgrade;
    const Json *retries = upgrade || rolls_back_at_once ? upgrade : install;
    if (json_as_integer(retries) >= 0)
        json_set(c->spec, "retries", retries ? json_copy(retries) : json_number(0));
    if (install && !json_equal(install, retries))
        conversion_remark(c, "Where install and upgrade have different retries, spec.retries is "
                             "the upgrade's, since a release that moves in is already installed. "
                             "In a new cluster it holds for the first install too");
}

static bool rolls_back(const Fields *release)
{
    const Json *remediation = fields_peek(release, "upgrade.remediation");
    if (json_text_is(fields_peek(release, "upgrade"), "RetryOnFailure", "strategy", "name") ||
        json_at(remediation, "strategy"))
        return false;
    const Json *last = json_at(remediation, "remediateLastFailure");
    return last ? json_as_boolean(last)
                : json_integer(remediation, "retries") != 0 ||
                      field_is_variable(json_at(remediation, "retries"));
}

static void carry_rollback(const Fields *release)
{
    Conversion *c = release->conversion;
    if (!rolls_back(release)) {
        fields_drop(release, "upgrade.remediation.remediateLastFailure");
        fields_drop(release, "rollback");
        return;
    }
    json_set_text(c->spec, "onFailure", "Rollback");
    fields_take_if(release, "upgrade.remediation.remediateLastFailure", "true");
    if (json_as_integer(fields_peek(release, "upgrade.remediation.retries")) < 0)
        conversion_note(c,
                        "spec.upgrade.remediation.retries of %s differs: Keelson rolls back once, "
                        "and then waits for a change. onFailure: Retry goes on for ever",
                        release->title);
    /* A rollback prunes what the failed revision added, and is repeated until it is whole. */
    fields_drop(release, "upgrade.cleanupOnFail");
    fields_drop(release, "rollback.cleanupOnFail");
    bool ignores_tests =
        fields_take_if(release, "upgrade.remediation.ignoreTestFailures", "true") ||
        fields_peek(release, "test.ignoreFailures");
    if (json_is_true(c->spec, "test") && !ignores_tests)
        conversion_note(c, "spec.test.enable of %s differs: a failed test rolls nothing back",
                        release->title);
}

static void carry_crds(const Fields *release)
{
    Conversion *c = release->conversion;
    /* These stay behind, for a note. */
    if (field_is_variable(fields_peek(release, "install.crds")) ||
        field_is_variable(fields_peek(release, "upgrade.crds")))
        return;
    const char *install = fields_take_text(release, "install.crds");
    const char *upgrade = fields_take_text(release, "upgrade.crds");
    bool skips = fields_take_switch(release, "install.skipCRDs") || text_equal(install, "Skip");
    if (!skips && !*upgrade)
        conversion_remark(
            c, "Without upgrade.crds Flux never changes a CRD from a chart's crds/ folder. "
               "Keelson does, after checking the objects; crds.policy turns that off");
    if (text_equal(upgrade, "CreateReplace") || (!skips && !*upgrade))
        return;
    const char *policy = skips && !text_equal(upgrade, "Create") ? "Skip" : "CreateOnly";
    json_set(c->spec, "crds", json_build("{'policy': %s}", policy));
    conversion_note(
        c,
        "spec.install.crds and spec.upgrade.crds of %s differ: crds.policy %s holds for "
        "the CRDs among the templates too",
        release->title, policy);
}

void flux_convert_actions(const Fields *release)
{
    take_defaults(release);
    const Json *tests = json_at(release->conversion->spec, "test");
    if (!json_as_boolean(tests) && !field_is_variable(tests)) {
        fields_drop(release, "test");
        drop_everywhere(release, "remediation.ignoreTestFailures");
    }
    carry_waits(release);
    carry_hooks(release);
    carry_rollback(release);
    carry_retries(release);
    carry_timeouts(release);
    carry_crds(release);
}
