#include "keelson/base/error.h"

#include "keelson/base/text.h"

static bool store(Error *err, ErrorKind kind, Buffer *message)
{
    if (err) {
        free(err->message);
        *err = (Error){.kind = kind, .message = buffer_take(message)};
    }
    return false;
}

bool error_set(Error *err, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    return store(err, ERROR_FAILED, &message);
}

bool error_set_kind(Error *err, ErrorKind kind, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    return store(err, kind, &message);
}

bool error_wrap(Error *err, const char *format, ...)
{
    if (!err)
        return false;
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (err->message)
        buffer_printf(&message, ": %s", err->message);
    free(err->message);
    err->message = buffer_take(&message);
    return false;
}

bool error_append(Error *err, const char *format, ...)
{
    if (!err)
        return false;
    SCOPED(Buffer) message = {0};
    if (err->message)
        buffer_append_text(&message, err->message);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    free(err->message);
    err->message = buffer_take(&message);
    return false;
}

bool error_copy(Error *err, const Error *from)
{
    Error copy = *from;
    copy.message = err ? text_copy(from->message) : NULL;
    return error_move(err, &copy);
}

bool error_move(Error *err, Error *from)
{
    if (err) {
        error_clear(err);
        *err = TAKE(*from);
    }
    return false;
}

void error_clear(Error *err)
{
    free(err->message);
    *err = (Error){0};
}

bool error_may_pass(const Error *err)
{
    return err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_CANCELLED;
}
