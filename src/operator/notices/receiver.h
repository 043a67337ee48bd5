/* One entry of --notify, and the notices that wait for it. Its URL is a secret, so no message has
 * it or a part of it. */
#pragma once

#include "formats.h"
#include "keelson/json/selector.h"
#include "keelson/loop/task.h"
#include "state/metrics.h"

typedef struct {
    char *name; /* its place in the list, and its type */
    const Format *format;
    char *url;           /* one of these two is NULL */
    char *url_file;      /* read for each notice */
    TextList namespaces; /* empty for all */
    Selector selector;
    Severity least;

    Metrics *metrics;
    TextList waiting; /* their bodies */
    WaitQueue changed;
    bool is_sending; /* a task is at work on them */
    bool is_failing; /* the last one was given up */
} Receiver;

typedef VECTOR(Receiver) Receivers;

/* receivers_file.c */
bool receivers_load(Receivers *receivers, const char *path, Error *err);
/* Waits for their tasks, which end when the loop stops. */
void receivers_clear(Receivers *receivers);

/* `severity` is the notice's, or that of the trouble which it ends. */
bool receiver_wants(const Receiver *receiver, const Notice *notice, Severity severity);
/* It does not wait. Past a limit, the oldest that wait are dropped. */
void receiver_post(Receiver *receiver, const Json *body);
