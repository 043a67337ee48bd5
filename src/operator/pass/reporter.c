#include "pass/reporter.h"

#include "api/stored_status.h"

Reporter reporter_make(const Home *home, const ReportSink *sink)
{
    Json *stored = json_detach(home->resource, "status");
    const char *version = json_text(home->resource, "metadata", "resourceVersion");
    return (Reporter){
        .spec = home->spec,
        .home = home,
        .sink = sink,
        .status = stored_status_load(stored, home->resource),
        .saved = {.status = status_read(stored),
                  .json = stored,
                  .resource_version = text_copy(version)},
        .outcome = {.come_back = NEVER},
    };
}

void reporter_clear(Reporter *reporter)
{
    status_clear(&reporter->status);
    status_clear(&reporter->saved.status);
    json_free(reporter->saved.json);
    free(reporter->saved.resource_version);
    free(reporter->tried);
    text_list_clear(&reporter->warnings);
    text_list_clear(&reporter->secrets);
}
