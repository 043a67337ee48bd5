#include "keelson/value/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

/* 0.DIGITS times ten to the power `point`, without trailing zeros. Zero has no digits. */
typedef struct {
    char digits[24];
    int count;
    int point;
} Decimal;

static int digit_value(char digit)
{
    if (isdigit((unsigned char)digit))
        return digit - '0';
    return isalpha((unsigned char)digit) ? (digit | 0x20) - 'a' + 10 : 99;
}

/* An underscore stands between two digits, or between the base prefix and a digit. */
static bool separates_digits(Span text, size_t at, size_t prefix, int base)
{
    return at > 0 && (at == prefix || digit_value(text.data[at - 1]) < base) &&
           at + 1 < text.length && digit_value(text.data[at + 1]) < base;
}

static int detect_base(Span text, size_t *prefix)
{
    if (text.length < 2 || text.data[0] != '0')
        return 10;
    int letter = text.length > 2 ? text.data[1] | 0x20 : 0;
    *prefix = letter == 'x' || letter == 'o' || letter == 'b' ? 2 : 1;
    return letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
}

bool number_parse_uint(Span text, int base, uint64_t *number)
{
    bool underscores = base == 0;
    size_t prefix = 0;
    if (base == 0)
        base = detect_base(text, &prefix);
    uint64_t sum = 0;
    for (size_t at = prefix; at < text.length; at++) {
        if (text.data[at] == '_' && underscores && separates_digits(text, at, prefix, base))
            continue;
        int digit = digit_value(text.data[at]);
        if (digit >= base || __builtin_mul_overflow(sum, base, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (text.length)
        *number = sum;
    return text.length > 0;
}

static size_t sign_length(Span text)
{
    return text.length && (text.data[0] == '-' || text.data[0] == '+');
}

bool number_parse_int(Span text, int base, int64_t *number)
{
    uint64_t size = 0;
    if (!text.length || !number_parse_uint(span_from(text, sign_length(text)), base, &size))
        return false;
    bool negative = text.data[0] == '-';
    if (size > (uint64_t)INT64_MAX + negative)
        return false;
    *number = (int64_t)(negative ? -size : size);
    return true;
}

bool number_parse_float(Span text, double *number)
{
    if (!text.length)
        return false;
    size_t sign = sign_length(text);
    bool hexadecimal = text.length > sign + 2 && strncasecmp(text.data + sign, "0x", 2) == 0;
    SCOPED(Buffer) plain = {0};
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] != '_' ||
            !separates_digits(text, at, hexadecimal ? sign + 2 : 0, hexadecimal ? 16 : 10))
            buffer_append_byte(&plain, text.data[at]);
    }
    const char *start = buffer_text(&plain);
    if (isspace((unsigned char)*start) || (hexadecimal && !strpbrk(start, "pP")))
        return false;
    char *end = NULL;
    double parsed = strtod(start, &end);
    if (end != start + plain.length || (isnan(parsed) && plain.length != 3) ||
        (isinf(parsed) && (start[sign] | 0x20) != 'i'))
        return false;
    *number = parsed;
    return true;
}

static char *digits_before(char *end, uint64_t number)
{
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return end;
}

void number_print_uint(Buffer *out, uint64_t number)
{
    char room[20];
    char *start = digits_before(room + sizeof room, number);
    buffer_append(out, start, (size_t)(room + sizeof room - start));
}

void number_print_int(Buffer *out, int64_t number)
{
    if (number < 0)
        buffer_append_byte(out, '-');
    number_print_uint(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static Decimal shortest_decimal(double size, bool single)
{
    Decimal decimal = {0};
    char text[32];
    if (!single && size < 1e15 && size == floor(size)) {
        char *start = digits_before(text + sizeof text, (uint64_t)size);
        decimal.count = decimal.point = (int)(text + sizeof text - start);
        memcpy(decimal.digits, start, (size_t)decimal.count);
    } else {
        /* Up to DBL_DIG digits always come back from a normal double, padded with zeros. */
        for (decimal.count = single || size < DBL_MIN ? 1 : DBL_DIG;; decimal.count++) {
            snprintf(text, sizeof text, "%#.*e", (decimal.count - 1) % DBL_DECIMAL_DIG, size);
            if (decimal.count == DBL_DECIMAL_DIG ||
                (single ? strtof(text, NULL) : strtod(text, NULL)) == size)
                break;
        }
        decimal.digits[0] = text[0];
        memcpy(decimal.digits + 1, text + 2, (size_t)decimal.count - 1);
        decimal.point = (int)strtol(text + decimal.count + 2, NULL, 10) + 1;
    }
    while (decimal.count && decimal.digits[decimal.count - 1] == '0')
        decimal.count--;
    return decimal;
}

static void print_positional(Buffer *out, const Decimal *decimal)
{
    if (decimal->point <= 0) {
        buffer_append_text(out, "0.");
        span_append_fill(out, '0', (size_t)-decimal->point);
    }
    for (int i = 0; i < decimal->count || i < decimal->point; i++) {
        if (i > 0 && i == decimal->point)
            buffer_append_byte(out, '.');
        buffer_append(out, i < decimal->count ? &decimal->digits[i] : "0", 1);
    }
}

static void print_scientific(Buffer *out, const Decimal *decimal, char letter, int exponent_digits)
{
    buffer_append(out, decimal->count ? decimal->digits : "0", 1);
    if (decimal->count > 1)
        buffer_printf(out, ".%.*s", decimal->count - 1, decimal->digits + 1);
    buffer_printf(out, "%c%+.*d", letter, exponent_digits, decimal->point - 1);
}

static void print_shortest(Buffer *out, double size, char format, bool single)
{
    Decimal decimal = shortest_decimal(size, single);
    bool general = format == 'g' || format == 'G';
    if (format == 'f' || (general && decimal.point > -4 && decimal.point <= 6))
        print_positional(out, &decimal);
    else
        print_scientific(out, &decimal, isupper(format) ? 'E' : 'e', 2);
}

static void print_binary(Buffer *out, double size)
{
    int exponent = 0;
    frexp(size, &exponent);
    exponent = (size < DBL_MIN ? DBL_MIN_EXP : exponent) - DBL_MANT_DIG;
    buffer_printf(out, "%.0fp%+d", ldexp(size, -exponent), exponent);
}

/* Go keeps the leading digit at one, and writes two digits of exponent. */
static void print_hexadecimal(Buffer *out, double size, char format, int precision)
{
    int exponent = 1;
    double mantissa = size == 0 ? 0 : frexp(size, &exponent) * 2;
    size_t start = out->length;
    buffer_printf(out, format == 'x' ? "%.*a" : "%.*A", precision, mantissa);
    if (out->data[start + 2] == '2') {
        out->data[start + 2] = '1';
        exponent++;
    }
    buffer_truncate(out, out->length - 2);
    buffer_printf(out, "%+.2d", exponent - 1);
}

/* Writes the sign, or the whole of a number that is not finite. True if the digits are to follow.
 */
static bool print_sign(Buffer *out, double number)
{
    if (!isfinite(number))
        buffer_append_text(out, isnan(number) ? "NaN" : number < 0 ? "-Inf" : "+Inf");
    else if (signbit(number))
        buffer_append_byte(out, '-');
    return isfinite(number);
}

void number_print_float(Buffer *out, double number, char format, int precision)
{
    if (!print_sign(out, number))
        return;
    double size = fabs(number);
    if (format == 'b')
        print_binary(out, size);
    else if (format == 'x' || format == 'X')
        print_hexadecimal(out, size, format, precision);
    else if (precision < 0)
        print_shortest(out, size, format, false);
    else if (format == 'f')
        buffer_printf(out, "%.*f", precision, size);
    else if (format == 'e' || format == 'E')
        buffer_printf(out, format == 'e' ? "%.*e" : "%.*E", precision, size);
    else
        buffer_printf(out, format == 'g' ? "%.*g" : "%.*G", precision, size);
}

void number_print_float32(Buffer *out, double number)
{
    if (print_sign(out, (float)number))
        print_shortest(out, fabsf((float)number), 'g', true);
}

void number_print_json(Buffer *out, double number)
{
    double size = fabs(number);
    Decimal decimal = shortest_decimal(size, false);
    print_sign(out, number);
    if (size != 0 && (size < 1e-6 || size >= 1e21))
        print_scientific(out, &decimal, 'e', 1);
    else
        print_positional(out, &decimal);
}
