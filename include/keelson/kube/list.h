/* Lists, read a page at a time so that their size does not matter. */
#pragma once

#include "keelson/kube/client.h"

/* Set the first three members, then:
 *
 *   for (Json *item; (item = kube_list_next(&list));) ...
 *   if (!kube_list_finish(&list, err)) ...
 */
typedef struct {
    Kube *kube;
    const char *path; /* may hold a query */
    KubeFlags flags;
    size_t page_size; /* 0 for the default; shrinks by itself when objects are large */
    Json *page;
    Json *item;
    Error failure;
} KubeList;

/* Borrowed until the next call. NULL at the end, or after a failure. */
Json *kube_list_next(KubeList *list);
/* Fails if the list was cut short by an error. */
bool kube_list_finish(KubeList *list, Error *err);
void kube_list_clear(KubeList *list);
DEFINE_SCOPED(KubeList, kube_list_clear)

/* All the items as one array, for lists known to be short. */
Json *kube_list_all(Kube *kube, const char *path, KubeFlags flags, Error *err);
