#include "parser.h"

#include "keelson/value/registry.h"
#include "literal.h"

static bool is_declared(const Parser *parser, Span name)
{
    for (size_t i = parser->variables.count; i > parser->first_variable; i--) {
        if (span_equal(parser->variables.items[i - 1], name))
            return true;
    }
    return name.length == 1;
}

static bool read_word(Parser *parser, Term *term)
{
    Span word = parser->token.text;
    if (span_is(word, "true") || span_is(word, "false")) {
        term->type = TERM_CONSTANT;
        term->constant = value_bool(word.data[0] == 't');
        return true;
    }
    term->type = span_is(word, "nil") ? TERM_NIL : TERM_FUNCTION;
    term->function = registry_find(parser->functions, word);
    return term->function || term->type == TERM_NIL ||
           parser_fail(parser, "function \"%.*s\" not defined", SPAN_FORMAT(word));
}

static bool read_number(Parser *parser, Term *term)
{
    Number *number = arena_new(parser->arena, sizeof *number);
    term->type = TERM_NUMBER;
    term->number = number;
    return literal_number(parser->token.text, number) ||
           parser_fail(parser, "illegal number syntax: %.*s", SPAN_FORMAT(parser->token.text));
}

/* Reads a term that is one token, and leaves that token unused. */
static bool read_simple_term(Parser *parser, Term *term)
{
    Span text = parser->token.text;
    switch (parser->token.type) {
    case TOKEN_DOT:
        term->type = TERM_DOT;
        return true;
    case TOKEN_VARIABLE:
        term->type = TERM_VARIABLE;
        term->variable = text;
        return is_declared(parser, text) ||
               parser_fail(parser, "undefined variable \"%.*s\"", SPAN_FORMAT(text));
    case TOKEN_WORD:
        return read_word(parser, term);
    case TOKEN_STRING:
        term->type = TERM_CONSTANT;
        return literal_string(parser->arena, text, &term->constant) ||
               parser_fail(parser, "invalid syntax in a quoted string");
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
        return read_number(parser, term);
    default:
        return parser_unexpected(parser, "operand");
    }
}

static void read_selectors(Parser *parser, Term *term)
{
    Selector **link = &term->selectors;
    do {
        *link = arena_new(parser->arena, sizeof **link);
        (*link)->name = span_from(parser->token.text, 1);
        link = &(*link)->next;
        parser_advance(parser);
    } while (parser->token.type == TOKEN_FIELD && !parser->token.after_space);
}

static bool is_literal(const Term *term)
{
    return term->type >= TERM_CONSTANT || (term->type == TERM_DOT && !term->selectors);
}

static bool read_term(Parser *parser, Term *term)
{
    term->source = parser->token.text;
    if (parser->token.type == TOKEN_FIELD) {
        term->type = TERM_DOT;
        read_selectors(parser, term);
    } else if (parser_accept(parser, TOKEN_LEFT_PARENTHESIS)) {
        if (!parser_descend(parser))
            return false;
        term->type = TERM_PIPELINE;
        term->pipeline =
            parser_read_pipeline(parser, "parenthesized pipeline", TOKEN_RIGHT_PARENTHESIS);
        if (!term->pipeline)
            return false;
        parser->depth--;
    } else if (read_simple_term(parser, term)) {
        parser_advance(parser);
    } else {
        return false;
    }
    if (parser->token.type == TOKEN_FIELD && !parser->token.after_space) {
        if (is_literal(term))
            return parser_fail(parser, "unexpected . after term %.*s", SPAN_FORMAT(term->source));
        read_selectors(parser, term);
    }
    term->source.length = (size_t)(parser->previous_end - term->source.data);
    return true;
}

static bool read_command(Parser *parser, Command *command, TokenType end)
{
    for (Term **link = &command->terms;; link = &(*link)->next) {
        *link = arena_new(parser->arena, sizeof **link);
        if (!read_term(parser, *link))
            return false;
        if (parser->token.type == end || parser_accept(parser, TOKEN_PIPE))
            return true;
        if (!parser->token.after_space)
            return parser_unexpected(parser, "operand");
    }
}

static bool read_declarations(Parser *parser, Pipeline *pipeline, const char *context)
{
    while (parser->token.type == TOKEN_VARIABLE) {
        Lexer ahead = parser->lexer;
        TokenType next = lexer_next(&ahead).type;
        if (next != TOKEN_DECLARE && next != TOKEN_ASSIGN && next != TOKEN_COMMA)
            break;
        if (next == TOKEN_COMMA && (pipeline->variable_count || strcmp(context, "range") != 0))
            return parser_fail(parser, "too many declarations in %s", context);
        pipeline->variables[pipeline->variable_count++] = parser->token.text;
        pipeline->assigns = next == TOKEN_ASSIGN;
        VECTOR_PUSH(&parser->variables, parser->token.text);
        parser_advance(parser);
        parser_advance(parser);
        if (next != TOKEN_COMMA)
            break;
        if (parser->token.type != TOKEN_VARIABLE)
            return parser_fail(parser, "range can only initialize variables");
    }
    return true;
}

static bool read_commands(Parser *parser, Pipeline *pipeline, TokenType end)
{
    for (Command **link = &pipeline->commands; parser->token.type != end; link = &(*link)->next) {
        *link = arena_new(parser->arena, sizeof **link);
        if (!read_command(parser, *link, end))
            return false;
        if (*link != pipeline->commands && is_literal((*link)->terms))
            return parser_fail(parser, "non executable command %.*s in pipeline",
                               SPAN_FORMAT((*link)->terms->source));
    }
    return true;
}

Pipeline *parser_read_pipeline(Parser *parser, const char *context, TokenType end)
{
    Pipeline *pipeline = arena_new(parser->arena, sizeof *pipeline);
    pipeline->source = parser->token.text;
    if (!read_declarations(parser, pipeline, context) || !read_commands(parser, pipeline, end))
        return NULL;
    if (!pipeline->commands) {
        parser_fail(parser, "missing value for %s", context);
        return NULL;
    }
    pipeline->source.length = (size_t)(parser->previous_end - pipeline->source.data);
    parser_advance(parser);
    return pipeline;
}
