/* Writing a ChartRelease's status. Steps change the status in memory; it is written when there is
 * something to wait for, before anything that it has to vouch for, and at the end. */
#pragma once

#include "pass/reporter.h"

/* The ChartRelease's status, its events, and the log. */
extern const ReportSink report_to_cluster;
extern const ReportSink report_to_nobody;

void report_event(Reporter *reporter, EventType type, const char *reason, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Asks for the next pass within `delay`. */
void report_come_back(Reporter *reporter, Milliseconds delay);

/* True for REASON_SUCCEEDED, and False for any other. */
void report_condition(Reporter *reporter, const char *type, Reason reason, const char *message);
/* Sets a condition from the failure, whose reason that settles, and returns false. */
bool report_failure(Reporter *reporter, const char *type, Error *err);
/* Sets Drifted for the objects named, or removes it for "". Tells whether that is news. */
bool report_drift(Reporter *reporter, const char *objects);
/* Sets Healthy: False with these troubles, and True for "". Tells whether its value is news. */
bool report_health(Reporter *reporter, const char *troubles);
/* Sets SourceReady; `failure` is NULL if the source has answered. An outage gets an event. */
void report_source(Reporter *reporter, const Error *failure);
/* Lets Ready go on showing this failure while the revision is tried again. */
void report_retry(Reporter *reporter, const Failures *failures);

/* The person's command, or none if it has lapsed. */
Command report_find_command(const Reporter *reporter);
bool report_owes_answer(const Reporter *reporter);
/* Unless the command has its answer already. `failure` is NULL if it was carried out. */
void report_answer(Reporter *reporter, const char *failure);

/* Says what is going on, and writes the status if it has changed. */
bool report_progress(Reporter *reporter, Error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Sets Ready from the outcome, writes the status, and records an event if the outcome is news.
 * `failure` is NULL after a success. */
bool report_outcome(Reporter *reporter, const Error *failure, Error *err);
/* Writes the status as it is, for the present generation. A new release gets its finalizer first.
 */
bool report_save(Reporter *reporter, Error *err);
