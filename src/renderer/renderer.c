#include "keelson/renderer/renderer.h"

#include <string.h>

#include "keelson/loop/confined.h"

enum {
    LOOKUP_LIMIT = 2000,
    OBJECT_LIMIT = 20000,
    SMALL_ARCHIVE = 384 << 10, /* a larger one is not worth a try with the small budget */
};

/* A request to render, or YAML to read. */
typedef struct {
    FrameType type;
    const RenderRequest *request;
    const Buffer *yaml;
    MemoryBudget *budget;
} Order;

typedef struct {
    const Order *order;
    Child *child;
    Rendering *rendering;
    bool exhausted; /* the child ran out of memory */
    size_t bytes;
    size_t footprint;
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
        json_free(document->list);
    }
    free(documents->items);
    *documents = (Documents){0};
}

void rendering_clear(Rendering *rendering)
{
    documents_clear(&rendering->documents);
    json_free(TAKE(rendering->report));
}

static void send_json(Child *child, FrameType type, const Json *json)
{
    AUTO(char) text = json_print(json);
    confined_send(child, type, text, strlen(text));
}

static bool receive_frame(Session *session, FrameHeader *header, Buffer *payload, Error *err)
{
    if (!confined_receive_header(session->child, header, err))
        return false;
    session->bytes += sizeof *header + header->length;
    if (session->bytes > RENDER_OUTPUT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "its output passed the limit of %d bytes",
                              RENDER_OUTPUT_LIMIT);
    MemoryBudget *budget = session->order->budget;
    if (!memory_budget_cover(budget, session->footprint + header->length, err) ||
        !confined_receive_payload(session->child, header, payload, err))
        return false;
    session->footprint += header->type == FRAME_TEXT ? payload->length : json_footprint(payload);
    return memory_budget_cover(budget, session->footprint, err);
}

static bool answer_lookup(Session *session, FrameType type, const Json *query, Error *err)
{
    const RenderRequest *request = session->order->request;
    if (!request || ++session->lookups > LOOKUP_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "it passed the limit of %d lookups", LOOKUP_LIMIT);
    SCOPED(Error) failure = {0};
    AUTO(Json) found = type == FRAME_RECALL
                           ? request->recall(query, request->recall_argument, &failure)
                           : request->lookup(query, request->argument, &failure);
    if (found)
        send_json(session->child, FRAME_FOUND, found);
    else
        confined_send(session->child, FRAME_LOOKUP_FAILED, failure.message,
                      strlen(failure.message));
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
    if (type == FRAME_LOOKUP || type == FRAME_RECALL)
        return answer_lookup(session, type, json, err);
    if ((type == FRAME_OBJECT && ++session->objects > OBJECT_LIMIT) ||
        documents->count > OBJECT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "its output passed the limit of %d objects",
                              OBJECT_LIMIT);

    if (type == FRAME_DOCUMENT)
        VECTOR_PUSH(documents, (Document){.source = text_copy(json_text(json, "source")),
                                          .text = text_copy(""),
                                          .from_crds = json_is_true(json, "fromCrds"),
                                          .objects = json_array()});
    else if (type == FRAME_OBJECT && last)
        json_append(last->objects, TAKE(json));
    else if (type == FRAME_LIST && last && !last->list)
        last->list = TAKE(json);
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

static void send_request(Child *child, const RenderRequest *request)
{
    AUTO(Json) release = json_build("{'name': %s, 'namespace': %s, 'revision': %d, 'upgrade': %b, "
                                    "'kubeVersion': %s, 'apiVersions': []}",
                                    request->name, request->namespace, request->revision,
                                    request->upgrade, request->kube_version);
    json_set_text(release, "build", request->build);
    VECTOR_EACH (api, request->apis)
        json_append(json_at(release, "apiVersions"), json_string(*api));
    json_set(release, "trackValues", json_boolean(request->track_values));
    json_set(release, "cheapKeys", json_boolean(request->makes_cheap_keys));
    json_set(release, "assignments", json_copy(request->assignments));
    json_set(release, "secretSources", json_copy(request->secret_sources));
    json_set(release, "patches", json_copy(request->patches));
    for (size_t i = 0; i < request->values_count; i++)
        confined_send(child, FRAME_VALUES, request->values[i].data, request->values[i].length);
    confined_send(child, FRAME_CHART, request->archive->data, request->archive->length);
    send_json(child, FRAME_RENDER, release);
}

static bool run_session(Session *session, size_t memory, Error *err)
{
    const Order *order = session->order;
    AUTO(Child) child = session->child =
        confined_start(memory, SECONDS(RENDER_TIME_LIMIT_SECONDS), err);
    if (!child)
        return false;
    if (order->request)
        send_request(child, order->request);
    else
        confined_send(child, order->type, order->yaml->data, order->yaml->length);
    bool collected = collect(session, err);
    session->exhausted = !collected && confined_ran_out_of_memory(child);
    return collected;
}

/* A child that finds the small budget too small is started again with the large one. */
static bool carry_out(const Order *order, Rendering *rendering, Error *err)
{
    for (;;) {
        size_t memory = memory_budget_for_renderer(order->budget);
        Session session = {order, .rendering = rendering};
        SCOPED(Error) failure = {0};
        if (run_session(&session, memory, &failure))
            return true;
        if (!session.exhausted)
            return error_move(err, &failure);
        if (!memory_budget_widen(order->budget, err))
            return false;
        if (memory == memory_budget_for_renderer(order->budget))
            return error_set_kind(err, ERROR_LIMIT, "%s. Render less%s", failure.message,
                                  memory ? ", or raise the operator's" : "");
        rendering_clear(rendering);
    }
}

bool renderer_render(const RenderRequest *request, Rendering *rendering, Error *err)
{
    if (request->archive->length > SMALL_ARCHIVE && !memory_budget_widen(request->budget, err))
        return false;
    return carry_out(&(Order){FRAME_RENDER, request, NULL, request->budget}, rendering, err);
}

bool renderer_parse(const char *yaml, MemoryBudget *budget, Documents *documents, Error *err)
{
    /* Documents are told apart at line feeds, so all but the first would go missing. */
    if (strstr(yaml, "\r---"))
        return error_set_kind(err, ERROR_INVALID,
                              "its lines end in CR alone; save it with LF or CRLF");
    const Buffer text = {(char *)yaml, strlen(yaml), 0};
    SCOPED(Rendering) rendering = {0};
    if (*yaml && !carry_out(&(Order){FRAME_PARSE, NULL, &text, budget}, &rendering, err))
        return false;
    *documents = TAKE(rendering.documents);
    return true;
}

Json *renderer_ask(FrameType type, const Json *question, MemoryBudget *budget, Error *err)
{
    SCOPED(Rendering) rendering = {0};
    SCOPED(Buffer) text = {0};
    json_write(&text, question);
    if (!carry_out(&(Order){type, NULL, &text, budget}, &rendering, err))
        return NULL;
    return TAKE(rendering.report);
}

Json *renderer_convert(const char *yaml, MemoryBudget *budget, Error *err)
{
    SCOPED(Rendering) rendering = {0};
    Buffer text = {(char *)yaml, strlen(yaml), 0};
    if (!carry_out(&(Order){FRAME_CONVERT, NULL, &text, budget}, &rendering, err))
        return NULL;
    Json *value = json_detach(rendering.report, "value");
    return value ? value : json_string(NULL);
}

Json *renderer_receive_answer(Child *child, size_t limit, Error *err)
{
    FrameHeader header;
    SCOPED(Buffer) payload = {0};
    if (!confined_receive_header(child, &header, err))
        return NULL;
    if (header.length > limit) {
        error_set_kind(err, ERROR_LIMIT, "its answer is past the limit of %zu MiB", limit >> 20);
        return NULL;
    }
    if (!confined_receive_payload(child, &header, &payload, err))
        return NULL;
    AUTO(Json) answer = json_parse_untrusted(&payload, &(size_t){0}, err);
    if (answer && header.type != FRAME_DONE) {
        error_set(err, "%s", json_text(answer, "message"));
        return NULL;
    }
    return TAKE(answer);
}
