#include "yaml_lines.h"

#include <yaml.h>

#include "keelson/base/text.h"

DEFINE_SCOPED(yaml_parser_t, yaml_parser_delete)
DEFINE_SCOPED(yaml_document_t, yaml_document_delete)

static void open_parser(yaml_parser_t *parser, Span text)
{
    if (!yaml_parser_initialize(parser))
        memory_exhausted();
    yaml_parser_set_input_string(parser, (const yaml_char_t *)text.data, text.length);
}

static bool is_indented_by_tab(Span text, size_t line)
{
    for (; line > 0; line--)
        span_take(&text, '\n');
    for (size_t i = 0; i < text.length && strchr(" \t", text.data[i]); i++)
        if (text.data[i] == '\t')
            return true;
    return false;
}

size_t yaml_lines_explain(Span document, Error *failure)
{
    SCOPED(yaml_parser_t) parser;
    SCOPED(yaml_document_t) parsed = {0};
    open_parser(&parser, document);
    if (failure->kind == ERROR_LIMIT || yaml_parser_load(&parser, &parsed))
        return yaml_lines_before_content(document);
    size_t line = parser.problem_mark.line;
    for (size_t i = 0; parser.error == YAML_READER_ERROR && i < parser.problem_offset; i++)
        line += document.data[i] == '\n';
    /* What is left open is noticed only later. */
    bool is_open = parser.context && parser.context_mark.line < line &&
                   (strstr(parser.context, "quoted") || strstr(parser.context, "flow") ||
                    strstr(parser.context, "simple key"));
    if (is_indented_by_tab(document, line))
        error_set(failure, "a tab is used for indentation, and YAML takes only spaces");
    else
        error_set(failure, "%s%s%s", text_or_empty(parser.problem), parser.context ? " " : "",
                  text_or_empty(parser.context));
    return is_open && !is_indented_by_tab(document, line) ? parser.context_mark.line : line;
}

size_t yaml_lines_before_content(Span document)
{
    size_t count = 0;
    for (; document.length > 0; count++) {
        Span line = span_trim(span_take(&document, '\n'));
        if (line.length > 0 && line.data[0] != '#')
            break;
    }
    return count;
}

static const char *text_of(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Sets `*line`, unless that is NULL, to where its key is. */
static yaml_node_t *member_of(yaml_document_t *document, const yaml_node_t *node, const char *key,
                              size_t *line)
{
    if (!node || node->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(document, pair->key);
        if (!text_equal(text_of(name), key))
            continue;
        if (line)
            *line = name->start_mark.line;
        return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

static yaml_node_t *element_of(yaml_document_t *document, const yaml_node_t *node, int64_t index,
                               size_t *line)
{
    if (node->type != YAML_SEQUENCE_NODE || index < 0 ||
        index >= node->data.sequence.items.top - node->data.sequence.items.start)
        return NULL;
    yaml_node_t *element = yaml_document_get_node(document, node->data.sequence.items.start[index]);
    *line = element->start_mark.line;
    return element;
}

static size_t follow(yaml_document_t *document, Value keys)
{
    const yaml_node_t *node = yaml_document_get_root_node(document);
    size_t line = node->start_mark.line;
    for (size_t i = 0; node && value_kind(keys) == KIND_LIST && i < keys.list.count; i++) {
        Value key = keys.list.items[i];
        node = value_kind(key) == KIND_STRING ? member_of(document, node, key.string.data, &line)
                                              : element_of(document, node, key.integer, &line);
    }
    return line + 1;
}

static const char *asked(const Map *question, const char *key)
{
    Value value = map_get(question, key);
    return value_kind(value) == KIND_STRING ? value.string.data : "";
}

/* 0 for another kind of object; the more of the name it has, the higher. */
static size_t likeness(yaml_document_t *document, const Map *question)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const char *name =
        text_of(member_of(document, member_of(document, root, "metadata", NULL), "name", NULL));
    if (!text_equal(text_of(member_of(document, root, "kind", NULL)), asked(question, "kind")))
        return 0;
    return 1 + (strstr(asked(question, "name"), name) ? strlen(name) : 0);
}

size_t yaml_lines_find(Span file, const Map *question)
{
    SCOPED(yaml_parser_t) parser;
    open_parser(&parser, file);
    for (size_t line = 1, best = 0;;) {
        SCOPED(yaml_document_t) document = {0};
        if (!yaml_parser_load(&parser, &document) || !yaml_document_get_root_node(&document))
            return line;
        size_t own = likeness(&document, question);
        if (own > best)
            line = follow(&document, map_get(question, "keys"));
        best = own > best ? own : best;
    }
}
