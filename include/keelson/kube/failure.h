/* What a failed call means. The API server tells many causes apart only by its words, and this is
 * the one place that reads them. */
#pragma once

#include "keelson/json/json.h"

/* The `cause` of an Error from this folder. */
typedef enum {
    CAUSE_OTHER,
    CAUSE_WEBHOOK_DOWN, /* an admission or conversion webhook does not answer */
    CAUSE_API_DOWN,     /* an aggregated API does not answer, or the server is starting */
    CAUSE_NOT_SERVED,   /* the kind is unknown, which for a new CRD passes */
    CAUSE_NO_NAMESPACE, /* the object's namespace does not exist */
    CAUSE_DENIED,       /* by admission control: a webhook, a policy, a quota */
    CAUSE_NO_DRY_RUN,   /* a webhook has side effects, so it takes no dry run */
    CAUSE_VALIDATION,   /* the object, or this change to it, is not valid */
    CAUSE_ALLOCATED,    /* another Service has the port or the address */
    CAUSE_SCHEMA,       /* an apply does not fit the schema */
    CAUSE_OLD_VERSION,  /* managedFields name an API version that the object does not fit */
    CAUSE_INTERNAL,     /* any other error of the server's own, which may or may not pass */
    CAUSE_IMMUTABLE,    /* no answer says so: the change is refused, and a create would not be */
} KubeCause;

/* The layers above number their causes from here. */
enum {
    KUBE_CAUSE_END = CAUSE_IMMUTABLE + 1
};

typedef struct {
    ErrorKind kind;
    KubeCause cause;
} KubeFailure;

/* `answer` is the server's Status, or NULL. */
KubeFailure kube_classify(int status, const Json *answer);
/* Whether the server cannot take an object yet, and may be able to soon. */
bool kube_failure_will_pass(const Error *err);
/* Like error_set_kind(), with a cause. */
bool kube_fail(Error *err, KubeFailure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds the paths of the fields that an answer calls invalid. Unless `reason` is NULL, sets it to
 * what is said of the first, less any value. */
void kube_list_invalid_fields(const Json *answer, TextList *paths, char **reason);
/* The path of the field that a warning says was dropped, or NULL. */
char *kube_unknown_field(const char *warning);
