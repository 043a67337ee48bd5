/* Whatever is read as TOML can be written, and that can be read. */
#include "template/toml/toml.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(Arena) arena = {0};
    SCOPED(Buffer) text = {0};
    SCOPED(Error) err = {0};
    Value table;
    if (toml_read(&arena, (Span){(const char *)data, size}, &table, NULL) &&
        !(toml_write(&text, table, &err) &&
          toml_read(&arena, span_of_buffer(&text), &table, &err)) &&
        err.kind != ERROR_LIMIT)
        abort();
    return 0;
}
