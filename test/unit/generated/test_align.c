#include "align.h"
#include "unit.h"

/* In `text`, each generated value is between braces. */
static const struct {
    const char *text;
    const char *earlier;
    const char *found; /* joined by bars */
} cases[] = {
    {"{aB3dE6gH}", "what the user had set!", "what the user had set!"},
    {"db://u:{aB3dE6gH}@db", "db://u:Zy8xW5vU@db", "Zy8xW5vU"},
    {"db://u:{aB3dE6gH}@db", "db://u:p@ss word@db", "p@ss word"},
    {"db://admin:{aB3dE6gH}@other/x", "db://u:Zy8xW5vU@db", "Zy8xW5vU"},
    {"db://u:{aB3dE6gH}", "db://u:Zy8xW5vU@db", "Zy8xW5vU"},
    {"new-{aB3dE6gH}", "old-Zy8xW5vU", "Zy8xW5vU"},
    {"new-{aB3dE6gH}", "Zy8xW5vU", "Zy8xW5vU"},
    {"new-{aB3dE6gHaB3d}", "old-Zy8xW5vU", "Zy8xW5vU"},
    {"v2{aB3dE6gH}", "v1Zy8xW5vU", "Zy8xW5vU"},
    {"app-{aB3dE6gH}", "app-db-Zy8xW5vU", "Zy8xW5vU"},
    {"word={aB3d}\n", "word=Zy8xW5vU\nmore=1\n", "Zy8xW5vU"},
    {"{aB3d}{E6gH}", "Zy8xW5vU", "Zy8x|W5vU"},
    {"{aB3dE6gH},{bB3dE6gH},{cB3dE6gH}", "Zy8xW5vU,Yy8xW5vU", "Zy8xW5vU|Yy8xW5vU|"},
    {"new={aB3dE6gH}\nold={bB3dE6gH}\n", "old=Zy8xW5vU\n", "|Zy8xW5vU"},
    {"[b]\nword={aB3dE6gH}\n[a]\nword={bB3dE6gH}\n", "[a]\nword=Zy8xW5vU\n[b]\nword=Yy8xW5vU\n",
     "Yy8xW5vU|Zy8xW5vU"},
    {"own=Zy8xW5vU\nnew={aB3dE6gH}\n", "own=Zy8xW5vU\n", ""},
    {"new={aB3dE6gH}\n", "kind=postgres\n", ""},
    {"size=2\nport={31}\n", "size=10\nport=7\n", "7"},
};

TEST(test_a_value_is_found_by_the_text_around_it)
{
    for (size_t i = 0; i < LENGTH(cases); i++) {
        SCOPED(Buffer) text = {0};
        SCOPED(Buffer) found = {0};
        Hole holes[4] = {0};
        size_t count = 0;
        for (const char *at = cases[i].text; *at; at++) {
            if (*at == '{')
                holes[count] = (Hole){.start = text.length, .signs = ""};
            else if (*at == '}')
                holes[count++].end = text.length;
            else
                buffer_append_byte(&text, *at);
        }
        align_holes(span_of_buffer(&text), holes, count, span_of(cases[i].earlier));
        for (size_t j = 0; j < count; j++)
            buffer_printf(&found, "%s%.*s", j ? "|" : "", (int)holes[j].found.length,
                          holes[j].match ? holes[j].found.data : "");
        if (strcmp(buffer_text(&found), cases[i].found) != 0)
            fail_msg("%s: found \"%s\"", cases[i].text, buffer_text(&found));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_value_is_found_by_the_text_around_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
