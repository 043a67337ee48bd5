/* keelson-render: does one job of keelson/base/render_protocol.h, confined from the start. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "chart_job.h"
#include "check_job.h"
#include "file_job.h"
#include "frames.h"
#include "keelson/base/arena_vector.h"
#include "keelson/sandbox/sandbox.h"
#include "keelson/value/yaml.h"
#include "name_patterns.h"
#include "search.h"
#include "windows.h"

enum {
    STATUS_USAGE = 2
};

static bool parse_manifest(Arena *arena, Span text, Error *err)
{
    Documents documents = {0};
    return manifest_add_stream(arena, &documents, NULL, text, err) &&
           frame_send_documents(&documents, false, err) &&
           frame_send_json(FRAME_DONE, map_new(arena), err);
}

static bool convert_document(Arena *arena, Span text, Error *err)
{
    Value value;
    if (!yaml_read(arena, text, NUMBERS_EXACT, &value, err))
        return false;
    Map *done = map_new(arena);
    map_put(done, "value", value);
    return frame_send_json(FRAME_DONE, done, err);
}

static bool serve(ChartJob *job, Error *err)
{
    Arena *arena = job->arena;
    for (Frame frame; frame_receive(arena, &frame, err);) {
        switch (frame.type) {
        case FRAME_VALUES:
            ARENA_PUSH(arena, &job->values_files, frame.payload);
            break;
        case FRAME_CHART:
            job->archive = frame.payload;
            break;
        case FRAME_RENDER:
            return chart_job_run(job, frame.payload, err);
        case FRAME_PARSE:
            return parse_manifest(arena, frame.payload, err);
        case FRAME_CONVERT:
            return convert_document(arena, frame.payload, err);
        case FRAME_SEARCH:
            return search_index(arena, frame.payload, err);
        case FRAME_MATCH:
            return name_patterns_match(arena, frame.payload, err);
        case FRAME_CHECK:
            return check_job_run(frame.payload, err);
        case FRAME_READ:
            return file_job_run(frame.payload, err);
        case FRAME_WINDOWS:
            return windows_find_opening(arena, frame.payload, err);
        case FRAME_HEALTH:
            return check_job_judge_health(frame.payload, err);
        default:
            return error_set(err, "the renderer did not expect a frame of type %u", frame.type);
        }
    }
    return false;
}

/* 0 if the arguments are wrong. */
static size_t memory_limit(int argc, char **argv)
{
    if (argc == 1)
        return SANDBOX_MEMORY_LIMIT;
    if (argc != 3 || strcmp(argv[1], "--memory") != 0 || !isdigit((unsigned char)argv[2][0]))
        return 0;
    char *end = NULL;
    unsigned long long bytes = strtoull(argv[2], &end, 10);
    return *end ? 0 : bytes < SANDBOX_MEMORY_LIMIT ? bytes : SANDBOX_MEMORY_LIMIT;
}

int main(int argc, char **argv)
{
    size_t memory = memory_limit(argc, argv);
    if (!memory) {
        fputs("Usage: " RENDER_PROGRAM " [--memory BYTES]\n", stderr);
        return STATUS_USAGE;
    }
    Arena arena = {0};
    ChartJob job = chart_job_new(&arena);
    Error err = {0};
    engine_preload();
    if (!sandbox_enter(memory, &err) || !serve(&job, &err))
        chart_job_send_failure(&job, err.message);
    frame_flush();
    _exit(EXIT_SUCCESS);
}
