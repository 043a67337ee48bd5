/* What is known of the cluster: the answers to a change set's questions.
 *
 * A look that failed is kept as its failure. It is never an empty answer. */
#pragma once

#include <uthash.h>

#include "keelson/changes/ownership.h"
#include "keelson/changes/verdict.h"

typedef enum {
    EFFECT_UNKNOWN, /* no dry run has told, and no change of content is in sight */
    EFFECT_NONE,
    EFFECT_OWNERS, /* only who owns which field changes */
    EFFECT_CONTENT,
} Effect;

/* What a write would do. Zeroed means that nobody has asked. */
typedef struct {
    bool is_made;
    Effect effect;
    Error rejection;
    bool is_final; /* the rejection is of a real write, so nothing else is going to cure it */
    /* After a rejection: what the server says to the same object as a new one. */
    bool is_valid_as_new;
    bool is_invalid_as_new;
    bool has_earlier_manager;
    TextList dropped; /* the paths of the fields that the server does not know */
    /* For drift: see difference_name_fields() and difference_name_managers(). */
    char *fields;
    char *managers;
    /* Only where whole objects are kept: what is sent, and the result if it differs. */
    Json *body;
    Json *result;
} Trial;

void trial_clear(Trial *trial);

/* One look at one object. */
typedef struct {
    char *key;
    bool is_outdated; /* it has to be looked at again; its trials still count */
    Error failure;
    Json *identity; /* its UID, resourceVersion and generation, under "metadata" */
    Json *live;     /* only where whole objects are kept */
    ObjectFacts facts;
    Ownership ownership;
    char *hook_run;     /* ANNOTATION_HOOK_RUN, if that run can go on with it */
    char *hook_created; /* ANNOTATION_HOOK_CREATED, or NULL */
    char *unsaveable;   /* why no snapshot could be taken for it */
    bool was_cut_short; /* a Job that a watch has seen deleted before it completed */
    bool is_left;       /* it could not be deleted, and the release goes on without that */
    Trial apply;
    Trial creation; /* as a hook, or in WAVE_PREPARE */
    Trial deletion;
    UT_hash_handle hh;
} Sighting;

const char *sighting_uid(const Sighting *sighting);

typedef struct {
    char *uid;
    char *kind; /* "GROUP/KIND" */
    char *path; /* NULL if that is not served */
    bool is_namespaced;
} Owner;

/* An object that a list has shown. */
typedef struct {
    char *uid;
    char *title;
    char *path;
    char *crd; /* NULL unless it is a custom resource */
    VECTOR(Owner) owners;
    Object *volume; /* of a dependent that may stand for one, and so has a sighting; or NULL */
    bool is_claim;
    bool holds_data; /* no controller would make it again as it is */
} Bystander;

typedef VECTOR(Bystander) Bystanders;

void bystander_clear(Bystander *bystander);

/* What is in a Namespace, or what a CRD defines. A long list is cut where the rest cannot matter.
 */
typedef struct {
    char *of; /* the UID of the Namespace or the CRD */
    Bystanders objects;
    size_t others;  /* of a CRD: those that are not among `objects`, since no step bears on them */
    char *unlisted; /* why some can never be listed, such as a missing right */
    Error failure;
} Occupants;

/* Zeroed means that nothing is known. */
typedef struct {
    Sighting *sightings;
    TextSet searched;      /* the UIDs whose dependents have been looked for */
    Bystanders dependents; /* of those, at any depth */
    Error search_failure;
    VECTOR(Occupants) occupants;
    TextList gone; /* the UIDs that have been deleted, or that the garbage collector is taking */
} Observed;

/* Each answers NULL if there is none. */
Sighting *observed_find(const Observed *observed, const char *key);
const Occupants *observed_occupants(const Observed *observed, const char *uid);

/* The object's sighting, which is new and empty if there was none. Borrowed. */
Sighting *observed_note(Observed *observed, const char *key);
/* Forgets the dependents and the occupants. */
void observed_forget_surroundings(Observed *observed);
void observed_clear(Observed *observed);
DEFINE_SCOPED(Observed, observed_clear)
