/* kustomize never sees a pull request's files. It gets a temporary folder with kustomizations that
 * are written anew, of known fields only, and in which every path names a copy that was made here.
 * So it can read nothing else, fetch nothing and run nothing.
 *
 * Files and folders there are named for their content, so what both sides have is built once. */
#pragma once

#include "artifact.h"
#include "build.h"

/* Sets the build's `staged`, and adds its inputs and problems. With `checks_files`, each manifest
 * is parsed first, and one that cannot be gives way to the base's. */
bool stage_build(Builder *builder, Build *build, bool checks_files, Error *err);

/* The folder's kustomization file, or NULL. */
char *kustomization_find(const Tree *tree, const char *folder);
/* Adds the manifests below a folder that has none, and the folders that do, as Flux finds them.
 * Hidden names, links to folders, and a chart's own folders are passed over. */
bool kustomization_scan(const Tree *tree, const char *folder, TextList *paths, Error *err);

/* flux_build.c: adds what a Flux Kustomization's spec asks of kustomize. */
void flux_build_edit(const Build *build, Json *kustomization);
