#include "format/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "format/characters.h"
#include "tensor/float.h"

/* No double needs more digits than this to tell it from the midpoint to its neighbour. */
enum { DECISIVE_DIGITS = 770, EXACT_DIGITS = 15, EXACT_POWER = 22, HUGE_EXPONENT = 100000000 };

/* The number is `digits` times ten to the power `exponent`. */
typedef struct {
    char digits[DECISIVE_DIGITS + 32];
    int count;
    int64_t exponent;
} decimal;

static const char *read_digits(const char *text, decimal *number, bool after_point)
{
    for (; hlo_is_digit(*text); text++) {
        number->exponent -= after_point;
        if (number->count < DECISIVE_DIGITS) {
            if (number->count > 0 || *text != '0')
                number->digits[number->count++] = *text;
        } else {
            number->exponent++;
            if (*text != '0')
                number->digits[DECISIVE_DIGITS - 1] = '1';
        }
    }
    return text;
}

static const char *read_exponent(const char *text, decimal *number)
{
    if (*text != 'e' && *text != 'E')
        return text;
    const char *at = text + 1 + (text[1] == '+' || text[1] == '-');
    if (!hlo_is_digit(*at))
        return text;

    int64_t exponent = 0;
    for (; hlo_is_digit(*at); at++)
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + (*at - '0');
    number->exponent += text[1] == '-' ? -exponent : exponent;
    return at;
}

static double to_double(decimal *number)
{
    if (number->count == 0)
        return 0;
    /* One operation on two exact doubles rounds correctly. */
    if (number->count <= EXACT_DIGITS && number->exponent >= -EXACT_POWER && number->exponent <= EXACT_POWER) {
        double value = 0, scale = 1;
        for (int i = 0; i < number->count; i++)
            value = value * 10 + (number->digits[i] - '0');
        for (int64_t i = 0; i < llabs(number->exponent); i++)
            scale *= 10;
        return number->exponent < 0 ? value / scale : value * scale;
    }
    /* With no decimal point in it, the locale has no say. */
    number->digits[number->count] = '\0';
    hlo_append(number->digits, sizeof number->digits, "e%" PRId64, number->exponent);
    return strtod(number->digits, NULL);
}

const char *hlo_parse_double(const char *text, double *value)
{
    const char *at = text + (*text == '+' || *text == '-');
    decimal number;

    if (!hlo_is_digit(at[0]) && !(at[0] == '.' && hlo_is_digit(at[1])))
        return text;
    number.count = 0;
    number.exponent = 0;
    at = read_digits(at, &number, false);
    if (*at == '.')
        at = read_digits(at + 1, &number, true);
    at = read_exponent(at, &number);
    *value = *text == '-' ? -to_double(&number) : to_double(&number);
    return at;
}

/* Rounds a finite magnitude to `count` digits; the exponent is that of the first. */
static void round_to_digits(double magnitude, int count, decimal *number)
{
    char printed[48];
    const char *at = printed;

    (void)snprintf(printed, sizeof printed, "%.*e", count - 1, magnitude);
    for (number->count = 0; *at != 'e'; at++)
        if (hlo_is_digit(*at))
            number->digits[number->count++] = *at;
    number->exponent = strtol(at + 1, NULL, 10);
}

static hlo_text spell(const decimal *number, bool negative)
{
    bool scientific = number->exponent < -4 || number->exponent >= 16;
    int before_point = scientific ? 1 : (int)number->exponent + 1;
    hlo_text out = {""};
    char *at = out.text;

    if (negative)
        *at++ = '-';
    for (int i = before_point > 0 ? 0 : before_point - 1; i < number->count || i <= before_point; i++) {
        if (i == before_point)
            *at++ = '.';
        *at++ = (char)(i >= 0 && i < number->count ? number->digits[i] : '0');
    }
    if (scientific)
        hlo_append(out.text, sizeof out.text, "e%c%02d", number->exponent < 0 ? '-' : '+', abs((int)number->exponent));
    return out;
}

hlo_text hlo_float_text(hlo_dtype dtype, double value)
{
    hlo_text out = {""};
    decimal number;

    if (!isfinite(value)) {
        hlo_append(out.text, sizeof out.text, "%s%s", signbit(value) ? "-" : "", isnan(value) ? "nan" : "inf");
        return out;
    }
    for (int count = 1; count <= DBL_DECIMAL_DIG; count++) {
        double read_back = 0;
        round_to_digits(fabs(value), count, &number);
        out = spell(&number, signbit(value));
        hlo_parse_double(out.text, &read_back);
        if (hlo_float_encode(dtype, read_back) == hlo_float_encode(dtype, value))
            break;
    }
    return out;
}

bool hlo_next_listed_number(const char **cursor, int64_t *number)
{
    const char *at = *cursor;

    for (; *at && (*at < '0' || *at > '9'); at++)
        if ((*at == '}' || *at == '{') && at[1 + strspn(at + 1, " ")] == '}')
            return false;
    for (*number = 0; *at >= '0' && *at <= '9'; at++)
        *number = hlo_min(*number * 10 + (*at - '0'), INT32_MAX);
    *cursor = at;
    return *at != '\0';
}
