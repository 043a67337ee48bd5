/* addf and its kin work in decimal, so that 0.1 and 0.2 make 0.3. */
#include "functions.h"

#include <math.h>

#include "keelson/value/number.h"
#include "openssl.h"

enum {
    QUOTIENT_PLACES = 16,
    DIGIT_LIMIT = 10000,
};

/* `digits` times ten to the power `exponent`. */
typedef struct {
    BIGNUM *digits;
    long exponent;
} Decimal;

static void decimal_clear(Decimal *decimal)
{
    BN_free(decimal->digits);
}
DEFINE_SCOPED(Decimal, decimal_clear)

static bool decimal_set(Decimal *decimal, double number, Error *err)
{
    if (!isfinite(number))
        return error_set(err, "cannot calculate with NaN or infinity");
    SCOPED(Buffer) text = {0};
    number_print_float(&text, number, 'e', -1);
    char *exponent = strchr(text.data, 'e');
    char *point = strchr(text.data, '.');
    decimal->exponent = strtol(exponent + 1, NULL, 10) - (point ? exponent - point - 1 : 0);
    *exponent = '\0';
    if (point)
        memmove(point, point + 1, strlen(point));
    openssl_require(BN_dec2bn(&decimal->digits, text.data));
    return true;
}

static double decimal_to_float(const Decimal *decimal)
{
    SCOPED(Buffer) text = {0};
    char *digits = BN_bn2dec(decimal->digits);
    openssl_require(digits);
    buffer_printf(&text, "%se%ld", digits, decimal->exponent);
    OPENSSL_free(digits);
    return strtod(text.data, NULL);
}

/* Keeps the value, with an exponent no higher than the given one. */
static void lower_exponent(Decimal *decimal, long exponent)
{
    for (; decimal->exponent > exponent; decimal->exponent--)
        openssl_require(BN_mul_word(decimal->digits, 10));
}

/* Rounds half away from zero. */
static void divide(Decimal *a, Decimal *b, BN_CTX *context)
{
    lower_exponent(a, b->exponent - QUOTIENT_PLACES);
    lower_exponent(b, a->exponent + QUOTIENT_PLACES);
    bool negative = BN_is_negative(a->digits) != BN_is_negative(b->digits);
    BN_set_negative(a->digits, false);
    BN_set_negative(b->digits, false);
    openssl_require(BN_lshift1(a->digits, a->digits) && BN_add(a->digits, a->digits, b->digits) &&
                    BN_lshift1(b->digits, b->digits) &&
                    BN_div(a->digits, NULL, a->digits, b->digits, context));
    BN_set_negative(a->digits, negative);
    a->exponent = -QUOTIENT_PLACES;
}

static bool operate(int operation, Decimal *result, double number, Error *err)
{
    SCOPED(Decimal) operand = {0};
    AUTO(BN_CTX) context = BN_CTX_new();
    openssl_require(context);
    if (!decimal_set(&operand, operation == '-' ? -number : number, err))
        return false;
    if (operation == '/' && number == 0)
        return error_set(err, "decimal division by 0");
    if (operation == '/') {
        divide(result, &operand, context);
    } else if (operation == '*') {
        openssl_require(BN_mul(result->digits, result->digits, operand.digits, context));
        result->exponent += operand.exponent;
    } else {
        lower_exponent(result, operand.exponent);
        lower_exponent(&operand, result->exponent);
        openssl_require(BN_add(result->digits, result->digits, operand.digits));
    }
    return (BN_num_bits(result->digits) * M_LN2 / M_LN10 <= DIGIT_LIMIT &&
            labs(result->exponent) <= DIGIT_LIMIT) ||
           error_set_kind(err, ERROR_LIMIT, "the result is past the limit of %d digits",
                          DIGIT_LIMIT);
}

static bool fold(Call *call, const Value *operands, size_t count)
{
    SCOPED(Decimal) result = {0};
    if (!decimal_set(&result, count ? convert_to_float(operands[0]) : 0, call->err))
        return false;
    for (size_t i = 1; i < count; i++) {
        if (!operate(call->function->variant, &result, convert_to_float(operands[i]), call->err))
            return false;
    }
    return call_return(call, value_float(decimal_to_float(&result)));
}

/* The variant is the operation. */
static bool fold_arguments(Call *call)
{
    return fold(call, call->args, call->count);
}

static bool with_one(Call *call)
{
    return fold(call, (Value[]){call->args[0], value_int(1)}, 2);
}

const Function decimal_functions[] = {
    {"addf", "a*", fold_arguments, '+'},  {"add1f", "a", with_one, '+'},
    {"subf", "aa*", fold_arguments, '-'}, {"mulf", "aa*", fold_arguments, '*'},
    {"divf", "aa*", fold_arguments, '/'}, {0},
};
