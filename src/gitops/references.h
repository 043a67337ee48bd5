/* The places in a kustomization that name a file or a folder. */
#pragma once

#include "keelson/json/json.h"

typedef enum {
    ROLE_RESOURCE,       /* objects, in a file or in a folder with a kustomization */
    ROLE_YAML,           /* a file of YAML */
    ROLE_YAML_OR_INLINE, /* the same, or that YAML itself */
    ROLE_DATA,           /* a file of any content */
    ROLE_KEYED_DATA,     /* the same, as [KEY=]PATH */
    ROLE_PLUGIN,         /* the settings of a generator or a transformer, in a file or inline */
} Role;

/* Gives what is to stand in place of a path, or NULL to have it left out. */
typedef char *ReferenceRewriter(void *argument, Role role, const char *written);

/* Both fail on what could run a program, and on a field that is not known to be harmless. */
bool references_rewrite(Json *kustomization, ReferenceRewriter *rewrite, void *argument,
                        Error *err);
bool references_rewrite_plugin(Json *settings, ReferenceRewriter *rewrite, void *argument,
                               Error *err);
bool references_is_inline(Role role, const char *written);
