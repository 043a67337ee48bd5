/* Why an object is not ready, by what its ReplicaSet, its pods and its events say. All of this is
 * best effort: what the identity may not read, or the server does not give, is left out. */
#pragma once

#include "keelson/kube/client.h"

/* NULL if nothing tells more than the object itself. */
char *diagnosis_find_cause(Kube *kube, const Json *live);

/* Appends the pods of a workload, or a Pod itself, to an array. This one tells of a failure. */
bool diagnosis_list_pods(Kube *kube, const Json *live, Json *pods, Error *err);

/* Whether it is a claim that will not be bound until a pod uses it, and none has been scheduled. */
bool diagnosis_awaits_consumer(Kube *kube, const Json *live);
