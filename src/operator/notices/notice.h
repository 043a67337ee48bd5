/* What there is to tell of a release. No I/O. */
#pragma once

#include "api/status.h"

typedef enum {
    SEVERITY_INFO,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
    SEVERITY_COUNT,
} Severity;

const char *severity_name(Severity severity);

/* A release has one state for each. */
typedef enum {
    CONCERN_READY,
    CONCERN_HEALTH,
    CONCERN_COUNT,
} Concern;

/* Zeroed means none. */
typedef struct {
    Digest state; /* it is news only if this differs */
    Concern concern;
    Severity severity;
    bool is_trouble;
    char *namespace;
    char *name;
    char *uid;
    Json *labels;
    char *reason;
    char *message;
    ChartId chart; /* the deployed one, as is the revision */
    int revision;
    Timestamp time;
} Notice;

/* Tells whether the status shows a state; on the way to one, it does not. */
bool notice_read(Notice *notice, Concern concern, const Json *resource, const Status *status);
void notice_clear(Notice *notice);
DEFINE_SCOPED(Notice, notice_clear)
