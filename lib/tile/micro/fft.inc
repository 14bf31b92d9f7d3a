/* One pass of the FFT, for the precision that floats.h describes. A butterfly is a transform of `radix` points, whose
 * results are then turned by their twiddle factors. */

/* z times one of the roots of unity. */
INLINE real F(turned_by)(real z, const scalar *root)
{
    return F(madd)(z, ALL(root[0]), F(times_i)(z) * root[1]);
}

INLINE void F(butterfly_of_four)(real *points)
{
    real even_sum = points[0] + points[2], even_difference = points[0] - points[2];
    real odd_sum = points[1] + points[3], odd_difference = F(times_i)(points[1] - points[3]);

    points[0] = even_sum + odd_sum;
    points[1] = even_difference - odd_difference;
    points[2] = even_sum - odd_sum;
    points[3] = even_difference + odd_difference;
}

/* Points j and radix - j meet the same cosines, and opposite sines. The radix's own roots lie `step` scalars apart. */
INLINE void F(odd_butterfly)(size_t radix, real *points, real *spare, const scalar *roots, size_t step)
{
    real first = points[0];

    for (size_t j = 1; j <= radix / 2; j++) {
        spare[j] = points[j] + points[radix - j];
        spare[radix - j] = F(times_i)(points[j] - points[radix - j]);
        points[0] += spare[j];
    }
    for (size_t k = 1; k <= radix / 2; k++) {
        real cosines = first, sines = {0};
        for (size_t j = 1, power = k; j <= radix / 2; j++, power += power + k < radix ? k : k - radix) {
            cosines = F(madd)(spare[j], ALL(roots[power * step]), cosines);
            sines = F(madd)(spare[radix - j], ALL(roots[power * step + 1]), sines);
        }
        points[k] = cosines + sines;
        points[radix - k] = cosines - sines;
    }
}

/* The `done` transforms lie in turn, so each butterfly's twiddle factors serve a run of that many points. */
INLINE void F(fft_pass)(size_t radix, real *points, real *spare, const hlo_fft_job *given)
{
    const hlo_fft_job job = *given;
    const scalar *roots = (const scalar *)(const void *)job.roots;
    size_t run = job.done * HLO_TILE_BYTES, apart = job.length / radix * HLO_TILE_BYTES;

    for (size_t start = 0, twiddle = 0; start < apart; start += run, twiddle += 2 * job.done) {
        for (size_t at = 0; at < run; at += VECTOR_BYTES) {
            HLO_PRAGMA(GCC unroll 5)
            for (size_t j = 0; j < radix; j++)
                points[j] = (real)load(job.from + start + at + j * apart);
            if (radix == 2) {
                spare[0] = points[0];
                points[0] = spare[0] + points[1];
                points[1] = spare[0] - points[1];
            } else if (radix == 4) {
                F(butterfly_of_four)(points);
            } else {
                F(odd_butterfly)(radix, points, spare, roots, 2 * (apart / HLO_TILE_BYTES));
            }
            store(job.to + radix * start + at, (v_bits)points[0]);
            HLO_PRAGMA(GCC unroll 5)
            for (size_t k = 1; k < radix; k++)
                store(job.to + radix * start + at + k * run,
                      (v_bits)(twiddle == 0 ? points[k] : F(turned_by)(points[k], roots + k * twiddle)));
        }
    }
}

static __attribute__((noinline, unused)) void F(fft_pass_of_any)(const hlo_fft_job *job)
{
    real points[HLO_LARGEST_RADIX], spare[HLO_LARGEST_RADIX];

    F(fft_pass)(job->radix, points, spare, job);
}

/* The common radices get code of their own, which keeps the points in registers. */
INLINE void F(any_fft_pass)(const hlo_fft_job *job)
{
    real points[5], spare[5];

    if (job->radix == 4)
        F(fft_pass)(4, points, spare, job);
    else if (job->radix == 2)
        F(fft_pass)(2, points, spare, job);
    else if (job->radix == 3 && !SAVES_CODE)
        F(fft_pass)(3, points, spare, job);
    else if (job->radix == 5 && !SAVES_CODE)
        F(fft_pass)(5, points, spare, job);
    else
        F(fft_pass_of_any)(job);
}
