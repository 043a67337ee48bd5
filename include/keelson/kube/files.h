/* A cluster that is only files: a connection to no server, which answers from the objects that it
 * is given. It has an overlay from the start, and what is announced there becomes one of them.
 *
 * It serves the built-in APIs of its version, and takes any other kind to be a custom resource
 * whose CRD comes from elsewhere. Its dry runs refuse a change to an immutable field, and admit all
 * else. Its claims are bound. */
#pragma once

#include "keelson/kube/client.h"

/* `apis` are further "GROUP/VERSION" or "GROUP/VERSION/KIND" that charts are to see. */
Kube *kube_open_files(const char *version, const TextList *apis, Error *err);

/* Copies an object that no release has written. One that needs a namespace and has none gets
 * `namespace`. */
void files_put(Kube *kube, const Json *object, const char *namespace);
/* Takes it out again, unless a release has written it since. */
void files_remove(Kube *kube, const Json *object, const char *namespace);
/* Lets charts see the object's kind. */
void files_serve_kind_of(Kube *kube, const Json *object);
/* While this is set, the built-in APIs of all other versions can be written too. */
void files_serve_any_version(Kube *kube, bool any);
/* Keeps the kind of a CRD that is about to be written from counting as one from elsewhere. NULL
 * forgets them all. It does nothing on another connection. */
void files_expect_crd(Kube *kube, const Json *crd);
