#include "keelson/changes/finalizers.h"

static const struct {
    const char *group;
    const char *kind;
} tidying[] = {
    {"keda.sh", "ScaledObject"},
    {"external-secrets.io", "ExternalSecret"},
};

bool finalizer_only_tidies(const ObjectRef *ref)
{
    for (size_t i = 0; i < LENGTH(tidying); i++)
        if (object_ref_is(ref, tidying[i].group, tidying[i].kind))
            return true;
    return false;
}
