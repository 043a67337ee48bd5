/* Owner references, and what the garbage collector would do with them. */
#pragma once

#include <uthash.h>

#include "keelson/changes/observed.h"

typedef struct OwnerNode OwnerNode;
typedef VECTOR(OwnerNode *) OwnerNodes;

/* An object that has owners, or is named as one. */
struct OwnerNode {
    const char *uid;
    const Bystander *object; /* NULL unless it was added */
    bool holds_data;
    size_t owners; /* that are not doomed */
    bool doomed;
    size_t visit;
    OwnerNodes dependents;
    UT_hash_handle hh;
};

/* Zeroed means empty. */
typedef struct {
    OwnerNode *nodes;
    size_t visits;
} OwnerGraph;

/* The object must outlive the graph. One that was added before is passed over. */
void owner_graph_add(OwnerGraph *graph, const Bystander *object);
OwnerNode *owner_graph_find(const OwnerGraph *graph, const char *uid);
/* Supposes that the object is deleted, after the last owner_graph_add(). A dependent is then doomed
 * too once all its owners are. */
void owner_graph_doom(OwnerGraph *graph, const char *uid);
/* Adds the doomed objects below this one, at any depth. */
void owner_graph_collect(OwnerGraph *graph, const char *uid, OwnerNodes *dependents);
void owner_graph_clear(OwnerGraph *graph);
DEFINE_SCOPED(OwnerGraph, owner_graph_clear)
