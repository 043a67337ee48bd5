/* Tells a change to a chart ConfigMap's data from one to its labels or annotations, which a watch
 * of metadata cannot. Any number of releases may read one chart, so it is read once before they
 * are. */
#pragma once

#include <uthash.h>

#include "keelson/base/digest.h"
#include "keelson/kube/client.h"
#include "keelson/loop/task.h"

typedef struct ChartContent ChartContent;

/* Set the first three members and zero the rest. If `kube` is NULL, nothing is kept. */
typedef struct {
    Kube *kube;
    /* Queues the readers. `configmap` has only a namespace and a name. */
    void (*on_change)(const Json *configmap, void *argument);
    void *argument;
    ChartContent *known;
    size_t checking;
    WaitQueue checked;
} ChartContents;

/* Notes what a pass has read. */
void chart_contents_note(ChartContents *contents, const Json *configmap);
/* For a watch's event. False if the data is not known, so that the caller has to queue the readers;
 * otherwise `on_change` follows if the data has changed. */
bool chart_contents_check(ChartContents *contents, const Json *metadata);
/* For one that is deleted or no longer read. */
void chart_contents_forget(ChartContents *contents, const char *namespace, const char *name);
/* Returns when the loop has stopped and the checks have ended. */
void chart_contents_clear(ChartContents *contents);
