/* What the commands for somebody on call do, with the caller's own rights. Each takes a
 * ChartRelease as the API server has it. docs/reference.md has the shapes of the results. */
#pragma once

#include "keelson/kube/client.h"

/* Its revisions that have a record, oldest first. */
Json *on_call_history(Kube *kube, const Json *resource, Error *err);
/* {from, to, objects}, the last as in a plan. With 0 for `to`, it is the deployed revision. */
Json *on_call_diff(Kube *kube, const Json *resource, int from, int to, Error *err);
/* The latest revision's objects and hooks, with their health and their pods. */
Json *on_call_tree(Kube *kube, const Json *resource, Error *err);

typedef struct {
    int lines;
    bool of_all_pods; /* and not only of hooks and those in trouble */
} LogsRequest;

/* An item for each container. One whose log cannot be had says why. */
Json *on_call_logs(Kube *kube, const Json *resource, const LogsRequest *request, Error *err);

/* The revision that a rollback goes to if none is named: the deployed one if a later one has failed
 * or is under way, and else the one that was deployed before it. */
bool on_call_find_earlier(Kube *kube, const Json *resource, int *revision, Error *err);

typedef enum {
    ASK_TO_RECONCILE,
    ASK_TO_RENDER,
    ASK_TO_ROLL_BACK,
    ASK_TO_SUSPEND,
    ASK_TO_UNSUSPEND,
    ASK_TO_END_ROLLBACK, /* and a suspension too */
    ASK_TO_ROTATE,
    ASK_TO_APPROVE,
    ASK_TO_TEST,
} OnCallVerb;

typedef struct {
    OnCallVerb verb;
    int revision;     /* to roll back to */
    const char *text; /* why it is suspended, or the digest that is approved */
} OnCallRequest;

/* The merge patch that asks the operator for it. Fails if the release is in no state for that. */
Json *on_call_make_patch(const Json *resource, const OnCallRequest *request, Error *err);
/* Sends that, and returns the ChartRelease as it is then. */
Json *on_call_ask(Kube *kube, const Json *resource, const OnCallRequest *request, Error *err);
/* Whether the operator has answered what on_call_ask() returned as `asked`. Fails if the answer is
 * a refusal, or if somebody has asked for something else meanwhile. */
bool on_call_check_answer(const Json *asked, const Json *resource, bool *is_answered, Error *err);

/* Why it is suspended, or NULL if it is not. Borrowed. */
const char *on_call_suspension(const Json *resource);
