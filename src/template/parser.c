#include "parser.h"

#include "keelson/template/engine.h"
#include "keelson/value/registry.h"
#include "literal.h"

static void parser_clear(Parser *parser)
{
    free(parser->variables.items);
}
DEFINE_SCOPED(Parser, parser_clear)

void parser_describe_place(Buffer *out, const Source *source, const char *place, bool column)
{
    size_t line = 1;
    const char *line_start = source->text.data;
    for (const char *byte = line_start; byte < place; byte++) {
        if (*byte == '\n') {
            line++;
            line_start = byte + 1;
        }
    }
    buffer_printf(out, "%s:%zu", source->name, line);
    if (column)
        buffer_printf(out, ":%td", place - line_start);
}

void parser_advance(Parser *parser)
{
    parser->previous_end = parser->token.text.data + parser->token.text.length;
    parser->token = lexer_next(&parser->lexer);
}

bool parser_accept(Parser *parser, TokenType type)
{
    if (parser->token.type != type)
        return false;
    parser_advance(parser);
    return true;
}

bool parser_fail(const Parser *parser, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    parser_describe_place(&message, parser->source, parser->token.text.data, false);
    buffer_append_text(&message, "): ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    return error_set_kind(parser->err,
                          parser->depth > TEMPLATE_NESTING_LIMIT ? ERROR_LIMIT : ERROR_INVALID,
                          "parse error at (%s", message.data);
}

bool parser_unexpected(const Parser *parser, const char *context)
{
    Span text = parser->token.text;
    if (parser->token.type == TOKEN_ERROR)
        return parser_fail(parser, "%s", parser->lexer.problem);
    if (parser->token.type == TOKEN_END_OF_INPUT)
        return parser_fail(parser, "unexpected EOF: %s has no {{end}}", context);
    return parser_fail(parser, "unexpected <%.*s> in %s", text.length > 40 ? 40 : (int)text.length,
                       text.data, context);
}

bool parser_descend(Parser *parser)
{
    return ++parser->depth <= TEMPLATE_NESTING_LIMIT ||
           parser_fail(parser, "blocks and parentheses are past the nesting limit of %d",
                       TEMPLATE_NESTING_LIMIT);
}

static bool at_word(const Parser *parser, const char *word)
{
    return parser->token.type == TOKEN_WORD && span_is(parser->token.text, word);
}

static bool accept_word(Parser *parser, const char *word)
{
    return at_word(parser, word) && parser_accept(parser, TOKEN_WORD);
}

static bool expect_close(Parser *parser, const char *context)
{
    return parser_accept(parser, TOKEN_CLOSE) || parser_unexpected(parser, context);
}

static bool expect_end(Parser *parser, const char *context)
{
    return accept_word(parser, "end") ? expect_close(parser, "end")
                                      : parser_unexpected(parser, context);
}

static Node *new_node(Parser *parser, NodeType type)
{
    Node *node = arena_new(parser->arena, sizeof *node);
    node->type = type;
    node->source = parser->token.text;
    return node;
}

static bool read_name(Parser *parser, const char *context, Span *name)
{
    Value string = VALUE_NIL;
    if (parser->token.type != TOKEN_STRING ||
        !literal_string(parser->arena, parser->token.text, &string))
        return parser_unexpected(parser, context);
    parser_advance(parser);
    *name = string.string;
    return true;
}

static bool add_template(Parser *parser, Span name, const Node *body)
{
    Template *template = arena_new(parser->arena, sizeof *template);
    *template = (Template){name, parser->source, body, .is_blank = true};
    for (const Node *node = body; node && template->is_blank; node = node->next)
        template->is_blank = node->type == NODE_TEXT &&span_trim(node->source).length == 0;

    const Template *earlier = registry_find(parser->templates, name);
    if (!earlier || earlier->is_blank)
        registry_set(parser->templates, name, template);
    else if (!template->is_blank)
        return parser_fail(parser, "multiple definition of template \"%s\"", name.data);
    return true;
}

static bool read_list(Parser *parser, Node **first);

/* The body of a define or a block, which sees no variable and no loop around it. */
static bool read_definition(Parser *parser, Span name, const char *context)
{
    size_t outer_first = parser->first_variable;
    int outer_loops = TAKE(parser->loops);
    parser->first_variable = parser->variables.count;
    Node *body = NULL;
    if (!parser_descend(parser) || !read_list(parser, &body) || !expect_end(parser, context))
        return false;
    parser->depth--;
    parser->variables.count = parser->first_variable;
    parser->first_variable = outer_first;
    parser->loops = outer_loops;
    return add_template(parser, name, body);
}

static bool read_define(Parser *parser)
{
    Span name = {0};
    return read_name(parser, "define", &name) && expect_close(parser, "define") &&
           read_definition(parser, name, "define");
}

static bool read_template(Parser *parser, Node *node, const char *keyword)
{
    if (!read_name(parser, keyword, &node->template_name))
        return false;
    node->source.length = (size_t)(parser->previous_end - node->source.data);
    if (parser_accept(parser, TOKEN_CLOSE))
        return true;
    node->pipeline = parser_read_pipeline(parser, keyword, TOKEN_CLOSE);
    return node->pipeline;
}

static bool read_block(Parser *parser, Node *node, const char *keyword)
{
    if (!read_template(parser, node, keyword))
        return false;
    if (!node->pipeline)
        return parser_fail(parser, "missing value for block");
    return read_definition(parser, node->template_name, keyword);
}

static bool read_jump(Parser *parser, Node *node, const char *keyword)
{
    if (!parser->loops)
        return parser_fail(parser, "{{%.*s}} outside {{range}}", SPAN_FORMAT(node->source));
    return expect_close(parser, keyword);
}

static bool read_branches(Parser *parser, Node *node, const char *keyword)
{
    node->pipeline = parser_read_pipeline(parser, keyword, TOKEN_CLOSE);
    if (!node->pipeline)
        return false;
    parser->loops += node->type == NODE_RANGE;
    if (!read_list(parser, &node->body))
        return false;
    parser->loops -= node->type == NODE_RANGE;
    if (!accept_word(parser, "else"))
        return expect_end(parser, keyword);
    if (node->type == NODE_RANGE || !at_word(parser, keyword))
        return expect_close(parser, "else") && read_list(parser, &node->otherwise) &&
               expect_end(parser, keyword);

    /* "else if" and "else with" share the {{end}} of the first branch. */
    node->otherwise = new_node(parser, node->type);
    parser_advance(parser);
    return parser_descend(parser) && read_branches(parser, node->otherwise, keyword);
}

static bool read_control(Parser *parser, Node *node, const char *keyword)
{
    size_t variables = parser->variables.count;
    int depth = parser->depth;
    if (!parser_descend(parser) || !read_branches(parser, node, keyword))
        return false;
    parser->variables.count = variables;
    parser->depth = depth;
    return true;
}

static bool read_action(Parser *parser, Node *node)
{
    static const struct {
        const char *keyword;
        NodeType type;
        bool (*read)(Parser *parser, Node *node, const char *keyword);
    } actions[] = {
        {"if", NODE_IF, read_control},          {"with", NODE_WITH, read_control},
        {"range", NODE_RANGE, read_control},    {"template", NODE_TEMPLATE, read_template},
        {"block", NODE_TEMPLATE, read_block},   {"break", NODE_BREAK, read_jump},
        {"continue", NODE_CONTINUE, read_jump},
    };
    for (size_t i = 0; i < LENGTH(actions) && parser->token.type == TOKEN_WORD; i++) {
        if (accept_word(parser, actions[i].keyword)) {
            node->type = actions[i].type;
            return actions[i].read(parser, node, actions[i].keyword);
        }
    }
    node->pipeline = parser_read_pipeline(parser, "command", TOKEN_CLOSE);
    return node->pipeline;
}

/* Stops at the end of the input, or at the word of an {{end}} or an {{else}}. */
static bool read_list(Parser *parser, Node **first)
{
    for (Node **link = first; parser->token.type != TOKEN_END_OF_INPUT;) {
        if (parser->token.type == TOKEN_TEXT) {
            *link = new_node(parser, NODE_TEXT);
            parser_advance(parser);
        } else if (!parser_accept(parser, TOKEN_OPEN)) {
            return parser_unexpected(parser, "input");
        } else if (at_word(parser, "end") || at_word(parser, "else")) {
            break;
        } else if (parser->depth == 0 && accept_word(parser, "define")) {
            if (!read_define(parser))
                return false;
            continue;
        } else {
            *link = new_node(parser, NODE_ACTION);
            if (!read_action(parser, *link))
                return false;
        }
        link = &(*link)->next;
    }
    return true;
}

Map *parser_run(Arena *arena, const Source *source, const Map *functions, Error *err)
{
    SCOPED(Parser) parser = {arena,          source, functions,
                             map_new(arena), err,    .lexer.text = source->text};
    parser.token = lexer_next(&parser.lexer);
    Node *body = NULL;
    if (!read_list(&parser, &body))
        return NULL;
    if (parser.token.type != TOKEN_END_OF_INPUT) {
        parser_fail(&parser, "unexpected {{%.*s}}", SPAN_FORMAT(parser.token.text));
        return NULL;
    }
    return add_template(&parser, span_of(source->name), body) ? parser.templates : NULL;
}
