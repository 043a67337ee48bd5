/* Myers' search for the shortest edit. */
#include "keelson/base/line_diff.h"

enum {
    EDIT_LIMIT = 1000
};

typedef struct {
    const char *text;
    size_t length;
    bool is_changed;
} Line;

typedef VECTOR(Line) Lines;

static Lines split(const char *text)
{
    Lines lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] != '\0';
        VECTOR_PUSH(&lines, (Line){.text = text, .length = length});
        text += length;
    }
    return lines;
}

static bool are_equal(const Line *a, const Line *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* For `edits` edits and a diagonal, how many old lines the furthest path has passed. */
static long *reach_of(long *table, long edits, long diagonal)
{
    return &table[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

static bool ends_in_addition(long *table, long edits, long diagonal)
{
    return diagonal == -edits ||
           (diagonal != edits &&
            *reach_of(table, edits - 1, diagonal - 1) < *reach_of(table, edits - 1, diagonal + 1));
}

static void mark_path(long *table, long edits, long diagonal, Lines old, Lines new)
{
    for (; edits > 0; edits--) {
        bool adds = ends_in_addition(table, edits, diagonal);
        diagonal += adds ? 1 : -1;
        long passed = *reach_of(table, edits - 1, diagonal);
        (adds ? &new.items[passed - diagonal] : &old.items[passed])->is_changed = true;
    }
}

static bool search(long *table, Lines old, Lines new)
{
    long old_count = (long)old.count, new_count = (long)new.count;
    for (long edits = 0; edits < EDIT_LIMIT; edits++) {
        for (long diagonal = -edits; diagonal <= edits; diagonal += 2) {
            long x = 0;
            if (edits)
                x = ends_in_addition(table, edits, diagonal)
                        ? *reach_of(table, edits - 1, diagonal + 1)
                        : *reach_of(table, edits - 1, diagonal - 1) + 1;
            while (x < old_count && x - diagonal < new_count &&
                   are_equal(&old.items[x], &new.items[x - diagonal]))
                x++;
            *reach_of(table, edits, diagonal) = x;
            if (x == old_count && x - diagonal == new_count) {
                mark_path(table, edits, diagonal, old, new);
                return true;
            }
        }
    }
    return false;
}

static void mark_changes(Lines old, Lines new)
{
    for (; old.count && new.count &&are_equal(old.items, new.items); old.count--, new.count--) {
        old.items++;
        new.items++;
    }
    while (old.count && new.count &&
           are_equal(&old.items[old.count - 1], &new.items[new.count - 1])) {
        old.count--;
        new.count--;
    }
    long *table = memory_resize(NULL, (size_t)EDIT_LIMIT * (EDIT_LIMIT + 1) / 2, sizeof *table);
    bool is_found = old.count && new.count &&search(table, old, new);
    free(table);
    VECTOR_EACH (line, &old)
        line->is_changed |= !is_found;
    VECTOR_EACH (line, &new)
        line->is_changed |= !is_found;
}

static DiffLines interleave(const Lines *old, const Lines *new)
{
    DiffLines all = {0};
    for (size_t x = 0, y = 0; x < old->count || y < new->count;) {
        bool is_removed = x < old->count && old->items[x].is_changed;
        if (is_removed || y == new->count) {
            VECTOR_PUSH(&all, (DiffLine){.sign = '-', .number = y + 1, old->items[x++].text});
            continue;
        }
        const Line *line = &new->items[y++];
        x += !line->is_changed;
        VECTOR_PUSH(&all,
                    (DiffLine){.sign = line->is_changed ? '+' : ' ', .number = y, line->text});
    }
    return all;
}

static bool is_near_change(const DiffLines *all, size_t index, size_t context)
{
    for (size_t i = index > context ? index - context : 0; i < all->count && i <= index + context;
         i++)
        if (all->items[i].sign != ' ')
            return true;
    return false;
}

DiffLines line_diff(const char *before, const char *after, size_t context)
{
    Lines old = split(before), new = split(after);
    mark_changes(old, new);
    DiffLines all = interleave(&old, &new);
    DiffLines shown = {0};
    for (size_t i = 0, next = 0; i < all.count; i++) {
        if (!is_near_change(&all, i, context))
            continue;
        if (i != next)
            VECTOR_PUSH(&shown, (DiffLine){.sign = '@', .number = all.items[i].number, .text = ""});
        VECTOR_PUSH(&shown, all.items[i]);
        next = i + 1;
    }
    free(old.items);
    free(new.items);
    free(all.items);
    return shown;
}
