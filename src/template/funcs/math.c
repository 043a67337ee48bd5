/* Integer arithmetic, which wraps around as Go's does; rounding; and runs of numbers. */
#include "functions.h"

#include <math.h>

#include "keelson/value/number.h"

static bool to_int(Call *call)
{
    return call_return(call, value_int(convert_to_integer(call->args[0])));
}

static bool to_int64(Call *call)
{
    return call_return(call, value_int64(convert_to_integer(call->args[0])));
}

static bool to_float(Call *call)
{
    return call_return(call, value_float(convert_to_float(call->args[0])));
}

static bool parse_decimal(Call *call)
{
    return call_return(call, value_int(convert_decimal(call->args[0].string)));
}

static bool parse_octal(Call *call)
{
    Span text = {0};
    if (!convert_to_text(call, call->args[0], &text))
        return false;
    call->result = value_int64(0);
    number_parse_int(text, 8, &call->result.integer);
    return true;
}

static int64_t operate(int operation, int64_t a, int64_t b)
{
    switch (operation) {
    case '+':
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case '-':
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case '*':
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case '/':
        return b == -1 ? operate('-', 0, a) : a / b;
    case '%':
        return b == -1 ? 0 : a % b;
    case '>':
        return a > b ? a : b;
    default:
        return a < b ? a : b;
    }
}

/* The variant is the operation. */
static bool fold_integers(Call *call)
{
    int operation = call->function->variant;
    int64_t result = call->count ? convert_to_integer(call->args[0]) : 0;
    for (size_t i = 1; i < call->count; i++) {
        int64_t operand = convert_to_integer(call->args[i]);
        if (operand == 0 && (operation == '/' || operation == '%'))
            return error_set(call->err, "integer divide by zero");
        result = operate(operation, result, operand);
    }
    return call_return(call, value_int64(result));
}

static bool add_one(Call *call)
{
    return call_return(call, value_int64(operate('+', convert_to_integer(call->args[0]), 1)));
}

/* The variant is 1 for the largest and -1 for the smallest. Infinity beats NaN, which beats the
 * rest. */
static bool extreme_float(Call *call)
{
    double sign = call->function->variant;
    double best = sign * convert_to_float(call->args[0]);
    for (size_t i = 1; i < call->count && best != INFINITY; i++) {
        double next = sign * convert_to_float(call->args[i]);
        if (next > best || next == INFINITY || isnan(next) || (next == best && signbit(best)))
            best = next;
    }
    return call_return(call, value_float(sign * best));
}

static bool round_up(Call *call)
{
    return call_return(call, value_float(ceil(convert_to_float(call->args[0]))));
}

static bool round_down(Call *call)
{
    return call_return(call, value_float(floor(convert_to_float(call->args[0]))));
}

static bool round_to_places(Call *call)
{
    double threshold = call->count > 2 ? call->args[2].number : 0.5;
    double scale = pow(10, fabs((double)call->args[1].integer));
    if (call->args[1].integer < 0)
        scale = 1 / scale;
    double scaled = scale * convert_to_float(call->args[0]);
    double rounded = scaled - trunc(scaled) >= threshold ? ceil(scaled) : floor(scaled);
    return call_return(call, value_float(rounded / scale));
}

/* From `start` up or down to just before `stop`; empty if `step` leads away from it. */
static bool make_run(Call *call, int64_t start, int64_t stop, int64_t step)
{
    uint64_t count = 0;
    if (step > 0 && start < stop)
        count = ((uint64_t)stop - (uint64_t)start - 1) / (uint64_t)step + 1;
    else if (step < 0 && start > stop)
        count = ((uint64_t)start - (uint64_t)stop - 1) / -(uint64_t)step + 1;
    if (!call_check_list(call, count))
        return false;
    call->result = value_list(call->arena, &type_int_list, count);
    for (size_t i = 0; i < count; i++, start = operate('+', start, step))
        call->result.list.items[i] = value_int(start);
    return true;
}

static bool until(Call *call)
{
    return make_run(call, 0, call->args[0].integer, call->args[0].integer < 0 ? -1 : 1);
}

static bool until_step(Call *call)
{
    return make_run(call, call->args[0].integer, call->args[1].integer, call->args[2].integer);
}

/* The arguments are those of seq(1): [FIRST [STEP]] LAST. */
static bool sequence(Call *call)
{
    SCOPED(Buffer) text = {0};
    if (call->count == 0 || call->count > 3)
        return call_return_buffer(call, &text);
    int64_t first = call->count > 1 ? call->args[0].integer : 1;
    int64_t last = call->args[call->count - 1].integer;
    int64_t direction = last < first ? -1 : 1;
    if (!make_run(call, first, operate('+', last, direction),
                  call->count == 3 ? call->args[1].integer : direction))
        return false;
    for (size_t i = 0; i < call->result.list.count; i++) {
        buffer_append(&text, " ", i > 0);
        number_print_int(&text, call->result.list.items[i].integer);
    }
    return call_return_buffer(call, &text);
}

const Function math_functions[] = {
    {"int", "a", to_int, 0},
    {"int64", "a", to_int64, 0},
    {"float64", "a", to_float, 0},
    {"atoi", "s", parse_decimal, 0},
    {"toDecimal", "a", parse_octal, 0},
    {"add", "a*", fold_integers, '+'},
    {"add1", "a", add_one, 0},
    {"sub", "aa", fold_integers, '-'},
    {"mul", "aa*", fold_integers, '*'},
    {"div", "aa", fold_integers, '/'},
    {"mod", "aa", fold_integers, '%'},
    {"max", "aa*", fold_integers, '>'},
    {"biggest", "aa*", fold_integers, '>'},
    {"min", "aa*", fold_integers, '<'},
    {"maxf", "aa*", extreme_float, 1},
    {"minf", "aa*", extreme_float, -1},
    {"ceil", "a", round_up, 0},
    {"floor", "a", round_down, 0},
    {"round", "aif*", round_to_places, 0},
    {"until", "i", until, 0},
    {"untilStep", "iii", until_step, 0},
    {"seq", "i*", sequence, 0},
    {0},
};
