/* The kubectl command that deletes an object, quoted so that it is safe to paste into a shell. */
#pragma once

/* Stands for the kubeconfig of another cluster, so that the command fails if it is pasted as it is.
 */
#define OTHER_KUBECONFIG "KUBECONFIG_OF_THAT_CLUSTER"

typedef struct {
    const char *resource;
    const char *name;
    const char *namespace; /* the rest may be NULL */
    const char *kubeconfig;
    const char *context;
} Deletion;

char *deletion_command(const Deletion *deletion);
