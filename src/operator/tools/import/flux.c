/* Flux's HelmRelease, but for its chart and its patches. */
#include <string.h>

#include "converters.h"

enum {
    RELEASE_NAME_LIMIT = 53,
    NAME_DIGITS = 12,
};

static const Carried same_meaning[] = {
    {"targetNamespace", "targetNamespace", JSON_STRING},
    {"install.createNamespace", "createNamespace", JSON_BOOLEAN},
    {"serviceAccountName", "serviceAccountName", JSON_STRING},
    {"interval", "interval", JSON_STRING},
    {"timeout", "timeout", JSON_STRING},
    {"maxHistory", "maxHistory", JSON_NUMBER},
    {"test.enable", "test", JSON_BOOLEAN},
    {"suspend", "suspend", JSON_BOOLEAN},
};

static const Carried dependency_fields[] = {
    {"name", "name", JSON_STRING},
    {"namespace", "namespace", JSON_STRING},
};

static const Carried values_from_fields[] = {
    {"kind", "kind", JSON_STRING},          {"name", "name", JSON_STRING},
    {"valuesKey", "key", JSON_STRING},      {"targetPath", "targetPath", JSON_STRING},
    {"optional", "optional", JSON_BOOLEAN},
};

#define RETRIES "Keelson retries with back-off for as long as it takes, and never uninstalls"
#define ONE_TIMEOUT "spec.timeout holds for every step"
#define BOTH_ALIKE "Keelson treats installs and upgrades alike"
#define VALUES_FILES "copy those files' content to spec.valuesYAML"

static const Remark remarks[] = {
    {"kubeConfig", "Keelson installs only into its own cluster, so this release is suspended"},
    {"chart.spec.valuesFiles", VALUES_FILES},
    {"chart.spec.valuesFile", VALUES_FILES},
    {"chart.spec.interval", "the repository is asked at each spec.interval"},
    {"chart.spec.verify", "Keelson checks no signatures; pin spec.chart.repository.digest"},
    {"install.remediation", RETRIES},
    {"upgrade.remediation.retries", RETRIES},
    {"upgrade.remediation.strategy", RETRIES},
    {"install.timeout", ONE_TIMEOUT},
    {"upgrade.timeout", ONE_TIMEOUT},
    {"install.disableWait", BOTH_ALIKE},
    {"upgrade.disableWait", BOTH_ALIKE},
    {"install.disableHooks", BOTH_ALIKE},
    {"upgrade.disableHooks", BOTH_ALIKE},
    {"commonMetadata", "write it as a merge patch without a target in spec.patches"},
    {0},
};

/* The name has to be Flux's to the letter, or Keelson would install a second release. */
static void carry_release_name(const Fields *release)
{
    Conversion *c = release->conversion;
    const char *given = fields_take_text(release, "releaseName");
    const char *target = json_as_text(fields_peek(release, "targetNamespace"));
    AUTO(char) name =
        *given ? text_copy(given) : text_format("%s%s%s", target, *target ? "-" : "", c->name);
    Digest digest = digest_of_text(name);
    AUTO(char) shortened = text_format("%.*s-%.*s", RELEASE_NAME_LIMIT - NAME_DIGITS - 1, name,
                                       NAME_DIGITS, digest.text + strlen("sha256:"));
    if (strlen(name) > RELEASE_NAME_LIMIT)
        json_set_text(c->spec, "releaseName", shortened);
    else if (!text_equal(name, c->name))
        json_set_text(c->spec, "releaseName", name);
}

static void check_storage(const Fields *release)
{
    Conversion *c = release->conversion;
    const char *storage = fields_take_text(release, "storageNamespace");
    const char *target = json_text(c->spec, "targetNamespace");
    if (!text_equal(*storage ? storage : c->namespace, *target ? target : c->namespace))
        conversion_note(
            c,
            "spec.storageNamespace of %s, by default its own namespace, is not carried "
            "over: Keelson keeps Helm's records in the target namespace. Copy the "
            "release's Secrets there first, or its history starts again with an install",
            release->title);
}

static void carry_list(const Fields *release, const char *key, const Carried *rows, size_t count)
{
    if (json_type(fields_peek(release, key)) != JSON_ARRAY)
        fields_take(release, key, JSON_ARRAY);
    JSON_EACH (item, fields_peek(release, key)) {
        Fields fields = fields_within(release, item);
        Json *carried = json_object();
        fields_carry(&fields, rows, count, carried);
        json_append(json_ensure_array(release->conversion->spec, key), carried);
    }
}

static void carry_values(const Fields *release)
{
    Conversion *c = release->conversion;
    carry_list(release, "valuesFrom", values_from_fields, LENGTH(values_from_fields));
    size_t index = 0;
    JSON_EACH (source, json_at(c->spec, "valuesFrom")) {
        if (json_at(source, "targetPath"))
            conversion_note(c,
                            "spec.valuesFrom[%zu].targetPath of %s differs: Keelson sets a string, "
                            "takes no list index, and lets spec.values win over it",
                            index, release->title);
        index++;
    }
    conversion_set_values(c, fields_take(release, "values", JSON_OBJECT));
}

/* Whether a switch is on for both installs and upgrades. If they disagree it stays behind. */
static bool take_for_both(const Fields *release, const char *key)
{
    AUTO(char) install = text_format("install.%s", key);
    AUTO(char) upgrade = text_format("upgrade.%s", key);
    fields_take_if(release, install, "false");
    fields_take_if(release, upgrade, "false");
    return fields_peek(release, install) && fields_peek(release, upgrade) &&
           fields_take_switch(release, install) && fields_take_switch(release, upgrade);
}

static void carry_behaviour(const Fields *release)
{
    Json *spec = release->conversion->spec;
    if (take_for_both(release, "disableWait"))
        json_set(spec, "wait", json_boolean(false));
    if (take_for_both(release, "disableHooks"))
        json_set(spec, "hooks", json_build("{'skip': ['*']}"));

    bool retries = json_as_integer(fields_peek(release, "upgrade.remediation.retries")) != 0;
    bool remediates =
        fields_take_switch(release, "upgrade.remediation.remediateLastFailure") || retries;
    fields_take_if(release, "upgrade.remediation.strategy", "rollback");
    if (remediates && !fields_peek(release, "upgrade.remediation.strategy"))
        json_set_text(spec, "onFailure", "Rollback");
}

static void carry_crds(const Fields *release)
{
    Conversion *c = release->conversion;
    const char *install = fields_take_text(release, "install.crds");
    const char *upgrade = fields_take_text(release, "upgrade.crds");
    bool skips = fields_take_switch(release, "install.skipCRDs") || text_equal(install, "Skip");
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

void flux_convert(Conversion *c, const Json *release)
{
    Fields fields = fields_of(c, release);
    flux_convert_chart(&fields);
    carry_release_name(&fields);
    fields_carry(&fields, same_meaning, LENGTH(same_meaning), c->spec);
    check_storage(&fields);
    if (json_count(fields_peek(&fields, "kubeConfig")))
        json_set(c->spec, "suspend", json_boolean(true));
    carry_list(&fields, "dependsOn", dependency_fields, LENGTH(dependency_fields));
    carry_behaviour(&fields);
    carry_crds(&fields);
    flux_convert_drift(&fields);
    carry_values(&fields);
    flux_convert_patches(&fields);
    fields_report(&fields, remarks);
}
