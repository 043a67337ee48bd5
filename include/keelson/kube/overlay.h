/* An overlay of announced objects on a connection, which then answers as if they were in the
 * cluster already, and sends no write but a dry run.
 *
 * A dry run that could show nothing fails with CAUSE_NO_DRY_RUN: the caller lacks the right, or the
 * object depends on what is only announced. An account that the caller may not impersonate is
 * replaced by the caller. Each of these is kept for overlay_take_gaps(). */
#pragma once

#include "keelson/kube/client.h"

/* Holds for every identity of the connection, for the rest of its life. */
bool overlay_begin(Kube *kube, Error *err);

/* Takes `object` over, which is NULL if it is to be deleted. */
void overlay_announce(Kube *kube, const char *path, Json *object);
/* Makes discovery show the versions that `crd` serves, and none if `deleted`. `live_version` is one
 * that the cluster serves today, or NULL. The CRD as an object is announced apart. */
void overlay_announce_apis(Kube *kube, const Json *crd, bool deleted, const char *live_version);

/* Adds a sentence for each kind of thing that could not be tried since the last call. */
void overlay_take_gaps(Kube *kube, TextList *notes);
/* Whether a read has been refused to the caller since then, as against to an account. */
bool overlay_caller_was_refused(const Kube *kube);
