#include "keelson/renderer/file_reader.h"

#include "keelson/loop/confined.h"
#include "keelson/renderer/renderer.h"

enum {
    /* Then another child takes over, so that its limits hold for about one file. */
    BYTES_PER_CHILD = 8 << 20,
};

#define TIME_PER_CHILD SECONDS(RENDER_TIME_LIMIT_SECONDS)

void file_reader_clear(FileReader *reader)
{
    child_free(TAKE(*reader).child);
}

Json *file_reader_ask(FileReader *reader, const Json *question, const Buffer *text, Error *err)
{
    if (reader->bytes + text->length > BYTES_PER_CHILD ||
        clock_now() - reader->started > TIME_PER_CHILD)
        file_reader_clear(reader);
    if (!reader->child)
        *reader = (FileReader){.child = confined_start(0, 2 * TIME_PER_CHILD, err),
                               .started = clock_now()};
    if (!reader->child)
        return NULL;
    AUTO(char) asked = question ? json_print(question) : text_copy("{}");
    confined_send(reader->child, FRAME_READ, asked, strlen(asked));
    confined_send(reader->child, FRAME_PART, text->data, text->length);
    reader->bytes += text->length;
    Json *answer = renderer_receive_answer(reader->child, RENDER_OUTPUT_LIMIT, err);
    if (!answer)
        file_reader_clear(reader);
    return answer;
}
