/* One part of a checkout: a file that is applied as it is, a folder with a kustomization, or what a
 * Flux Kustomization makes of one. */
#pragma once

#include "keelson/gitops/checkout.h"

struct Build {
    char *name; /* the same in the base */
    const Tree *tree;
    const Tree *base_tree; /* NULL if there is none */
    char *path;            /* NULL if it is not followed */
    Json *flux;            /* the Kustomization that asks for it, or NULL */
    char *flux_file;       /* where that is written */
    Json *copies; /* of the artifact that it is built from, if that is generated; see artifact.h */
    Json *variables; /* as in FRAME_READ; NULL if none are substituted */
    TextList variable_files;
    Digest signature; /* of `flux`, `copies` and `variables` */
    bool is_wanted;
    bool is_superseded; /* another build has its file */

    char *staged;       /* NULL if it cannot be built */
    bool is_incomplete; /* something was left out, with nothing in its place */
    TextSet inputs;     /* the files that went into it */
    TextList input_list;
    VECTOR(FileObject) objects;
    Json *problems;
    TextList notes;
};

Build *build_new(const char *name, const Tree *tree, const Tree *base_tree, const char *path);
void build_free(Build *build);
/* Tells whether there were any. */
bool builds_drop_unwanted(Checkout *checkout);
DEFINE_AUTO(Build, build_free)

void build_add_input(Build *build, const char *file);
void build_add_problem(Build *build, const char *file, int line, const char *message);
/* Takes `body` over. Borrowed until the next call. */
FileObject *build_add_object(Build *build, Json *body, const char *file);
/* Gives an incomplete build the objects that only its twin in `base` has, so that what could not be
 * read does not count as deleted. */
void build_complete(Build *build, const Checkout *base);

/* kustomize.c: fills each build. It fails only if the command has to end. */
bool kustomize_run(Builder *builder, Build *const *builds, size_t count, Error *err);

/* following.c: adds the builds of the Flux Kustomizations in `tree`, and lists the objects. */
bool following_run(Checkout *checkout, Builder *builder, const Tree *tree, Error *err);
