#include "keelson/changes/owner_graph.h"

OwnerNode *owner_graph_find(const OwnerGraph *graph, const char *uid)
{
    OwnerNode *node = NULL;
    HASH_FIND_STR(graph->nodes, uid, node);
    return node;
}

static OwnerNode *ensure(OwnerGraph *graph, const char *uid)
{
    OwnerNode *node = owner_graph_find(graph, uid);
    if (node)
        return node;
    node = NEW(OwnerNode);
    node->uid = uid;
    HASH_ADD_KEYPTR(hh, graph->nodes, node->uid, strlen(node->uid), node);
    return node;
}

void owner_graph_add(OwnerGraph *graph, const Bystander *object)
{
    OwnerNode *node = ensure(graph, object->uid);
    if (node->object)
        return;
    node->object = object;
    node->holds_data = object->holds_data;
    node->owners = object->owners.count;
    VECTOR_EACH (owner, &object->owners)
        VECTOR_PUSH(&ensure(graph, owner->uid)->dependents, node);
}

void owner_graph_doom(OwnerGraph *graph, const char *uid)
{
    OwnerNode *root = owner_graph_find(graph, uid);
    if (!root || root->doomed)
        return;
    OwnerNodes pending = {0};
    root->doomed = true;
    VECTOR_PUSH(&pending, root);
    while (pending.count) {
        const OwnerNode *owner = pending.items[--pending.count];
        VECTOR_EACH (dependent, &owner->dependents) {
            if (--(*dependent)->owners || (*dependent)->doomed)
                continue;
            (*dependent)->doomed = true;
            VECTOR_PUSH(&pending, *dependent);
        }
    }
    free(pending.items);
}

static void visit(const OwnerGraph *graph, const OwnerNode *owner, OwnerNodes *found)
{
    VECTOR_EACH (dependent, &owner->dependents) {
        if ((*dependent)->owners || (*dependent)->visit == graph->visits)
            continue;
        (*dependent)->visit = graph->visits;
        VECTOR_PUSH(found, *dependent);
    }
}

void owner_graph_collect(OwnerGraph *graph, const char *uid, OwnerNodes *dependents)
{
    OwnerNode *root = owner_graph_find(graph, uid);
    if (!root)
        return;
    root->visit = ++graph->visits;
    size_t next = dependents->count;
    visit(graph, root, dependents);
    for (; next < dependents->count; next++)
        visit(graph, dependents->items[next], dependents);
}

void owner_graph_clear(OwnerGraph *graph)
{
    OwnerNode *node = graph->nodes;
    HASH_CLEAR(hh, graph->nodes);
    while (node) {
        OwnerNode *next = node->hh.next;
        free(node->dependents.items);
        free(node);
        node = next;
    }
}
