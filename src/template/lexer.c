#include "lexer.h"

#include <ctype.h>

#include "keelson/value/rune.h"

static int byte_at(const Lexer *lexer, size_t at)
{
    return at < lexer->text.length ? (unsigned char)lexer->text.data[at] : -1;
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static bool has_pair(const Lexer *lexer, size_t at, const char pair[static 2])
{
    return byte_at(lexer, at) == pair[0] && byte_at(lexer, at + 1) == pair[1];
}

static size_t find_pair(const Lexer *lexer, size_t at, const char pair[static 2])
{
    for (; at < lexer->text.length; at++) {
        const char *first = memchr(lexer->text.data + at, pair[0], lexer->text.length - at);
        if (!first)
            break;
        at = (size_t)(first - lexer->text.data);
        if (has_pair(lexer, at, pair))
            return at;
    }
    return lexer->text.length;
}

static bool accept(Lexer *lexer, const char *bytes)
{
    int byte = byte_at(lexer, lexer->at);
    bool found = byte > 0 && strchr(bytes, byte);
    lexer->at += found;
    return found;
}

static void accept_run(Lexer *lexer, const char *bytes)
{
    while (accept(lexer, bytes))
        continue;
}

static bool accept_wide_letter(Span text, size_t *at)
{
    Rune rune = rune_next(text, at);
    return rune_is_letter(rune) || rune_is_digit(rune);
}

static bool accept_name(Lexer *lexer)
{
    Span text = lexer->text;
    size_t start = lexer->at;
    size_t end = start;
    for (size_t next = start; next < text.length; end = next) {
        unsigned char byte = (unsigned char)text.data[next];
        if (isalnum(byte) || byte == '_')
            next++;
        else if (byte < 0x80 || !accept_wide_letter(text, &next))
            break;
    }
    lexer->at = end;
    return end > start;
}

/* Takes "}}", or " -}}" and the white space after it. */
static bool accept_close(Lexer *lexer)
{
    size_t at = lexer->at;
    bool trims = is_space(byte_at(lexer, at)) && byte_at(lexer, at + 1) == '-';
    if (!has_pair(lexer, at + (trims ? 2 : 0), "}}"))
        return false;
    lexer->at += trims ? 4 : 2;
    while (trims && is_space(byte_at(lexer, lexer->at)))
        lexer->at++;
    return true;
}

static TokenType fail(Lexer *lexer, const char *problem)
{
    lexer->problem = problem;
    return TOKEN_ERROR;
}

static TokenType scan_name(Lexer *lexer, TokenType type)
{
    if (!accept_name(lexer) && type == TOKEN_FIELD)
        type = TOKEN_DOT;
    int next = byte_at(lexer, lexer->at);
    if (next < 0 || is_space(next) || (next && strchr(".,|:()", next)) ||
        has_pair(lexer, lexer->at, "}}"))
        return type;
    return fail(lexer, "bad character after a name");
}

static bool accept_number(Lexer *lexer)
{
    static const char decimal[] = "0123456789_";
    const char *digits = decimal;
    const char *exponent = "eE";
    accept(lexer, "+-");
    if (accept(lexer, "0") && accept(lexer, "xXoObB")) {
        int base = byte_at(lexer, lexer->at - 1) | 0x20;
        digits = base == 'x' ? "0123456789abcdefABCDEF_" : base == 'o' ? "01234567_" : "01_";
        exponent = base == 'x' ? "pP" : "";
    }
    accept_run(lexer, digits);
    if (accept(lexer, "."))
        accept_run(lexer, digits);
    if (accept(lexer, exponent)) {
        accept(lexer, "+-");
        accept_run(lexer, decimal);
    }
    accept(lexer, "i");
    return !accept_name(lexer);
}

static TokenType scan_number(Lexer *lexer)
{
    bool valid = accept_number(lexer);
    int next = byte_at(lexer, lexer->at);
    if (valid && (next == '+' || next == '-'))
        valid = accept_number(lexer) && byte_at(lexer, lexer->at - 1) == 'i';
    return valid ? TOKEN_NUMBER : fail(lexer, "bad number syntax");
}

static TokenType scan_quoted(Lexer *lexer, int mark)
{
    for (lexer->at++;; lexer->at++) {
        int byte = byte_at(lexer, lexer->at);
        if (byte == mark) {
            lexer->at++;
            return mark == '\'' ? TOKEN_CHARACTER : TOKEN_STRING;
        }
        if (byte == '\\' && mark != '`')
            byte = byte_at(lexer, ++lexer->at);
        if (byte < 0 || (byte == '\n' && mark != '`'))
            return fail(lexer, "unterminated quoted string");
    }
}

static TokenType scan_token(Lexer *lexer)
{
    static const TokenType signs[0x80] = {
        ['('] = TOKEN_LEFT_PARENTHESIS,
        [')'] = TOKEN_RIGHT_PARENTHESIS,
        ['|'] = TOKEN_PIPE,
        [','] = TOKEN_COMMA,
        ['='] = TOKEN_ASSIGN,
    };
    int byte = byte_at(lexer, lexer->at);
    if (byte < 0)
        return fail(lexer, "unclosed action");
    if (byte < 0x80 && signs[byte]) {
        lexer->at++;
        return signs[byte];
    }
    if (has_pair(lexer, lexer->at, ":=")) {
        lexer->at += 2;
        return TOKEN_DECLARE;
    }
    if (byte == '$' || (byte == '.' && !isdigit(byte_at(lexer, lexer->at + 1)))) {
        lexer->at++;
        return scan_name(lexer, byte == '$' ? TOKEN_VARIABLE : TOKEN_FIELD);
    }
    if (byte == '"' || byte == '`' || byte == '\'')
        return scan_quoted(lexer, byte);
    if (byte == '+' || byte == '-' || byte == '.' || isdigit(byte))
        return scan_number(lexer);
    if (accept_name(lexer))
        return scan_name(lexer, TOKEN_WORD);
    return fail(lexer, "unexpected character in action");
}

static Token next_in_action(Lexer *lexer)
{
    size_t before = lexer->at;
    for (;; lexer->at++) {
        size_t start = lexer->at;
        if (accept_close(lexer)) {
            lexer->in_action = false;
            return (Token){TOKEN_CLOSE, start > before, span_slice(lexer->text, start, start + 2)};
        }
        if (!is_space(byte_at(lexer, start))) {
            TokenType type = scan_token(lexer);
            return (Token){type, start > before, span_slice(lexer->text, start, lexer->at)};
        }
    }
}

Token lexer_next(Lexer *lexer)
{
    if (lexer->in_action)
        return next_in_action(lexer);
    for (;;) {
        size_t open = find_pair(lexer, lexer->at, "{{");
        bool trims = byte_at(lexer, open + 2) == '-' && is_space(byte_at(lexer, open + 3));
        Span text = span_slice(lexer->text, lexer->at, open);
        while (trims && text.length && is_space(text.data[text.length - 1]))
            text.length--;
        lexer->at = open;
        if (text.length || open == lexer->text.length)
            return (Token){text.length ? TOKEN_TEXT : TOKEN_END_OF_INPUT, false, text};

        Span mark = span_slice(lexer->text, open, open + 2);
        lexer->at += trims ? 4 : 2;
        lexer->in_action = !has_pair(lexer, lexer->at, "/*");
        if (lexer->in_action)
            return (Token){TOKEN_OPEN, false, mark};
        lexer->at = find_pair(lexer, lexer->at + 2, "*/");
        if (lexer->at == lexer->text.length)
            return (Token){fail(lexer, "unclosed comment"), false, mark};
        lexer->at += 2;
        if (!accept_close(lexer))
            return (Token){fail(lexer, "comment ends before closing delimiter"), false, mark};
    }
}
