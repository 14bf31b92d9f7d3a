/* How far one op of a right backend may stray: by its function, its precision_config and its algorithm. Every allowance
 * here is listed in docs/judging.md.
 *
 * A unit is the largest relative error of one rounding. Real roundings err by 0.42 units on average (the root mean
 * square), and noise that is spread evenly up to n units by 0.58 n. */
#include <float.h>

#include "oracle/judge/site.h"

/* Noise is 2.7 times as loud as real rounding, which leaves room for a compiler to regroup. In a narrow type that would
 * drown real faults, so there it is twice as loud, the least that statistics.h counts on. */
static const double WIDE_ROUNDING_UNITS = 2, NARROW_ROUNDING_UNITS = 1.5;

/* A narrow function that goes through f32 may use a cheap approximation there, of this many of f32's units. */
static const double BY_WAY_OF_F32_UNITS = 64;

enum { DIVISION_UNITS = 2, FUNCTION_UNITS = 4, TF32_BITS = 10, FAST_ACCUMULATOR_BITS = 13 };

/* In f32 and f64. Libraries build these from several roundings, and lose relative accuracy near a zero of the function.
 * Narrower types go through f32, so only their own rounding counts. */
static const struct {
    float units, floor;
} functions[HLO_OP_LIMIT] = {
    [HLO_OP_DIVIDE] = {DIVISION_UNITS, 0},
    [HLO_OP_SQRT] = {DIVISION_UNITS, 0},
    [HLO_OP_ERFC] = {16, 0},
    [HLO_OP_ERF_INV] = {16, 0},
    [HLO_OP_LGAMMA] = {16, 4},
    [HLO_OP_DIGAMMA] = {16, 4},
    [HLO_OP_POLYGAMMA] = {64, 0},
    [HLO_OP_ZETA] = {32, 0},
    [HLO_OP_BESSEL_I1E] = {16, 0},
};

/* Such an op mixes the parts of a complex operand, and so rounds several times. */
static bool mixes_parts(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return (opcode == HLO_OP_MULTIPLY || opcode == HLO_OP_SQUARE || opcode == HLO_OP_ABS || opcode == HLO_OP_SIGN ||
            opcode == HLO_OP_DIVIDE || hlo_ops[opcode].numeric == HLO_NUMERIC_APPROXIMATE) &&
           hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_COMPLEX);
}

double hlo_rounding_units(const hlo_format *format)
{
    return hlo_is_narrow(format) ? NARROW_ROUNDING_UNITS : WIDE_ROUNDING_UNITS;
}

/* A CPU has these as one routine in f32. Other functions may be spelled out in ops of the narrow type. */
static bool is_one_routine(hlo_opcode opcode)
{
    return opcode == HLO_OP_EXPONENTIAL || opcode == HLO_OP_LOG || opcode == HLO_OP_TANH || opcode == HLO_OP_ERF ||
           opcode == HLO_OP_SQRT || opcode == HLO_OP_SINE || opcode == HLO_OP_COSINE;
}

static double units_of(const hlo_site *site, const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_numeric numeric = hlo_ops[opcode].numeric;
    bool only_signs = (opcode == HLO_OP_ABS || opcode == HLO_OP_SIGN) && !mixes_parts(op);

    if ((numeric == HLO_NUMERIC_EXACT && opcode != HLO_OP_IOTA) || only_signs)
        return 0;
    if (!site->is_approximate || hlo_is_narrow(&site->format))
        return hlo_rounding_units(&site->format);
    if (mixes_parts(op))
        return numeric == HLO_NUMERIC_APPROXIMATE ? 2 * FUNCTION_UNITS : FUNCTION_UNITS;
    return functions[opcode].units > 0 ? functions[opcode].units : FUNCTION_UNITS;
}

void hlo_allow_for_function(hlo_site *site, const hlo_node *op, bool has_computed_operand, hlo_device device)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    double f32_unit = FLT_EPSILON / 2 / site->format.unit; /* in the site's own */

    /* Compilers multiply by a reciprocal in place of a division. */
    site->is_approximate =
        hlo_ops[opcode].numeric == HLO_NUMERIC_APPROXIMATE || opcode == HLO_OP_DIVIDE || mixes_parts(op);
    site->units = units_of(site, op);
    site->floor = functions[opcode].floor * (hlo_is_narrow(&site->format) ? functions[opcode].units * f32_unit : 1);
    site->is_alone = site->is_last && !has_computed_operand;
    if (site->is_alone && !site->is_approximate)
        site->units = 0;
    if (site->is_alone && hlo_is_narrow(&site->format) && device == HLO_DEVICE_CPU && is_one_routine(opcode))
        site->units = BY_WAY_OF_F32_UNITS * f32_unit;
}

static bool take_word(const char **text, const char *word)
{
    size_t length = strlen(word);

    if (strncmp(*text, word, length) != 0 || ((*text)[length] && (*text)[length] != '_'))
        return false;
    *text += length + ((*text)[length] == '_');
    return true;
}

/* One of the three types in a name such as dot_tf32_tf32_f32_x3. */
static bool take_format(const char **text, hlo_format *format)
{
    size_t length = strcspn(*text, "_");
    hlo_dtype dtype = hlo_dtype_named(*text, length);

    if (take_word(text, "tf32"))
        *format = hlo_format_with_bits(HLO_F32, TF32_BITS);
    else if (take_word(text, "any_f8"))
        *format = hlo_format_of(HLO_F8E5M2);
    else if (hlo_dtype_is(dtype, HLO_KIND_FLOAT) && take_word(text, hlo_dtype_name(dtype)))
        *format = hlo_format_of(dtype);
    else
        return false;
    return true;
}

/* With several passes, an operand is the sum of this many numbers of `format`. */
static hlo_format in_pieces(hlo_format format, int pieces)
{
    int bits = (DBL_MANT_DIG - format.dropped) * pieces - 1;

    if (pieces == 1)
        return format;
    return hlo_format_with_bits(HLO_F32, bits < FLT_MANT_DIG ? bits : FLT_MANT_DIG - 1);
}

/* An algorithm's name counts its products: two pieces of each operand make three, and three make six or nine. */
static int take_pieces(const char **text)
{
    if (take_word(text, "x3"))
        return 2;
    return take_word(text, "x6") || take_word(text, "x9") ? 3 : 1;
}

/* The formats of the two operands and of the accumulator, if the op names an algorithm. */
static bool read_algorithm(const hlo_node *op, hlo_format formats[3])
{
    if (hlo_opcode_of(op) != HLO_OP_DOT_GENERAL && hlo_opcode_of(op) != HLO_OP_RAGGED_DOT)
        return false;

    const char *text = hlo_attr_text(op, DOT_ALGORITHM);
    if (!take_word(&text, "dot") || !take_format(&text, &formats[0]) || !take_format(&text, &formats[1]) ||
        !take_format(&text, &formats[2]))
        return false;

    int pieces = take_pieces(&text);
    for (int i = 0; i < 2; i++)
        formats[i] = in_pieces(formats[i], pieces);
    if (take_word(&text, "fast_accum") && formats[2].dtype == HLO_F32)
        formats[2] = hlo_format_with_bits(HLO_F32, FAST_ACCUMULATOR_BITS);
    return true;
}

/* XLA goes by the higher of the two operands' precisions, and others by each operand's own. */
static int64_t precision_of(const hlo_node *op, int operand)
{
    hlo_list list = hlo_attr_list(op, hlo_opcode_of(op) == HLO_OP_CONVOLUTION ? CONV_PRECISION : DOT_PRECISION);

    return operand < list.count ? list.at[operand] : HLO_PRECISION_DEFAULT;
}

hlo_format hlo_operand_format(const hlo_node *op, int operand, hlo_dtype dtype, hlo_device device)
{
    hlo_format own = hlo_format_of(dtype), least = own, named[3];
    int64_t precision = precision_of(op, operand);

    if (read_algorithm(op, named))
        least = hlo_dtypes[dtype].bits > 8 ? named[operand] : own;
    else if (precision == HLO_PRECISION_HIGHEST || own.dtype == HLO_F64)
        least = own;
    else if (device == HLO_DEVICE_GPU || (device == HLO_DEVICE_ANY && precision == HLO_PRECISION_HIGH))
        least = hlo_format_with_bits(HLO_F32, TF32_BITS);
    else if (device != HLO_DEVICE_CPU)
        least = in_pieces(hlo_format_of(HLO_BF16), precision == HLO_PRECISION_HIGH ? 2 : 1);
    return least.dropped > own.dropped ? least : own;
}

hlo_format hlo_accumulator_format(const hlo_node *op, hlo_dtype result, hlo_device device)
{
    hlo_format own = hlo_format_of(result), named[3];

    if (read_algorithm(op, named))
        return named[2];
    if (hlo_is_contraction(hlo_opcode_of(op)) && hlo_is_narrow(&own) && device != HLO_DEVICE_ANY)
        return hlo_format_of(HLO_F32);
    return own;
}
