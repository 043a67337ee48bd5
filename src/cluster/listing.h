/* One list of one kind's metadata, for the looks that decide what may be deleted. */
#pragma once

#include "keelson/changes/observed.h"
#include "keelson/cluster/owned.h"

typedef struct {
    const KubeResource *kind;
    const char *namespace; /* NULL for all */
    OwnedVisitor *visit;   /* it may be shown an object twice */
    void *argument;
    bool is_enough;    /* the visitor sets this to end the list */
    bool is_forbidden; /* the one failure that is an answer */
} Listing;

bool listing_run(Listing *listing, const Target *target, Error *err);

/* `object` is an item of such a list. */
Bystander listing_read(const Target *target, const KubeResource *kind, const Json *object);

/* The same item as an object with its name, its labels and no more. */
Object listing_read_object(const Target *target, const KubeResource *kind, const Json *object);
