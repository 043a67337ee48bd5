#include "decide/admission.h"

#include "keelson/base/semver.h"

/* Only a registry can tell a signature, a manifest's digest or a tag that is no version. */
static bool fits_repository(const Admission *admission)
{
    const Json *repository = admission->repository;
    const HistoryEntry *entry = admission->entry;
    const char *pinned = json_text(repository, "digest");
    AUTO(char) origin = text_format("%s/%s", admission->origin, json_text(repository, "name"));
    if (json_at(repository, "verify") || !text_equal(origin, entry->origin))
        return false;
    if (*pinned && !text_equal(pinned, entry->chart.digest))
        return false;
    return semver_text_is_wanted(entry->chart.version, json_text(repository, "version"));
}

bool spec_admits_entry(const Admission *admission)
{
    if (!entry_is_own(admission->entry) || !admission->entry->chart.digest)
        return false;
    if (text_equal(admission->answer->question, admission->question))
        return text_equal(admission->answer->digest, admission->entry->chart.digest);
    return admission->repository && fits_repository(admission);
}
