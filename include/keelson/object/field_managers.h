/* Whose fields are the release's. Helm 3, Flux and other clients of Helm's SDK write with updates,
 * and under names of their own. Unless their fields become the apply's, those that the chart stops
 * setting would stay for ever. */
#pragma once

#include "keelson/object/manifest.h"

/* Whether an entry of managedFields is the release's. */
bool field_manager_is_releases(const Json *entry);
/* That, or the client that put Helm's annotations there, whatever its name. */
bool field_manager_is_helm_client(const Json *entry);

/* kubectl and `keelson restore` write Helm's annotations along with a user's fields. */
bool field_manager_is_users_tool(const char *manager);
/* Whether two managers' names differ at most from a version number on. */
bool field_managers_are_one_program(const char *a, const char *b);

/* What the client that managed the release before a takeover wrote. Zeroed means nothing. */
typedef struct {
    const Json *manifest; /* the object in its records */
    const Json *schema;   /* of a custom resource, or NULL */
    bool is_custom;
} Legacy;

/* Live's managedFields, with one Apply entry of "helm" for all that is the release's; NULL if they
 * are so already. Another client gives up only what its manifest had. */
Json *field_managers_settle(const Json *live, const Legacy *legacy);
/* Whether the release has fields that are not yet in that one entry. */
bool field_managers_are_unsettled(const Json *live);
/* Whether a takeover has to tell the predecessor's fields from a user's. */
bool field_managers_have_client(const Object *object, const Json *live);
/* Lets every entry name this API version, and keep its fields. */
void field_managers_rename_versions(Json *entries, const char *api_version);
/* Whether an apply over `live` has to be preceded by a take-over, or may be. */
bool field_managers_need_take_over(const Object *object, const Json *live);
/* Whether the release has set the member of spec. */
bool field_managers_own_spec(const Json *live, const char *name);
