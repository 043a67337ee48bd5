/* Credentials that change while the program runs: token files and exec plugins. */
#include <string.h>
#include <unistd.h>

#include "connection.h"
#include "keelson/base/file.h"
#include "keelson/loop/child.h"

enum {
    CREDENTIAL_LIMIT = 1 << 20
};

#define TOKEN_FILE_LIFETIME MINUTES(1)
#define EXPIRY_MARGIN SECONDS(10)

static bool read_token_file(Connection *connection, Error *err)
{
    SCOPED(Buffer) token = {0};
    if (!file_read(&token, connection->config.token_file, CREDENTIAL_LIMIT, err))
        return error_wrap(err, "reading the token");
    buffer_truncate(&token, strcspn(buffer_text(&token), " \r\n"));
    text_replace(&connection->config.token, buffer_text(&token));
    connection->credentials_expire = clock_now() + TOKEN_FILE_LIFETIME;
    return true;
}

static void add_variable(TextList *environment, const char *variable)
{
    size_t name_length = strcspn(variable, "=") + 1;
    VECTOR_EACH (earlier, environment)
        if (strncmp(*earlier, variable, name_length) == 0)
            return;
    text_list_add(environment, variable);
}

static void make_environment(TextList *environment, const KubeConfig *config)
{
    AUTO(Json) request =
        json_build("{'apiVersion': %s, 'kind': 'ExecCredential', 'spec': {'interactive': false}}",
                   json_text(config->plugin, "apiVersion"));
    json_set(json_at(request, "spec"), "cluster", json_copy(config->plugin_cluster));
    AUTO(char) printed = json_print(request);
    VECTOR_PUSH(environment, text_format("KUBERNETES_EXEC_INFO=%s", printed));
    JSON_EACH (variable, json_at(config->plugin, "env"))
        VECTOR_PUSH(environment, text_format("%s=%s", json_text(variable, "name"),
                                             json_text(variable, "value")));
    for (char **variable = environ; *variable; variable++)
        add_variable(environment, *variable);
    VECTOR_PUSH(environment, NULL);
}

static Json *run_plugin(const KubeConfig *config, Error *err)
{
    SCOPED(TextList) arguments = {0};
    SCOPED(TextList) environment = {0};
    text_list_add(&arguments, json_text(config->plugin, "command"));
    json_read_texts(&arguments, json_at(config->plugin, "args"));
    VECTOR_PUSH(&arguments, NULL);
    make_environment(&environment, config);

    AUTO(Child) child = child_start(&(ChildCommand){.arguments = arguments.items,
                                                    .environment = environment.items,
                                                    .shares_stderr = true,
                                                    .has_no_input = true,
                                                    .timeout = MINUTES(2)},
                                    err);
    const char *hint = json_text(config->plugin, "installHint");
    if (!child && *hint)
        error_set(err, "%s\n\n%s", err ? err->message : "", hint);
    SCOPED(Buffer) output = {0};
    if (!child || !child_read(child, &output, CREDENTIAL_LIMIT, err) ||
        !child_await_exit(child, err))
        return NULL;
    ChildExit exit = child_exit(child);
    if (exit.status || exit.signal) {
        error_set(err, "it failed with exit status %d",
                  exit.signal ? 128 + exit.signal : exit.status);
        return NULL;
    }
    return json_parse_buffer(&output, err);
}

static void replace_pem(Buffer *pem, const char *text)
{
    if (!*text)
        return;
    buffer_clear(pem);
    buffer_append_text(pem, text);
}

static bool ask_plugin(Connection *connection, Error *err)
{
    KubeConfig *config = &connection->config;
    AUTO(Json) answer = run_plugin(config, err);
    if (!answer)
        return false;
    const Json *status = json_at(answer, "status");
    if (!*json_text(status, "token") && !*json_text(status, "clientKeyData"))
        return error_set(err, "it gave neither a token nor a client certificate");

    text_replace(&config->token, json_text(status, "token"));
    replace_pem(&config->transport.certificate, json_text(status, "clientCertificateData"));
    replace_pem(&config->transport.key, json_text(status, "clientKeyData"));
    time_t expiry = clock_parse_timestamp(json_text(status, "expirationTimestamp"));
    connection->credentials_expire =
        expiry ? clock_now() + SECONDS(expiry - time(NULL)) - EXPIRY_MARGIN : NEVER;
    return true;
}

bool credentials_renew(Connection *connection, Error *err)
{
    while (connection->renewing)
        if (!wait_queue_wait(&connection->renewed, NEVER, err))
            return false;
    if (clock_now() < connection->credentials_expire)
        return true;
    if (connection->config.token_file)
        return read_token_file(connection, err);
    if (!connection->config.plugin)
        return true;

    connection->renewing = true;
    bool renewed = ask_plugin(connection, err);
    connection->renewing = false;
    wait_queue_wake(&connection->renewed);
    return renewed || error_wrap(err, "the credential plugin %s",
                                 json_text(connection->config.plugin, "command"));
}
