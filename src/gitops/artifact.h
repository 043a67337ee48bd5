/* An artifact that Flux's ArtifactGenerator puts together from folders of the repository. It is not
 * copied here: its paths are translated, by a list of {from, to} with the absolute paths that a
 * copy has in the repository and in the artifact. */
#pragma once

#include "keelson/gitops/tree.h"
#include "keelson/json/json.h"

typedef bool SourceTest(const Json *source, const void *argument);

/* The copies that make the artifact `name`, from the sources that pass `is_here`; NULL if there are
 * none. Clears `*is_exact` if files are also picked, merged or taken from elsewhere. */
Json *artifact_list_copies(const Json *generator, const char *name, SourceTest *is_here,
                           const void *argument, bool *is_exact);

/* As tree_resolve(), within the artifact; with NULL for `copies`, within the tree. `from` is a
 * folder of the tree, or NULL for the top. */
char *artifact_resolve(const Tree *tree, const Json *copies, const char *from, const char *path,
                       Error *err);
