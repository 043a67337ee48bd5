/* Manifests as they are written, before kustomize has been at them.
 *
 * A path is a file, "-" for standard input, or a folder. A folder is searched at every depth, in
 * the order of the names, for .yaml, .yml and .json files. Hidden names and links to folders are
 * passed over, and so is a file that has none of the kinds that the caller wants. */
#pragma once

#include "keelson/gitops/files.h"

/* [{"path", "below", "objects"}], where "below" is the path from the folder that was named, or the
 * file's name. `kinds` ends with NULL. A file that was found in a folder and is no manifest, such
 * as a chart's template, has "error" and "kinds" in place of "objects": why, and which of `kinds`
 * it seems to hold. */
Json *object_files_load(const TextList *paths, const char *const *kinds, Error *err);
