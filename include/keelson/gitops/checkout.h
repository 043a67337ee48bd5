/* What a GitOps repository would apply: its kustomizations are built, and its Flux Kustomizations
 * followed. The files are a pull request's, so nothing in them is trusted. */
#pragma once

#include "keelson/base/text_set.h"
#include "keelson/gitops/files.h"
#include "keelson/gitops/tree.h"

/* Is told what is being done, and how far it has come. */
typedef void Progress(const char *doing, size_t done, size_t count);

/* What the checkouts of one command share. Set the members down to `progress`; zero the rest. */
typedef struct {
    const char *root; /* see tree_open() */
    bool allows_remote_bases;
    bool uses_placeholders; /* a variable without a value gets one; otherwise it is empty */
    const Json *assumed;    /* ConfigMaps and Secrets that count before the files'; or NULL */
    /* Finds one that the files lack, or leaves `*object` NULL. It may be NULL. */
    bool (*find_elsewhere)(void *argument, const char *kind, const char *namespace,
                           const char *name, Json **object, Error *err);
    void *argument;
    Progress *progress;

    FileReader reader;
    char *stage;              /* a temporary folder; see stage.h */
    struct StagedName *names; /* what its files and folders stand for */
    TextSet built;            /* the staged folders that kustomize has been run on */
} Builder;

void builder_clear(Builder *builder);
DEFINE_SCOPED(Builder, builder_clear)

typedef struct Build Build;

typedef struct {
    Json *body;
    char *file;       /* from the top of `tree` */
    const Tree *tree; /* NULL for a file that was named by itself, and `file` is then as given */
    const Build *build;
    bool is_pruned; /* Flux deletes it when it leaves the files */
    TextList unset; /* the variables in it that had no value */
} FileObject;

/* Zeroed means empty. */
typedef struct Checkout {
    const struct Checkout *base; /* stands in for what cannot be read; may be NULL */
    VECTOR(Tree *) trees;
    VECTOR(Build *) builds;
    VECTOR(FileObject *) objects; /* borrowed from the builds */
    Json *problems;               /* [{file, line, message}] of what could not be read or built */
    TextList notes;
    TextList secrets; /* the values of the variables that are from Secrets */
} Checkout;

/* Adds a folder, a file, or "-" for standard input. What is wrong in the files is no failure, but
 * one of `problems`. Fails with ERROR_NOT_FOUND if there is nothing at `path`. */
bool checkout_add(Checkout *checkout, Builder *builder, const char *path, Error *err);
void checkout_clear(Checkout *checkout);
DEFINE_SCOPED(Checkout, checkout_clear)

/* blame.c. Each gives {file, line}. */

/* Where the field at `keys`, which may be NULL, is written. */
Json *blame_field(Builder *builder, const FileObject *object, const Json *keys);
/* Where the edit is that made `before`, which may be NULL, into `after`. NULL if the two are equal,
 * or if the file of `after` is the same in the base. */
Json *blame_edit(Builder *builder, const Checkout *head, const FileObject *before,
                 const FileObject *after);
/* An edit to another file of its build, such as a patch; or NULL. */
Json *blame_build(const Checkout *head, const FileObject *object);
