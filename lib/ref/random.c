/* Random numbers, from the counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
 * rng_bit_generator lays their output out as XLA does. */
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

/* Threefry-2x32 with 20 rounds. */
static uint64_t threefry(uint64_t key, uint64_t counter)
{
    static const uint8_t rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    uint32_t keys[] = {(uint32_t)key, (uint32_t)(key >> 32), (uint32_t)(key ^ key >> 32 ^ 0x1BD11BDA)};
    uint32_t a = (uint32_t)counter + keys[0], b = (uint32_t)(counter >> 32) + keys[1];

    for (uint32_t done = 1; done <= 20; done++) {
        int rotation = rotations[(done - 1) % 8];
        a += b;
        b = (b << rotation | b >> (32 - rotation)) ^ a;
        if (done % 4 == 0) {
            a += keys[done / 4 % 3];
            b += keys[(done / 4 + 1) % 3] + done / 4;
        }
    }
    return joined(a, b);
}

/* Philox-4x32 with 10 rounds. */
static bits128 philox(uint64_t key, bits128 x)
{
    for (int i = 0; i < 10; i++) {
        uint64_t p = (x.low & UINT32_MAX) * 0xD2511F53, q = (x.high & UINT32_MAX) * 0xCD9E8D57;
        x = (bits128){joined((uint32_t)((q ^ x.low) >> 32 ^ key), (uint32_t)q),
                      joined((uint32_t)((p ^ x.high ^ key) >> 32), (uint32_t)p)};
        key = joined((uint32_t)key + 0x9E3779B9, (uint32_t)(key >> 32) + 0xBB67AE85);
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
        size_t along = i / inner % size, block = (i / inner / size * blocks + along / per_block) * inner + i % inner;
        hlo_set_bits(shape.dtype, output->data, i, threefry(key, counter + block) >> along % per_block * 32);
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
        hlo_set_bits(output->shape.dtype, output->data, i,
                     (i / per_half % 2 ? block.high : block.low) >> i % per_half * 32);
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
    bits128 state = advanced((bits128){0x7012395, 0}, *frame->draws);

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
    return ldexp((double)(bits >> 11), -53);
}

/* Box and Muller's transform. */
static double standard_normal(bits128 bits)
{
    return sqrt(-2 * hlo_log(1 - fraction(bits.low))) * hlo_cos(6.283185307179586 * fraction(bits.high));
}

static hlo_number sample(const hlo_node *op, hlo_number a, hlo_number b, bits128 bits)
{
    if (hlo_attr_int(op, RNG_DISTRIBUTION) == HLO_NORMAL)
        return (hlo_number){.r = a.r + b.r * standard_normal(bits)};
    if (hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_FLOAT))
        return (hlo_number){.r = a.r * (1 - fraction(bits.low)) + b.r * fraction(bits.low)};

    uint64_t range = (uint64_t)b.i - (uint64_t)a.i;
    /* Bits from the last, partial run of the range would favour its low values. */
    uint64_t fair = range && bits.low < (0 - range) % range ? bits.high : bits.low;
    return (hlo_number){.i = (int64_t)((uint64_t)a.i + (range ? fair % range : 0))};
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
