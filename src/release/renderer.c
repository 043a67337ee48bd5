#include "keelson/release/renderer.h"

#include <signal.h>
#include <string.h>

#include "keelson/base/file.h"
#include "keelson/base/render_protocol.h"
#include "keelson/loop/child.h"

enum {
    LOOKUP_LIMIT = 2000,
    OBJECT_LIMIT = 20000,
};

typedef struct {
    Child *child;
    const RenderRequest *request; /* NULL when parsing */
    Rendering *rendering;
    size_t bytes;
    size_t lookups;
    size_t objects;
    size_t values;
} Session;

void documents_clear(Documents *documents)
{
    VECTOR_EACH (document, documents) {
        free(document->source);
        free(document->text);
        json_free(document->objects);
    }
    free(documents->items);
    *documents = (Documents){0};
}

void rendering_clear(Rendering *rendering)
{
    documents_clear(&rendering->documents);
    json_free(TAKE(rendering->report));
}

static uint64_t starts;

uint64_t renderer_starts(void)
{
    return starts;
}

static Child *start_child(Error *err)
{
    starts++;
    AUTO(char) program = file_beside_program(RENDER_PROGRAM, err);
    if (!program)
        return NULL;
    char *arguments[] = {program, NULL};
    char *environment[] = {NULL};
#ifdef KEELSON_SANITIZE
    bool shares_stderr = true;
#else
    bool shares_stderr = false;
#endif
    return child_start(
        &(ChildCommand){arguments, environment, shares_stderr, SECONDS(RENDER_TIME_LIMIT_SECONDS)},
        err);
}

static void send_frame(Child *child, FrameType type, const char *payload, size_t length)
{
    child_write(child, &(FrameHeader){type, (uint32_t)length}, sizeof(FrameHeader));
    child_write(child, payload, length);
}

static void send_json(Child *child, FrameType type, const Json *json)
{
    AUTO(char) text = json_print(json);
    send_frame(child, type, text, strlen(text));
}

static bool explain_exit(Child *child, Error *err)
{
    ChildExit exit;
    if (!child_await_exit(child, &exit, err))
        return false;
    if (exit.signal == SIGXCPU)
        return error_set_kind(err, ERROR_LIMIT, "it passed its limit on CPU time");
    if (exit.signal)
        return error_set(err, "it crashed or was killed (%s)", strsignal(exit.signal));
    if (exit.status == MEMORY_EXHAUSTED_STATUS)
        return error_set_kind(err, ERROR_LIMIT, "it passed its memory limit");
    return error_set(err, "it ended early, with exit status %d", exit.status);
}

static bool receive_frame(Session *session, FrameHeader *header, Buffer *payload, Error *err)
{
    SCOPED(Buffer) bytes = {0};
    if (!child_read(session->child, &bytes, sizeof *header, err))
        return false;
    if (bytes.length < sizeof *header)
        return explain_exit(session->child, err);
    memcpy(header, bytes.data, sizeof *header);
    session->bytes += sizeof *header + header->length;
    if (session->bytes > RENDER_OUTPUT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "its output passed the limit of %d bytes",
                              RENDER_OUTPUT_LIMIT);
    if (!child_read(session->child, payload, header->length, err))
        return false;
    return payload->length == header->length || explain_exit(session->child, err);
}

static bool answer_lookup(Session *session, const Json *query, Error *err)
{
    if (!session->request || ++session->lookups > LOOKUP_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "it passed the limit of %d lookups", LOOKUP_LIMIT);
    SCOPED(Error) failure = {0};
    AUTO(Json) found = session->request->lookup(query, session->request->argument, &failure);
    if (found)
        send_json(session->child, FRAME_FOUND, found);
    else
        send_frame(session->child, FRAME_LOOKUP_FAILED, failure.message, strlen(failure.message));
    return true;
}

static bool take_frame(Session *session, FrameType type, Buffer *payload, Error *err)
{
    Documents *documents = &session->rendering->documents;
    Document *last = documents->count ? &documents->items[documents->count - 1] : NULL;
    if (type == FRAME_TEXT && last) {
        text_replace(&last->text, last->from_crds ? NULL : buffer_text(payload));
        return true;
    }
    AUTO(Json) json = json_parse_untrusted(payload, &session->values, err);
    if (!json)
        return false;
    if (type == FRAME_LOOKUP)
        return answer_lookup(session, json, err);
    if ((type == FRAME_OBJECT && ++session->objects > OBJECT_LIMIT) ||
        documents->count > OBJECT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "its output passed the limit of %d objects",
                              OBJECT_LIMIT);

    if (type == FRAME_DOCUMENT)
        VECTOR_PUSH(documents, (Document){text_copy(json_text(json, "source")), text_copy(""),
                                          json_is_true(json, "fromCrds"), json_array()});
    else if (type == FRAME_OBJECT && last)
        json_append(last->objects, TAKE(json));
    else if (type == FRAME_DONE || type == FRAME_FAILED)
        session->rendering->report = TAKE(json);
    else
        return error_set(err, "it sent a message out of turn");
    return true;
}

static bool collect(Session *session, Error *err)
{
    FrameHeader header = {0};
    while (!session->rendering->report) {
        SCOPED(Buffer) payload = {0};
        if (!receive_frame(session, &header, &payload, err) ||
            !take_frame(session, header.type, &payload, err))
            return error_wrap(err, "the renderer");
    }
    return header.type == FRAME_DONE ||
           error_set_kind(err, ERROR_INVALID, "%s",
                          json_text(session->rendering->report, "message"));
}

bool renderer_render(const RenderRequest *request, Rendering *rendering, Error *err)
{
    AUTO(Child) child = start_child(err);
    if (!child)
        return false;
    AUTO(Json) order = json_build("{'name': %s, 'namespace': %s, 'revision': %d, 'upgrade': %b, "
                                  "'kubeVersion': %s, 'apiVersions': []}",
                                  request->name, request->namespace, request->revision,
                                  request->upgrade, request->kube_version);
    VECTOR_EACH (api, request->apis)
        json_append(json_at(order, "apiVersions"), json_string(*api));
    for (size_t i = 0; i < request->values_count; i++)
        send_frame(child, FRAME_VALUES, request->values[i].data, request->values[i].length);
    send_frame(child, FRAME_CHART, request->archive->data, request->archive->length);
    send_json(child, FRAME_RENDER, order);
    return collect(&(Session){.child = child, .request = request, .rendering = rendering}, err);
}

static bool read_yaml(FrameType job, const char *yaml, size_t length, Rendering *rendering,
                      Error *err)
{
    AUTO(Child) child = start_child(err);
    if (!child)
        return false;
    send_frame(child, job, yaml, length);
    return collect(&(Session){.child = child, .rendering = rendering}, err);
}

bool renderer_parse_bytes(const Buffer *yaml, Documents *documents, Error *err)
{
    /* Documents are told apart at line feeds, so all but the first would go missing. */
    if (strstr(buffer_text(yaml), "\r---"))
        return error_set_kind(err, ERROR_INVALID,
                              "its lines end in CR alone; save it with LF or CRLF");
    SCOPED(Rendering) rendering = {0};
    if (yaml->length && !read_yaml(FRAME_PARSE, yaml->data, yaml->length, &rendering, err))
        return false;
    *documents = TAKE(rendering.documents);
    return true;
}

bool renderer_parse(const char *yaml, Documents *documents, Error *err)
{
    return renderer_parse_bytes(&(Buffer){(char *)yaml, strlen(yaml), 0}, documents, err);
}

Json *renderer_convert(const char *yaml, Error *err)
{
    SCOPED(Rendering) rendering = {0};
    if (!read_yaml(FRAME_CONVERT, yaml, strlen(yaml), &rendering, err))
        return NULL;
    Json *value = json_detach(rendering.report, "value");
    return value ? value : json_string(NULL);
}
