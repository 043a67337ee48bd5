/* All that comes from a chart, a user or the cluster stands in a code span or a fenced block. There
 * it cannot be a link, a mention or HTML, and a fence longer than any in the text cannot be closed.
 */
#include "plan_findings.h"
#include "plan_lines.h"
#include "plan_text.h"

enum {
    COMMENT_LIMIT = 65000, /* in bytes; GitHub takes 65,536 characters */
    LAST_WORDS = 2000,     /* the room for saying what was cut, and for the common notes */
    LINE_LIMIT = 1000,
    SHORTEST_FENCE = 3,
    BLOCK_OVERHEAD = 200, /* for what stands around a block's lines, but for its title */
    SHORTEST_BLOCK = 600,
};

/* The table and the findings are written in the first of these that fits. */
typedef struct {
    size_t text_limit;
    Danger rows_down_to;
    size_t named; /* how many findings with one label a release lists; the rest are counted */
} Brevity;

static const Brevity brevities[] = {
    {4000, DANGER_NONE, SIZE_MAX},   {4000, DANGER_WARNING, SIZE_MAX},
    {300, DANGER_WARNING, SIZE_MAX}, {120, DANGER_WARNING, SIZE_MAX},
    {120, DANGER_WARNING, 10},       {60, DANGER_DELETION, 1},
};

typedef struct {
    const Json *plan;
    Danger danger;
    PlanLines lines;
    size_t size; /* of its block, if that is whole */
} Entry;

typedef VECTOR(Entry) Entries;

static void entries_clear(Entries *entries)
{
    VECTOR_EACH (entry, entries)
        plan_lines_clear(&entry->lines);
    free(entries->items);
}
DEFINE_SCOPED(Entries, entries_clear)

static char *one_line(const char *text, size_t limit)
{
    char *line = text_printable(text, limit);
    for (char *at = line; (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    return line;
}

static char *fence_for(const char *text, size_t shortest)
{
    size_t length = shortest;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        if (strspn(at, "`") >= length)
            length = strspn(at, "`") + 1;
    return memset(memory_new(length + 1), '`', length);
}

static void write_span(Buffer *out, const char *text, size_t limit)
{
    AUTO(char) line = one_line(text, limit);
    AUTO(char) fence = fence_for(line, 1);
    const char *padding = strchr(line, '`') || !*line ? " " : "";
    buffer_printf(out, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

/* A bar ends a cell even in a code span, and so it gives way to a broken one. */
static void write_cell(Buffer *out, const char *text, size_t limit)
{
    SCOPED(Buffer) barless = {0};
    for (const char *at = text; *at; at++)
        buffer_append(&barless, *at == '|' ? "\u00A6" : at, *at == '|' ? strlen("\u00A6") : 1);
    buffer_append_text(out, "| ");
    if (*text)
        write_span(out, barless.data, limit);
    buffer_append_text(out, " ");
}

static char *name_of(const Json *plan)
{
    return *json_text(plan, "release") ? text_copy(json_text(plan, "release")) : plan_title(plan);
}

static const char *verdict_of(const Json *plan)
{
    if (json_at(plan, "fetched"))
        return "**Not fetched**";
    if (json_text_is(plan, "error", "result"))
        return *json_text(plan, "release") ? "**Error**" : "**Not read**";
    if (json_text_is(plan, "refused", "result"))
        return "**Refused**";
    if (json_at(plan, "deletion"))
        return json_text_is(plan, "Uninstall", "deletion") ? "**Uninstalled**" : "Left running";
    return json_text_is(plan, "changes", "result") ? "Changes" : "No changes";
}

static void write_count(Buffer *out, size_t count, const char *stress)
{
    if (count)
        buffer_printf(out, "| %s%zu%s ", stress, count, stress);
    else
        buffer_append_text(out, "| ");
}

static void write_table(Buffer *out, const Entries *entries, const Brevity *brevity)
{
    size_t left_out = 0;
    buffer_append_text(out,
                       "| Release | Versions | Result | Created | Changed | Deleted | Retained |\n"
                       "|---|---|---|--:|--:|--:|--:|\n");
    VECTOR_EACH (entry, entries) {
        left_out += entry->danger > brevity->rows_down_to;
        if (entry->danger > brevity->rows_down_to)
            continue;
        AUTO(char) name = name_of(entry->plan);
        AUTO(char) versions = plan_versions(entry->plan);
        PlanCounts counts = plan_count(entry->plan);
        write_cell(out, name, brevity->text_limit);
        write_cell(out, versions, brevity->text_limit);
        buffer_printf(out, "| %s ", verdict_of(entry->plan));
        write_count(out, counts.created, "");
        write_count(out, counts.changed, "");
        write_count(out, counts.deleted, "**");
        write_count(out, counts.retained, "");
        buffer_append_text(out, "|\n");
    }
    if (left_out)
        buffer_printf(out, "| and %zu more, which are cut | | | | | | |\n", left_out);
}

static void write_findings(Buffer *out, const Entry *entry, const Brevity *brevity)
{
    SCOPED(PlanFindings) findings = plan_findings_make(entry->plan);
    AUTO(char) name = name_of(entry->plan);
    if (!findings.count)
        return;
    buffer_append_text(out, "\n");
    write_span(out, name, brevity->text_limit);
    const char *label = NULL;
    size_t count = 0;
    VECTOR_EACH (finding, &findings) {
        if (finding->is_repeated)
            continue;
        count = text_equal(finding->label, label) ? count + 1 : 1;
        label = finding->label;
        const PlanFinding *next = finding + 1;
        bool is_last = next == findings.items + findings.count || !text_equal(next->label, label);
        if (count == 1)
            buffer_printf(out, "\n- **%s:** ", label);
        else if (count <= brevity->named)
            buffer_append_text(out, ", ");
        if (count <= brevity->named)
            write_span(out, finding->text, brevity->text_limit);
        else if (is_last)
            buffer_printf(out, " and %zu more, which are cut", count - brevity->named);
    }
    buffer_append_text(out, "\n");
}

static void write_overview(Buffer *out, const Entries *entries)
{
    for (size_t i = 0; i < LENGTH(brevities); i++) {
        buffer_truncate(out, 0);
        write_table(out, entries, &brevities[i]);
        VECTOR_EACH (entry, entries)
            write_findings(out, entry, &brevities[i]);
        if (out->length + LAST_WORDS <= COMMENT_LIMIT)
            return;
    }
    const char *end = memrchr(out->data, '\n', COMMENT_LIMIT - LAST_WORDS);
    buffer_truncate(out, (size_t)(end - out->data));
    buffer_append_text(out,
                       "\n\n**The rest is cut, findings too.** `keelson plan` prints it all.\n");
}

/* A diff is coloured by the first column. */
static void write_line(Buffer *block, const PlanLine *line)
{
    AUTO(char) text = one_line(line->text, LINE_LIMIT);
    if (line->depth == 0)
        buffer_printf(block, "%s# %s\n", block->length ? "\n" : "", text);
    else
        buffer_printf(block, "%c%*s%s\n", line->sign ? line->sign : ' ', 4 * line->depth - 3, "",
                      text);
}

/* Markdown has no effect in a summary, so its title is HTML's. */
static void write_summary(Buffer *out, const Json *plan)
{
    AUTO(char) name =
        one_line(json_at(plan, "release") ? json_text(plan, "release") : "Notes", LINE_LIMIT);
    buffer_append_text(out, "\n<details><summary><code>");
    for (const char *at = name; *at; at++) {
        if (strchr("<>&\"@", *at))
            buffer_printf(out, "&#%d;", *at);
        else
            buffer_append_byte(out, *at);
    }
    buffer_append_text(out, "</code></summary>\n\n");
}

/* Writes nothing, and returns false, if not even its first lines fit. */
static bool write_block(Buffer *out, const Entry *entry, size_t room)
{
    SCOPED(Buffer) summary = {0};
    SCOPED(Buffer) block = {0};
    write_summary(&summary, entry->plan);
    size_t shown = 0, fences = 0;
    for (; shown < entry->lines.count; shown++) {
        size_t length = block.length;
        write_line(&block, &entry->lines.items[shown]);
        AUTO(char) own = fence_for(block.data + length, SHORTEST_FENCE);
        fences = 2 * strlen(own) > fences ? 2 * strlen(own) : fences;
        if (summary.length + block.length + fences + BLOCK_OVERHEAD > room) {
            buffer_truncate(&block, length);
            break;
        }
    }
    if (!shown)
        return false;
    AUTO(char) fence = fence_for(block.data, SHORTEST_FENCE);
    buffer_printf(out, "%s%sdiff\n%s%s\n", summary.data, fence, block.data, fence);
    if (shown < entry->lines.count)
        buffer_printf(
            out, "\n%zu more lines are cut, to fit in a comment; `keelson plan` prints them.\n",
            entry->lines.count - shown);
    buffer_append_text(out, "\n</details>\n");
    return true;
}

/* The most that a block may take, so that those which need less stay whole. */
static size_t fair_share(const Entries *entries, size_t room)
{
    for (size_t share = 0;;) {
        size_t spare = room, larger = 0;
        VECTOR_EACH (entry, entries) {
            larger += entry->size > share;
            spare -= entry->size > share ? 0 : entry->size;
        }
        if (!larger || spare / larger <= share)
            return share > SHORTEST_BLOCK ? share : SHORTEST_BLOCK;
        share = spare / larger;
    }
}

static void write_blocks(Buffer *out, const Entries *entries)
{
    size_t limit = COMMENT_LIMIT - LAST_WORDS, cut = 0;
    size_t share = fair_share(entries, limit > out->length ? limit - out->length : 0);
    VECTOR_EACH (entry, entries) {
        size_t left = limit > out->length ? limit - out->length : 0;
        cut += entry->lines.count && !write_block(out, entry, left < share ? left : share);
    }
    if (cut)
        buffer_printf(out,
                      "\nThe diffs of the last %zu release%s are cut, to fit in a comment; "
                      "`keelson plan` prints them.\n",
                      cut, PLURAL(cut));
}

static Entry make_entry(const Json *plan)
{
    Entry entry = {.plan = plan, .danger = plan_danger(plan), .lines = plan_lines_make(plan)};
    SCOPED(Buffer) whole = {0};
    entry.size = write_block(&whole, &entry, SIZE_MAX) ? whole.length + BLOCK_OVERHEAD : 0;
    return entry;
}

void plan_print_markdown(Json *plans)
{
    if (!json_first(plans)) {
        output_text("No release changes.\n");
        return;
    }
    AUTO(Json) common = plan_take_common_notes(plans);
    SCOPED(Entries) entries = {0};
    for (Danger danger = 0; danger <= DANGER_NONE; danger++)
        JSON_EACH (plan, plans)
            if (plan_danger(plan) == danger)
                VECTOR_PUSH(&entries, make_entry(plan));
    SCOPED(Buffer) out = {0};
    write_overview(&out, &entries);
    write_blocks(&out, &entries);
    SCOPED(Entries) notes = {0};
    VECTOR_PUSH(&notes, make_entry(common));
    write_block(&out, notes.items, COMMENT_LIMIT - out.length);
    output_text(out.data);
}
