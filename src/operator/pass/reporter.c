#include "pass/reporter.h"

#include "api/stored_status.h"

Reporter reporter_make(const Home *home, const ReportSink *sink)
{
    Json *stored = json_detach(home->resource, "status");
    const char *version = json_text(home->resource, "metadata", "resourceVersion");
    Reporter reporter = {
        .spec = home->spec,
        .home = home,
        .sink = sink,
        .status = stored_status_load(stored, home->resource),
        .saved = {.status = status_read(stored),
                  .json = stored,
                  .resource_version = text_copy(version)},
        .outcome = {.come_back = NEVER},
    };
    const char *const names[] = {home->spec->name, home->spec->namespace, home->spec->release_name,
                                 home->spec->target_namespace, reporter.status.chart.name};
    for (size_t i = 0; i < LENGTH(names); i++)
        secret_texts_exempt(&reporter.secrets, names[i]);
    return reporter;
}

void reporter_clear(Reporter *reporter)
{
    status_clear(&reporter->status);
    status_clear(&reporter->saved.status);
    json_free(reporter->saved.json);
    free(reporter->saved.resource_version);
    free(reporter->tried);
    text_list_clear(&reporter->warnings);
    secret_texts_clear(&reporter->secrets);
}
