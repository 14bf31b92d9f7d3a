#include "base/diag.h"

#include <string.h>

typedef struct {
    char *at, *last;
} cursor;

static void put(cursor *out, char c)
{
    if (out->at < out->last)
        *out->at++ = c;
}

static void put_digits(cursor *out, unsigned long long value, unsigned base, int width)
{
    char digits[20];
    int count = 0;

    do {
        digits[count++] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    for (; width > count; width--)
        put(out, '0');
    while (count)
        put(out, digits[--count]);
}

/* `longs` counts the l's of the conversion. */
static long long take_signed(va_list *args, int longs)
{
    if (longs == 2)
        return va_arg(*args, long long);
    return longs ? va_arg(*args, long) : va_arg(*args, int);
}

static unsigned long long take_unsigned(va_list *args, int longs)
{
    if (longs == 2)
        return va_arg(*args, unsigned long long);
    return longs ? va_arg(*args, unsigned long) : va_arg(*args, unsigned);
}

/* Writes the conversion that `format` starts with, and returns its last character. */
static const char *put_conversion(cursor *out, const char *format, va_list *args)
{
    int width = 0, precision = -1, longs = 0;

    for (; *format >= '0' && *format <= '9'; format++)
        width = width * 10 + (*format - '0');
    if (*format == '.') {
        precision = va_arg(*args, int);
        format += 2;
    }
    for (; *format == 'l' || *format == 'z'; format++)
        longs += *format == 'l' || sizeof(size_t) == sizeof(long) ? 1 : 2;

    if (*format == 's') {
        for (const char *text = va_arg(*args, const char *); precision-- != 0 && *text; text++)
            put(out, *text);
    } else if (*format == 'd') {
        long long value = take_signed(args, longs);
        if (value < 0)
            put(out, '-');
        put_digits(out, value < 0 ? 0 - (unsigned long long)value : (unsigned long long)value, 10, width);
    } else if (*format == 'u' || *format == 'x') {
        put_digits(out, take_unsigned(args, longs), *format == 'x' ? 16 : 10, width);
    } else {
        put(out, (char)(*format == 'c' ? va_arg(*args, int) : *format));
    }
    return format;
}

void hlo_vappend(char *text, size_t size, const char *format, va_list args)
{
    cursor out = {text + strlen(text), text + size - 1};
    va_list rest;

    va_copy(rest, args);
    for (; *format; format++) {
        if (*format == '%')
            format = put_conversion(&out, format + 1, &rest);
        else
            put(&out, *format);
    }
    va_end(rest);
    *out.at = '\0';
}

void hlo_append(char *text, size_t size, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    hlo_vappend(text, size, format, args);
    va_end(args);
}

void hlo_report(hlo_diag *diag, uint32_t line, uint32_t column, const char *format, ...)
{
    va_list args;

    if (!diag)
        return;
    diag->line = line;
    diag->column = column;
    diag->message[0] = '\0';
    va_start(args, format);
    hlo_vappend(diag->message, sizeof diag->message, format, args);
    va_end(args);
}

void hlo_report_context(hlo_diag *diag, const char *format, ...)
{
    hlo_text context = {""};
    va_list args;

    if (!diag)
        return;
    va_start(args, format);
    hlo_vappend(context.text, sizeof context.text, format, args);
    va_end(args);

    size_t length = strlen(context.text);
    memmove(diag->message + length, diag->message, sizeof diag->message - length - 1);
    memcpy(diag->message, context.text, length);
    diag->message[sizeof diag->message - 1] = '\0';
}

void hlo_copy_options(void *to, size_t size, const void *from)
{
    size_t given = from ? *(const size_t *)from : 0;

    memset(to, 0, size);
    if (from)
        memcpy(to, from, given < size ? given : size);
}
