#include "registry_auth.h"

#include <string.h>
#include <strings.h>

#include "header_fields.h"

enum {
    TOKEN_ANSWER_LIMIT = 64 << 10
};

static bool has_scheme(const char *challenge, const char *scheme)
{
    return strncasecmp(challenge, scheme, strlen(scheme)) == 0;
}

/* The scope is not the challenge's, so that a registry cannot have Keelson ask a token service for
 * rights to anything else. */
static bool token_url(const Remote *remote, const char *challenge, Url *url, Error *err)
{
    AUTO(char) address = header_parameter(challenge, "realm");
    AUTO(char) service = header_parameter(challenge, "service");
    SCOPED(Url) realm = {0};
    if (!url_parse(&realm, &remote->base, address ? address : "", err))
        return error_set(err, "the registry's token service cannot be used: %s", err->message);
    if (url_is_secure(&remote->base) && !url_is_secure(&realm))
        return error_set(err, "the registry's token service, %s, is not HTTPS", realm.shown);

    AUTO(char) scope = text_format("repository:%s%s:pull", remote->base.path + strlen("/v2/"),
                                   json_text(remote->request->wanted, "name"));
    AUTO(char) text = text_copy(realm.text);
    if (service)
        kube_path_add(&text, "service", service);
    kube_path_add(&text, "scope", scope);
    return url_parse(url, NULL, text, err);
}

static bool fetch_token(Remote *remote, const char *challenge, Error *err)
{
    SCOPED(Url) url = {0};
    SCOPED(Answer) answer = {0};
    if (!token_url(remote, challenge, &url, err) ||
        !remote_get(remote, &(RemoteGet){&url, NULL, TOKEN_ANSWER_LIMIT, .is_login = true}, &answer,
                    err))
        return false;
    AUTO(Json) grant = answer_read_json(&answer, err);
    if (!grant)
        return false;
    const char *token = json_text(grant, *json_text(grant, "token") ? "token" : "access_token");
    if (!*token)
        return error_set(err, "%s gives no token", url.shown);
    remote_authorize(remote, "Bearer", token);
    return true;
}

bool registry_get(Remote *remote, const RemoteGet *get, Answer *answer, Error *err)
{
    if (!remote_get(remote, get, answer, err))
        return false;
    if (http_status(answer->transfer) != 401 || answer->left_origin)
        return true;
    const char *challenge = http_header(answer->transfer, "WWW-Authenticate");
    if (has_scheme(challenge, "Bearer"))
        return fetch_token(remote, challenge, err) && remote_get(remote, get, answer, err);
    if (!has_scheme(challenge, "Basic") || !remote->credentials.basic)
        return true;
    remote_authorize(remote, "Basic", remote->credentials.basic);
    return remote_get(remote, get, answer, err);
}
