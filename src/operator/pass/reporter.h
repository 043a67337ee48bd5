/* What a pass has to say, and where that goes. report.h has the ways to say it. */
#pragma once

#include "api/status.h"
#include "keelson/base/secret_texts.h"
#include "keelson/kube/event.h"
#include "pass/home.h"

/* The status as the API server has it. */
typedef struct {
    Status status;
    Json *json;
    char *resource_version; /* the last at which it was so */
} SavedStatus;

/* Where a wait is reported. */
typedef enum {
    PROGRESS_IN_READY,
    PROGRESS_IN_RECONCILING, /* a failed revision is tried again, and Ready goes on saying why */
    PROGRESS_NOWHERE,        /* Ready is true, and what follows does not take it back */
} ProgressReport;

/* What the pass comes to, beside its error. */
typedef struct {
    Reason reason; /* as it was reported */
    bool out_of_retries;
    bool is_patient; /* what is missing may be on its way, so the release has not stalled yet */
    Milliseconds come_back; /* the latest time for the next pass, from now; or NEVER */
} Outcome;

typedef struct Reporter Reporter;

/* What has no function here is dropped. */
typedef struct {
    /* Gets a status that differs from the saved one. */
    bool (*write_status)(Reporter *reporter, const Json *status, Error *err);
    /* Gets a message with its secrets hidden. */
    void (*record_event)(const Home *home, EventType type, const char *reason, const char *message);
} ReportSink;

struct Reporter {
    const Spec *spec; /* these three are borrowed */
    const Home *home;
    const ReportSink *sink;
    Status status; /* as it will be written */
    SavedStatus saved;
    ProgressReport progress;
    Outcome outcome;
    char *tried;         /* "CHART VERSION" of a new revision until it is stored, or NULL */
    TextList warnings;   /* of the API server, that this pass has made events of */
    SecretTexts secrets; /* what no message may show */
};

/* Takes the status out of the home's resource. */
Reporter reporter_make(const Home *home, const ReportSink *sink);
void reporter_clear(Reporter *reporter);
