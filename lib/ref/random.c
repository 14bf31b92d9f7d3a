/* Random numbers, from the counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
 * rng_bit_generator lays their output out as XLA does. */
#include <float.h>
#include <math.h>

#include "math/math.h"
#include "ref/ref.h"

typedef struct {
    uint64_t low, high;
} bits128;

static uint64_t joined(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

static bits128 advanced(bits128 counter, uint64_t steps)
{
    return (bits128){counter.low + steps, counter.high + (counter.low + steps < steps)};
}

static uint32_t low_half(uint64_t word)
{
    return (uint32_t)word;
}

static uint32_t high_half(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

/* Threefry-2x32. Each round adds, rotates and mixes the two halves, and after every fourth the key is added in. */
static uint64_t threefry(uint64_t key, uint64_t counter)
{
    enum { ROUNDS = 20, ROUNDS_PER_KEY = 4, KEY_PARITY = 0x1BD11BDA };
    static const uint8_t rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    uint32_t keys[] = {low_half(key), high_half(key), low_half(key) ^ high_half(key) ^ KEY_PARITY};
    uint32_t a = low_half(counter) + keys[0], b = high_half(counter) + keys[1];

    for (uint32_t done = 1; done <= ROUNDS; done++) {
        int rotation = rotations[(done - 1) % HLO_COUNT(rotations)];
        a += b;
        b = (b << rotation | b >> (32 - rotation)) ^ a;
        if (done % ROUNDS_PER_KEY == 0) {
            uint32_t turn = done / ROUNDS_PER_KEY;
            a += keys[turn % HLO_COUNT(keys)];
            b += keys[(turn + 1) % HLO_COUNT(keys)] + turn;
        }
    }
    return joined(a, b);
}

/* Philox-4x32. Each round multiplies two of the four words, and mixes the products' upper halves into the others. */
static bits128 philox(uint64_t key, bits128 x)
{
    enum { ROUNDS = 10 };
    const uint64_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
    const uint32_t key_steps[] = {0x9E3779B9, 0xBB67AE85};

    for (int i = 0; i < ROUNDS; i++) {
        uint64_t p = low_half(x.low) * multipliers[0], q = low_half(x.high) * multipliers[1];
        x = (bits128){joined(high_half(q) ^ high_half(x.low) ^ low_half(key), low_half(q)),
                      joined(high_half(p) ^ high_half(x.high) ^ high_half(key), low_half(p))};
        key = joined(low_half(key) + key_steps[0], high_half(key) + key_steps[1]);
    }
    return x;
}

/* The first even dimension, else the first of the largest. */
static int paired_dimension(hlo_shape shape)
{
    int largest = 0;

    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] % 2 == 0)
            return d;
        largest = shape.dims[d] > shape.dims[largest] ? d : largest;
    }
    return largest;
}

/* Both fill `output`, and give how many counters they have used. An element narrower than 32 bits uses up 32.
 * Here the two halves of a block go to neighbours along one dimension. */
static uint64_t fill_with_threefry(const hlo_frame *frame, const hlo_view *output, uint64_t key, uint64_t counter)
{
    hlo_shape shape = output->shape;
    int d = paired_dimension(shape);
    size_t count = (size_t)shape.count, per_block = output->width == 8 ? 1 : 2;
    size_t size = shape.rank ? (size_t)shape.dims[d] : 1, blocks = (size + per_block - 1) / per_block;
    size_t inner = shape.rank ? (size_t)hlo_dims_product(shape, d + 1, shape.rank) : 1;

    for (size_t i = 0; i < count && !hlo_is_cancelled(frame->cancellation); i++) {
        size_t outer = i / inner / size, along = i / inner % size;
        size_t block = (outer * blocks + along / per_block) * inner + i % inner;
        uint64_t bits = threefry(key, counter + block);
        hlo_set_bits(shape.dtype, output->data, i, along % per_block ? high_half(bits) : bits);
    }
    return count ? count / size * blocks : 0;
}

static uint64_t fill_with_philox(const hlo_frame *frame, const hlo_view *output, uint64_t key, bits128 counter)
{
    size_t count = (size_t)output->shape.count, per_half = output->width == 8 ? 1 : 2;
    uint64_t used = 0;
    bits128 block = {0, 0};

    for (size_t i = 0; i < count && !hlo_is_cancelled(frame->cancellation); i++) {
        if (i % (2 * per_half) == 0)
            block = philox(key, advanced(counter, used++));
        uint64_t bits = i / per_half % 2 ? block.high : block.low;
        hlo_set_bits(output->shape.dtype, output->data, i, i % per_half ? high_half(bits) : bits);
    }
    return used;
}

/* The state is a key and a counter. A counter of one word has the key for Philox's upper half. */
hlo_status hlo_ref_rng_bit_generator(hlo_frame *frame, const hlo_node *op)
{
    hlo_view state = hlo_operand(frame, op, 0), next = hlo_result(frame, op, 0), output = hlo_result(frame, op, 1);
    size_t count = (size_t)state.shape.count, per_word = 8 / state.width;
    int64_t algorithm = hlo_attr_int(op, RNG_ALGORITHM);
    uint64_t words[3] = {0};

    for (size_t i = 0; i < count; i++)
        words[i / per_word] |= hlo_get_bits(state.shape.dtype, state.data, i) << i % per_word * 32;
    if (algorithm == HLO_THREE_FRY) {
        words[1] += fill_with_threefry(frame, &output, words[0], words[1]);
    } else {
        bits128 counter = {words[1], words[count / per_word == 3 ? 2 : 0]};
        counter = advanced(counter, fill_with_philox(frame, &output, words[0], counter));
        words[1] = counter.low;
        words[2] = counter.high;
    }
    for (size_t i = 0; i < count; i++)
        hlo_set_bits(next.shape.dtype, next.data, i, words[i / per_word] >> i % per_word * 32);
    return algorithm == HLO_DEFAULT_GENERATOR ? hlo_open_result(frame, "the DEFAULT algorithm") : HLO_OK;
}

/* The run's state, which then moves on. It starts where XLA:CPU's does. */
static bits128 draw(const hlo_frame *frame, uint64_t steps)
{
    const bits128 first_state = {0x7012395, 0};
    bits128 state = advanced(first_state, *frame->draws);

    *frame->draws += steps;
    return state;
}

hlo_status hlo_ref_rng_state(hlo_frame *frame, const hlo_node *op)
{
    bits128 state = draw(frame, (uint64_t)hlo_attr_int(op, RNG_DELTA));

    hlo_set_bits(HLO_U64, hlo_result(frame, op, 0).data, 0, state.low);
    hlo_set_bits(HLO_U64, hlo_result(frame, op, 0).data, 1, state.high);
    return hlo_open_result(frame, "the random state");
}

/* In [0, 1). */
static double fraction(uint64_t bits)
{
    return ldexp((double)(bits >> (64 - DBL_MANT_DIG)), -DBL_MANT_DIG);
}

/* Box and Muller's transform. */
static double standard_normal(bits128 bits)
{
    const double two_pi = 6.283185307179586;

    return sqrt(-2 * hlo_log(1 - fraction(bits.low))) * hlo_cos(two_pi * fraction(bits.high));
}

/* The range goes into 2^64 with a remainder. So many numbers would favour its low values, and are drawn again. */
static uint64_t uniform_below(uint64_t range, bits128 bits)
{
    if (range == 0)
        return 0;

    uint64_t remainder = (0 - range) % range;
    while (bits.low < remainder)
        bits = philox(0, bits);
    return bits.low % range;
}

static hlo_number sample(const hlo_node *op, hlo_number a, hlo_number b, bits128 bits)
{
    if (hlo_attr_int(op, RNG_DISTRIBUTION) == HLO_NORMAL)
        return (hlo_number){.r = a.r + b.r * standard_normal(bits)};
    if (hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_FLOAT))
        return (hlo_number){.r = a.r * (1 - fraction(bits.low)) + b.r * fraction(bits.low)};
    return (hlo_number){.i = (int64_t)((uint64_t)a.i + uniform_below((uint64_t)b.i - (uint64_t)a.i, bits))};
}

hlo_status hlo_ref_rng(hlo_frame *frame, const hlo_node *op)
{
    hlo_view first = hlo_operand(frame, op, 0), second = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    bool is_interval =
        hlo_attr_int(op, RNG_DISTRIBUTION) == HLO_UNIFORM && hlo_dtype_is(result.shape.dtype, HLO_KIND_FLOAT);
    hlo_number a, b;

    hlo_load(frame, &first, 0, 1, 1, &a);
    hlo_load(frame, &second, 0, 1, 1, &b);
    for (ptrdiff_t i = 0; i < result.shape.count && !hlo_is_cancelled(frame->cancellation); i++) {
        hlo_number x = sample(op, a, b, philox(0, draw(frame, 1)));
        hlo_store_at(frame, &result, i, 1, &x);
        hlo_load(frame, &result, i, 1, 1, &x);
        /* The interval lacks b. What rounds to it goes to a, which has only half a share of its own. */
        if (is_interval && (x.r >= b.r || x.r < a.r))
            hlo_store_at(frame, &result, i, 1, &a);
    }
    return hlo_open_result(frame, "random numbers");
}
