/* The one door to a repository's servers. Every URL, whoever named it, is checked here against the
 * allowed prefixes, and only here is it decided who sees the credentials. */
#pragma once

#include "credentials.h"
#include "keelson/loop/url.h"
#include "keelson/source/repository.h"

typedef struct {
    const RepositoryRequest *request;
    Url base; /* see address_parse() */
    Credentials credentials;
    char *authorization; /* the header's value for the origin of `base`, or NULL */
    bool is_registry;
} Remote;

/* Reads the Secret. Nothing is sent to the repository yet. */
bool remote_open(Remote *remote, const RepositoryRequest *request, const SourceScope *scope,
                 Error *err);
void remote_clear(Remote *remote);
/* `credential` may be NULL, for none. */
void remote_authorize(Remote *remote, const char *scheme, const char *credential);

typedef struct {
    const Url *url;
    const char *header; /* one more "Name: value", or NULL */
    size_t limit;
    bool streamed; /* as in HttpRequest; the reader has to undo a Content-Encoding of gzip */
    bool is_login; /* the URL is a registry's token service, which is given the login */
} RemoteGet;

/* Zeroed means none. */
typedef struct {
    HttpTransfer *transfer; /* with its headers read */
    Url url;                /* after the redirects */
    bool left_origin;       /* it is not from the server that gets the credentials */
} Answer;

void answer_clear(Answer *answer);
DEFINE_SCOPED(Answer, answer_clear)

/* Follows redirects. Any other status is an answer. */
bool remote_get(const Remote *remote, const RemoteGet *get, Answer *answer, Error *err);
/* Fails unless the status is 200. No message quotes a body: it could be any server's. */
bool answer_check(const Answer *answer, Error *err);
/* Checks the status too. */
bool answer_read(const Answer *answer, Buffer *body, Error *err);
Json *answer_read_json(const Answer *answer, Error *err);
