#include "formats.h"

#include "api/spec.h"

enum {
    /* So that an alert outlasts a few sends that fail, and a change of leader. */
    ALERT_PERIODS = 5
};

static char *title_of(const Notice *notice)
{
    return text_format("ChartRelease %s/%s: %s", notice->namespace, notice->name, notice->reason);
}

static Json *for_webhook(const Notice *notice)
{
    AUTO(char) release = text_format("%s/%s", notice->namespace, notice->name);
    AUTO(Json) chart = shape_write(&chart_id_shape, &notice->chart);
    return json_build("{'release': %s, 'reason': %s, 'severity': %s, 'message': %s, 'chart': %j, "
                      "'revision': %d, 'time': %s}",
                      release, notice->reason, severity_name(notice->severity), notice->message,
                      chart, notice->revision, notice->time.text);
}

/* The message stays within a code block, where it is neither a link nor a mention. */
static Json *for_slack(const Notice *notice)
{
    static const char *const escapes[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['`'] = "'"};
    AUTO(char) title = title_of(notice);
    SCOPED(Buffer) text = {0};
    buffer_printf(&text, "*%s*\n```\n", title);
    for (const char *at = notice->message; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte < LENGTH(escapes) && escapes[byte])
            buffer_append_text(&text, escapes[byte]);
        else
            buffer_append_byte(&text, *at);
    }
    buffer_append_text(&text, "\n```");
    return json_build("{'text': %s}", text.data);
}

/* Unlike a TextBlock, a TextRun is not read as Markdown. */
static Json *for_teams(const Notice *notice)
{
    static const char *const colours[SEVERITY_COUNT] = {"good", "warning", "attention"};
    AUTO(char) title = title_of(notice);
    return json_build(
        "{'type': 'message', 'attachments': [{'contentType': "
        "'application/vnd.microsoft.card.adaptive', "
        "'content': {'type': 'AdaptiveCard', 'version': '1.4', 'body': ["
        "{'type': 'RichTextBlock', 'inlines': [{'type': 'TextRun', 'text': %s, 'weight': 'bolder', "
        "'color': %s}]}, "
        "{'type': 'RichTextBlock', 'inlines': [{'type': 'TextRun', 'text': %s}]}]}}]}",
        title, colours[notice->severity], notice->message);
}

static Json *for_flux(const Notice *notice)
{
    return json_build("{'involvedObject': {'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': "
                      "%s, 'uid': %s}, "
                      "'severity': %s, 'timestamp': %s, 'message': %s, 'reason': %s, "
                      "'reportingController': 'keelson', 'metadata': {'keelson.dev/revision': %s}}",
                      RELEASE_API_VERSION, RELEASE_KIND, notice->namespace, notice->name,
                      notice->uid, notice->severity == SEVERITY_INFO ? "info" : "error",
                      notice->time.text, notice->message, notice->reason,
                      text_or_empty(notice->chart.version));
}

static Json *for_alertmanager(const Notice *notice)
{
    AUTO(char) title = title_of(notice);
    Timestamp end = clock_timestamp_of(time(NULL) + ALERT_PERIODS * ALERT_PERIOD / SECONDS(1));
    return json_build(
        "{'labels': {'alertname': %s, 'namespace': %s, 'name': %s, 'reason': %s, 'severity': %s}, "
        "'annotations': {'summary': %s, 'description': %s}, 'startsAt': %s, 'endsAt': %s}",
        notice->concern == CONCERN_READY ? "ChartReleaseNotReady" : "ChartReleaseUnhealthy",
        notice->namespace, notice->name, notice->reason, severity_name(notice->severity), title,
        notice->message, notice->time.text, end.text);
}

void format_end_alert(Json *alert)
{
    json_set_text(alert, "endsAt", clock_timestamp().text);
}

const Format *format_find(const char *type)
{
    static const Format formats[] = {
        {.type = "webhook", .write = for_webhook},
        {.type = "slack", .write = for_slack},
        {.type = "teams", .write = for_teams},
        {.type = "alertmanager", .write = for_alertmanager, .takes_alerts = true},
        {.type = "flux", .write = for_flux, .duplicate_status = 429},
    };
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (text_equal(type, formats[i].type))
            return &formats[i];
    return NULL;
}
