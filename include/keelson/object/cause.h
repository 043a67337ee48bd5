/* Why the API server has turned a request down. kube/failure.h reads that from its answer. */
#pragma once

/* The `cause` of an Error from the client. */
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
