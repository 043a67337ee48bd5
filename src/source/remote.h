/* A repository or a registry, with the login and the cache that one request has for it. */
#pragma once

#include "cache.h"
#include "credentials.h"
#include "keelson/loop/url.h"
#include "turns.h"

/* Zeroed means none. */
typedef struct {
    const RepositoryRequest *request;
    Json *wanted; /* the url, name, version and digest to look for here */
    Url base;     /* see address_parse() */
    char *query;  /* of the repository's URL, with its "?"; or "" */
    bool is_registry;
    Json *secret;
    Credentials credentials;
    char *authorization; /* the header's value for the origin of `base`, or NULL */
    Digest access;       /* stands for the address, the login and the allowed prefixes */
    Cache cache;
    Turn turn;
} Remote;

/* Reads the Secret. `keys` are those of `verify`, or NULL: what is cached has passed them. */
bool remote_open(Remote *remote, const RepositoryRequest *request, const SourceScope *scope,
                 const Json *keys, Error *err);
/* The registry that the index of `repository` points to. It shares that one's cache. */
bool remote_open_registry(Remote *remote, const Remote *repository, const Json *wanted, Error *err);
/* A server that takes no login. `identity` stands for whoever named it, in the cache. */
void remote_open_anonymous(Remote *remote, const RepositoryRequest *request, const char *identity);
void remote_clear(Remote *remote);
DEFINE_SCOPED(Remote, remote_clear)

/* `credential` may be NULL, for none. */
void remote_authorize(Remote *remote, const char *scheme, const char *credential);

/* Requests are made between these two. Those for an index share a lane by repository, and all
 * others by chart. remote_end_turn() returns `succeeded`. */
bool remote_take_turn(Remote *remote, bool for_index, Error *err);
bool remote_end_turn(Remote *remote, bool succeeded, const Error *err);
