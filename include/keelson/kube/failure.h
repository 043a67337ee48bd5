/* What a failed call means. The API server tells many causes apart only by its words, and this is
 * the one place that reads them. */
#pragma once

#include "keelson/json/json.h"
#include "keelson/object/cause.h"

typedef struct {
    ErrorKind kind;
    KubeCause cause;
} KubeFailure;

/* `answer` is the server's Status, or NULL. */
KubeFailure kube_classify(int status, const Json *answer);
/* Whether the server cannot take an object yet, and may be able to soon. */
bool kube_failure_will_pass(const Error *err);
/* The name of the admission webhook that did not answer; NULL if the message has none. */
char *kube_failed_webhook(const Error *err);
/* Whether the identity lacks a right: the one failure of a look that is a lasting answer. */
bool kube_lacks_right(const Error *err);
/* Like error_set_kind(), with a cause. */
bool kube_fail(Error *err, KubeFailure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds the paths of the fields that an answer calls invalid. Unless `reason` is NULL, sets it to
 * what is said of the first, less any value. */
void kube_list_invalid_fields(const Json *answer, TextList *paths, char **reason);
/* The path of the field that a warning says was dropped, or NULL. */
char *kube_unknown_field(const char *warning);
