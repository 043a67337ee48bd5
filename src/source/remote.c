#include "remote.h"

#include <string.h>

#include "address.h"

static const char *host_of(const Remote *remote)
{
    return strrchr(remote->base.origin, '/') + 1;
}

/* "HOST/PATH/NAME/", by which a Docker config may name the chart's login. */
static char *place_of(const Remote *remote)
{
    const char *url = json_text(remote->wanted, "url");
    const char *path =
        strchrnul(strstr(url, "://") ? strstr(url, "://") + strlen("://") : url, '/');
    return text_format("%s%s%s%s/", host_of(remote), path, text_ends_with(path, "/") ? "" : "/",
                       json_text(remote->wanted, "name"));
}

static bool read_secret(Remote *remote, const SourceScope *scope, Error *err)
{
    const char *name = json_text(remote->wanted, "secretRef", "name");
    if (!*name)
        return true;
    remote->secret = source_read_object(scope, "Secret", name, err);
    if (!remote->secret)
        return false;
    SCOPED(Error) failure = {0};
    AUTO(char) place = place_of(remote);
    if (credentials_read(&remote->credentials, remote->secret, place, &failure))
        return true;
    /* Its entries may be for the registries that the index points to. */
    if (failure.kind == ERROR_NOT_FOUND && !remote->is_registry)
        return true;
    error_move(err, &failure);
    return error_wrap(err, "Secret %s/%s", scope->namespace, name);
}

static bool read_address(Remote *remote, bool secure, Error *err)
{
    const char *url = json_text(remote->wanted, "url");
    remote->is_registry = address_is_registry(url);
    const char *query = remote->is_registry ? strchr(url, '\0') : strchrnul(url, '?');
    AUTO(char) address = text_format("%.*s", (int)(query - url), url);
    text_replace(&remote->query, query);
    return address_parse(&remote->base, address, secure, err);
}

static Digest digest_access(const Remote *remote, const char *address)
{
    const TextList *allowed = remote->request->allowed;
    AUTO(char) prefixes = allowed ? text_list_join(allowed, " ") : NULL;
    AUTO(Json) access =
        json_build("[%s, %s, %s, %j, %j]", address, remote->query, prefixes,
                   json_at(remote->secret, "data"), json_at(remote->secret, "stringData"));
    return json_digest(access);
}

static void open_cache(Remote *remote, const Json *keys)
{
    AUTO(Json) access =
        json_build("[%s, %s, %j]", remote->access.text, json_text(remote->wanted, "name"), keys);
    remote->cache = (Cache){
        .folder = remote->request->repositories->cache_folder,
        .limit = CACHE_LIMIT,
        .access = json_digest(access),
    };
}

static bool take_up_credentials(Remote *remote, Error *err)
{
    secret_texts_add(remote->request->secrets, remote->query + (*remote->query == '?'));
    secret_texts_add(remote->request->secrets, remote->credentials.password);
    secret_texts_add(remote->request->secrets, remote->credentials.basic);
    secret_texts_add(remote->request->secrets, remote->credentials.refresh_token);
    remote->access = digest_access(remote, remote->base.text);
    /* A registry says how it wants the login. */
    if (!remote->is_registry)
        remote_authorize(remote, "Basic", remote->credentials.basic);
    /* No public authority vouches for loopback, so without one from the Secret TLS cannot work. */
    else if (url_is_loopback(&remote->base) && !remote->credentials.authority.length)
        return read_address(remote, false, err);
    return true;
}

bool remote_open(Remote *remote, const RepositoryRequest *request, const SourceScope *scope,
                 const Json *keys, Error *err)
{
    *remote = (Remote){.request = request, .wanted = json_copy(request->wanted)};
    if (request->version) {
        json_set_text(remote->wanted, "version", request->version);
        json_remove(remote->wanted, "digest");
    }
    if (!read_address(remote, !json_is_true(remote->wanted, "plainHTTP"), err))
        return error_wrap(err, "spec.chart.repository.url");
    if (!read_secret(remote, scope, err) || !take_up_credentials(remote, err))
        return false;
    open_cache(remote, keys);
    return true;
}

bool remote_open_registry(Remote *remote, const Remote *repository, const Json *wanted, Error *err)
{
    *remote = (Remote){
        .request = repository->request,
        .wanted = json_copy(wanted),
        .secret = json_copy(repository->secret),
        .cache = repository->cache,
    };
    if (!read_address(remote, true, err))
        return error_set(err, "the index's URL cannot be used: %s", err->message);
    AUTO(char) place = place_of(remote);
    if (text_equal(host_of(remote), host_of(repository)))
        credentials_read(&remote->credentials, remote->secret, place, NULL);
    else
        credentials_read_for_other_host(&remote->credentials, remote->secret, place);
    return take_up_credentials(remote, err);
}

void remote_open_anonymous(Remote *remote, const RepositoryRequest *request, const char *identity)
{
    *remote = (Remote){.request = request};
    remote->access = digest_access(remote, identity);
    open_cache(remote, NULL);
}

void remote_clear(Remote *remote)
{
    json_free(remote->wanted);
    url_clear(&remote->base);
    free(remote->query);
    json_free(remote->secret);
    credentials_clear(&remote->credentials);
    free(remote->authorization);
    *remote = (Remote){0};
}

void remote_authorize(Remote *remote, const char *scheme, const char *credential)
{
    secret_texts_add(remote->request->secrets, credential);
    free(remote->authorization);
    remote->authorization = credential ? text_format("%s %s", scheme, credential) : NULL;
}

bool remote_take_turn(Remote *remote, bool for_index, Error *err)
{
    const char *chart = for_index ? "" : json_text(remote->wanted, "name");
    AUTO(char) lane = text_format("%s %s", remote->access.text, chart);
    return turn_take(&remote->turn, remote->request->repositories, lane, err);
}

bool remote_end_turn(Remote *remote, bool succeeded, const Error *err)
{
    turn_end(&remote->turn, succeeded ? NULL : err);
    return succeeded;
}
