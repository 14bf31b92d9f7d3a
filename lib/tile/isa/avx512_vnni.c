#include "tile/isa/target.h"

#ifdef __x86_64__
#include "tile/isa/avx512.h"

#define MADD_S16_PAIR(a, b, c) _mm512_dpwssd_epi32((__m512i)(c), (__m512i)(a), (__m512i)(b))
/* The instruction takes one factor as unsigned, so each byte of b goes in as 128 more than it is. */
#define TOP_BITS ((int32_t)0x80808080)
#define MADD_S8_QUAD(a, b, c) _mm512_dpbusd_epi32((__m512i)(c), (__m512i)((b) ^ TOP_BITS), (__m512i)(a))

HLO_BEGIN_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
#include "tile/micro/dot.h"

void hlo_dot_avx512_vnni(const void *job)
{
    multiply_panels(LANE_S16_PAIR, job);
}

/* What those 128s have added to each sum of a row. Lanes of bytes are always packed, so the row is dense. */
static uint32_t excess_of(const char *row, size_t bytes)
{
    v_bits sums = {0};
    uint32_t total = 0;

    for (size_t done = 0; done < bytes; done += VECTOR_BYTES)
        sums = (v_bits)MADD_S8_QUAD(load_up_to(row + done, bytes - done), (v_bits){0}, sums);
    for (int i = 0; i < LANES; i++)
        total += (uint32_t)sums[i];
    return total;
}

void hlo_dot_avx512_vnni_bytes(const void *given)
{
    const hlo_panels_job *job = given;
    size_t bytes = 4 * job->columns;

    multiply_panels(LANE_S8_QUAD, job);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)job->rows; i++) {
        uint32_t excess = excess_of(job->a + i * job->a_row, 4 * job->steps);
        char *c = job->c + i * job->c_row;
        for (size_t done = 0; done < bytes; done += VECTOR_BYTES)
            store_up_to(c + done, (v_bits)((v_u32)load_up_to(c + done, bytes - done) - excess), bytes - done);
    }
}
HLO_END_TARGET
#endif
