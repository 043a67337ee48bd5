/* The names of what is staged, and the way back from them to the repository's paths. */
#pragma once

#include "keelson/gitops/checkout.h"

/* The same for the same path and content. */
char *staged_name_give(Builder *builder, const char *path, const Buffer *content);
/* A copy of one of kustomize's texts, with the repository's paths in place of the staged ones. */
char *staged_names_translate(const Builder *builder, const char *text);
/* The file of the last staged name in the text, or NULL. Borrowed. */
const char *staged_names_find_file(const Builder *builder, const char *text);
void staged_names_clear(Builder *builder);
