#include "output.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE_LIMIT = 16 << 10,
    GAP = 3,
};

static const char *const colour_codes[] = {
    [COLOUR_BOLD] = "1", [COLOUR_RED] = "31", [COLOUR_GREEN] = "32", [COLOUR_YELLOW] = "33"};

static FILE *redirected;

static FILE *stream(void)
{
    return redirected ? redirected : stdout;
}

void output_redirect(FILE *file)
{
    redirected = file;
}

void output_text(const char *text)
{
    fputs(text, stream());
}

void output_progress(const char *doing, size_t done, size_t count)
{
    fputs("\r\x1b[K", stderr);
    if (doing)
        fprintf(stderr, "%s: %zu of %zu", doing, done, count);
}

void output_line(Colour colour, const char *format, ...)
{
    SCOPED(Buffer) line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    for (char *at = line.data; (at = strchr(at, '\n'));)
        *at = ' ';
    AUTO(char) text = text_printable(line.data, LINE_LIMIT);
    if (colour != COLOUR_PLAIN && isatty(fileno(stream())) && text_is_empty(getenv("NO_COLOR")))
        fprintf(stream(), "\x1b[%sm%s\x1b[0m\n", colour_codes[colour], text);
    else
        fprintf(stream(), "%s\n", text);
}

void output_json(const Json *json)
{
    AUTO(char) printed = json_print(json);
    AUTO(char) text = text_printable_json(printed);
    fprintf(stream(), "%s\n", text);
}

static int column_width(const TextList *cells, size_t columns, size_t column)
{
    size_t width = 0;
    for (size_t i = column; i < cells->count; i += columns)
        if (strlen(cells->items[i]) > width)
            width = strlen(cells->items[i]);
    return column + 1 < columns ? (int)width + GAP : 0;
}

void output_table(const TextList *cells, size_t columns)
{
    VECTOR(int) widths = {0};
    for (size_t column = 0; column < columns; column++)
        VECTOR_PUSH(&widths, column_width(cells, columns, column));
    for (size_t i = 0; columns && i < cells->count;) {
        SCOPED(Buffer) row = {0};
        VECTOR_EACH (width, &widths) {
            const char *cell = cells->items[i++];
            buffer_printf(&row, "%-*s", *width, *cell ? cell : "-");
        }
        output_line(COLOUR_PLAIN, "%s", buffer_text(&row));
    }
    free(widths.items);
}
