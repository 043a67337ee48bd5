/* A notice as each type of receiver takes it. No I/O. */
#pragma once

#include "notice.h"

/* Alertmanager forgets an alert that is not sent again. */
#define ALERT_PERIOD MINUTES(1)

typedef struct {
    const char *type;
    Json *(*write)(const Notice *notice);
    bool takes_alerts;    /* it gets lists of the troubles that go on or have ended, and no news */
    int duplicate_status; /* its answer to a notice that it has already, or 0 */
} Format;

/* NULL if there is none of that type. */
const Format *format_find(const char *type);
#define FORMAT_TYPES "webhook, slack, teams, alertmanager or flux"

/* Turns what a format that takes alerts has written into the end of that alert. */
void format_end_alert(Json *alert);
