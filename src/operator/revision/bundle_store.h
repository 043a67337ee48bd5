/* A revision's CRDs, stored beside its Helm record. */
#pragma once

#include "api/history.h"
#include "keelson/cluster/target.h"
#include "keelson/crd/bundle.h"

/* Sets `*intact` if the stored bundle is what the entry says. */
bool bundle_store_load(const Target *target, const HistoryEntry *entry, CrdBundle *bundle,
                       bool *intact, Error *err);
/* `text` is from crd_bundle_write(), and the entry has its digest. */
bool bundle_store_save(const Target *target, const HistoryEntry *entry, const Buffer *text,
                       Error *err);
/* Deletes those that no entry of `history` names. */
bool bundle_store_sweep(const Target *target, const History *history, KubeFlags flags, Error *err);
