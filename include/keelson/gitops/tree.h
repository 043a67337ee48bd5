/* A folder that somebody else has written. Nothing outside it is read through these functions,
 * whatever its links and paths say, and nor is Git's own folder. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/base/text.h"

typedef struct {
    char *top;    /* a real path */
    char *folder; /* the one that was asked for, from `top`; "." for the top itself */
} Tree;

/* The top is `root`, from `folder`; or with NULL that of the Git checkout, or else the folder
 * itself. */
bool tree_open(Tree *tree, const char *folder, const char *root, Error *err);
/* Whether a folder that is missing has a top above it, and so is missing from a repository. */
bool tree_would_hold(const char *folder, const char *root);
void tree_clear(Tree *tree);

/* The path from the top that `path` leads to from the folder `from`, with its links followed. Fails
 * with ERROR_NOT_FOUND, or with ERROR_FORBIDDEN if it leads outside. */
char *tree_resolve(const Tree *tree, const char *from, const char *path, Error *err);

/* An absolute path without "." and "..", and "" for the root. Links are not followed: a pull
 * request may have put one anywhere below the top. */
char *tree_spell_out(const char *from, const char *path);
/* What follows `top` in `path`, or NULL if it is not within. Borrowed. */
const char *tree_path_below(const char *top, const char *path);

/* The rest take a path from the top. */

char *tree_path(const Tree *tree, const char *path);
bool tree_is_folder(const Tree *tree, const char *path);
bool tree_read(const Tree *tree, const char *path, Buffer *content, Error *err);
/* Adds the names in a folder, in order. */
bool tree_list(const Tree *tree, const char *folder, TextList *names, Error *err);
/* "a/b" for "a" and "b", and "b" for "." and "b". */
char *tree_join(const char *folder, const char *name);
/* Appends a line with the name and digest of each file below a folder. It fails if one leads
 * outside, so that afterwards the folder may be read by other means. */
bool tree_describe(const Tree *tree, const char *folder, Buffer *description, Error *err);
