/* Complex arithmetic and functions on pairs of doubles. _Complex is avoided: compilers differ in how they round it. */
#ifndef HLO_MATH_COMPLEX_H
#define HLO_MATH_COMPLEX_H

typedef struct {
    double re, im;
} hlo_complex;

static inline hlo_complex hlo_cadd(hlo_complex a, hlo_complex b)
{
    return (hlo_complex){a.re + b.re, a.im + b.im};
}

static inline hlo_complex hlo_csub(hlo_complex a, hlo_complex b)
{
    return (hlo_complex){a.re - b.re, a.im - b.im};
}

static inline hlo_complex hlo_cmul(hlo_complex a, hlo_complex b)
{
    return (hlo_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline hlo_complex hlo_cneg(hlo_complex z)
{
    return (hlo_complex){-z.re, -z.im};
}

static inline hlo_complex hlo_conj(hlo_complex z)
{
    return (hlo_complex){z.re, -z.im};
}

double hlo_cabs(hlo_complex z);
hlo_complex hlo_cdiv(hlo_complex a, hlo_complex b);
hlo_complex hlo_csign(hlo_complex z);
hlo_complex hlo_csquare(hlo_complex z);
hlo_complex hlo_csqrt(hlo_complex z);
hlo_complex hlo_crsqrt(hlo_complex z);
hlo_complex hlo_ccbrt(hlo_complex z);
hlo_complex hlo_cpow(hlo_complex base, hlo_complex exponent);

hlo_complex hlo_cexp(hlo_complex z);
hlo_complex hlo_cexpm1(hlo_complex z);
hlo_complex hlo_clog(hlo_complex z);
hlo_complex hlo_clog1p(hlo_complex z);
hlo_complex hlo_clogistic(hlo_complex z);

hlo_complex hlo_csin(hlo_complex z);
hlo_complex hlo_ccos(hlo_complex z);
hlo_complex hlo_ctan(hlo_complex z);
hlo_complex hlo_casin(hlo_complex z);
hlo_complex hlo_cacos(hlo_complex z);
hlo_complex hlo_catan(hlo_complex z);
hlo_complex hlo_catan2(hlo_complex y, hlo_complex x);

hlo_complex hlo_csinh(hlo_complex z);
hlo_complex hlo_ccosh(hlo_complex z);
hlo_complex hlo_ctanh(hlo_complex z);
hlo_complex hlo_casinh(hlo_complex z);
hlo_complex hlo_cacosh(hlo_complex z);
hlo_complex hlo_catanh(hlo_complex z);

#endif
