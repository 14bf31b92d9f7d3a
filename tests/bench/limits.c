/* Measures what one core can do at best, for `make bench` to compare the kernels with. It shares no code with them.
 *   limits BYTES   prints the peak f32 GFLOPS, and the GB/s of reading and of copying that many bytes in all */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef HAVE_MMAP
#include <sys/mman.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum { CHAINS = 12, STREAMS = 4, ROUNDS = 100000, HUGE_PAGE = 1 << 21 };

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

/* Keeps the compiler from working the loops out, or dropping them. */
static volatile float opaque = 0.5F;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Each gives how many operations or bytes it did. */
static double multiply(vector *data, size_t count)
{
    vector sums[CHAINS], factor = data[count - 1] + opaque;

#pragma GCC unroll 12
    for (int c = 0; c < CHAINS; c++)
        sums[c] = factor * (float)c;
    for (int i = 0; i < ROUNDS; i++) {
#pragma GCC unroll 12
        for (int c = 0; c < CHAINS; c++)
            sums[c] = sums[c] * factor + factor;
    }
#pragma GCC unroll 12
    for (int c = 0; c < CHAINS; c++)
        factor += sums[c];
    opaque = factor[0] > 0 ? 0.5F : 0.25F;
    return 2.0 * ROUNDS * CHAINS * VECTOR_BYTES / sizeof(float);
}

static double read_all(vector *data, size_t count)
{
    vector sums[2 * STREAMS] = {{0}};
    size_t length = count / STREAMS;

    for (size_t i = 0; i + 1 < length; i += 2) {
#pragma GCC unroll 8
        for (size_t s = 0; s < 2 * STREAMS; s++)
            sums[s] += data[s / 2 * length + i + s % 2];
    }
#pragma GCC unroll 8
    for (size_t s = 1; s < 2 * STREAMS; s++)
        sums[0] += sums[s];
    opaque = sums[0][0] < 1 ? 0.5F : 0.25F;
    return (double)count * VECTOR_BYTES;
}

static double copy_half(vector *data, size_t count)
{
    memcpy(data + count / 2, data, count / 2 * VECTOR_BYTES);
    return (double)count * VECTOR_BYTES;
}

static double best_rate(double (*work)(vector *data, size_t count), vector *data, size_t count)
{
    double best = 0;

    for (double end = now() + 0.15, start; (start = now()) < end;) {
        double amount = work(data, count), rate = amount / (now() - start) * 1e-9;
        best = rate > best ? rate : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    size_t bytes = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, room = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    vector *data = bytes >= 1024 ? aligned_alloc(HUGE_PAGE, room) : NULL;

    if (!data) {
        fprintf(stderr, "usage: limits BYTES, from 1024 to what fits in memory\n");
        return 2;
    }
#ifdef MADV_HUGEPAGE
    madvise(data, room, MADV_HUGEPAGE);
#endif
    memset(data, 0, room);
    printf("%.1f", best_rate(multiply, data, bytes / VECTOR_BYTES));
    printf(" %.1f", best_rate(read_all, data, bytes / VECTOR_BYTES));
    printf(" %.1f\n", best_rate(copy_half, data, bytes / VECTOR_BYTES));
    free(data);
    return 0;
}
