/* Written by tests/tile/fit.py. Each list of coefficients starts with the constant term. */
#ifndef HLO_TILE_MICRO_FITS_H
#define HLO_TILE_MICRO_FITS_H

/* pi / 2 as a sum. All parts but the last have so few bits that their products with a quadrant's number are exact. */
#define HALF_PI_f32 0x1.92p+0, 0x1.fb4p-12, 0x1.444p-24, 0x1.68c234p-39
#define HALF_PI_f64 0x1.921fb54400000p+0, 0x1.0b46000000000p-34, 0x1.1a62633000000p-54, 0x1.45c06e0e68948p-86

/* (atan(x) / x - 1) / x^2 in x^2, up to x = tan(pi / 8). */
#define ATAN_f32 -0x1.555554p-2, 0x1.99973p-3, -0x1.242028p-3, 0x1.b80f24p-4, -0x1.0841e6p-4
#define ATAN_f64                                                                                                     \
    -0x1.5555555555555p-2, 0x1.9999999999349p-3, -0x1.2492492436016p-3, 0x1.c71c71852a359p-4, -0x1.745d0b25982f3p-4, \
        0x1.3b1262bf324fdp-4, -0x1.10fa73c8057afp-4, 0x1.dfe60585956a5p-5, -0x1.a09838b71a7cfp-5,                    \
        0x1.415ebcba15fd3p-5, -0x1.3a27dd63af0a7p-6

/* erf(x) / x - 1 in x^2, up to x = 0.9. */
#define ERF_f32 \
    0x1.06eba8p-3, -0x1.812744p-2, 0x1.ce2e5cp-4, -0x1.b815ccp-6, 0x1.55107p-8, -0x1.acd92ap-11, 0x1.65bfcp-14
#define ERF_f64                                                                                                     \
    0x1.06eba8214db69p-3, -0x1.812746b0379e3p-2, 0x1.ce2f21a042822p-4, -0x1.b82ce31273114p-6, 0x1.565bcd0a60cdcp-8, \
        -0x1.c02db31c72a35p-11, 0x1.f9a307176ef13p-14, -0x1.f4cf6a5de9cf3p-17, 0x1.b9b82879bf4f3p-20,               \
        -0x1.5d8926e69e361p-23, 0x1.e2ce2646d66cbp-27, -0x1.d2f667da9b81bp-31

/* erfc(x) exp(x^2) (x + c) in (x - c) / (x + c), until erfc underflows. c is 2 for f32 and 4 for f64. */
#define ERFC_f32                                                                                               \
    0x1.058672p+0, -0x1.5fd388p-1, 0x1.1e2dd8p-2, -0x1.2a86e2p-5, -0x1.60592p-6, 0x1.a82ddap-8, 0x1.9143bap-9, \
        -0x1.afb2e6p-11, -0x1.343c4ap-11, 0x1.4ab93p-15, 0x1.0d163ep-14
#define ERFC_f64                                                                                                    \
    0x1.18932bf08e154p+0, -0x1.f3fe31ecb49c0p-1, 0x1.8be202d26c70ap-1, -0x1.14eacb1ad02bfp-1, 0x1.52cac2370ff85p-2, \
        -0x1.645fd8a4c04e3p-3, 0x1.38dbd2c8ec0fap-4, -0x1.b00c052a14539p-6, 0x1.908f471da9359p-8,                   \
        -0x1.269b56e636abfp-12, -0x1.dd2842b298115p-12, 0x1.72cddb3cf91fbp-13, -0x1.e7ede3ac30415p-19,              \
        -0x1.3c744a1794d21p-16, 0x1.3b0f87e4c2b7ep-18, 0x1.7f09a5b300b78p-20, -0x1.c677812a4c40ep-21,               \
        -0x1.541233210a00dp-24, 0x1.0a8fabf883843p-23, 0x1.ec9ba00cfaa3bp-29, -0x1.05a8abd07690ap-26,               \
        -0x1.8d4415f8909a4p-31, 0x1.e47b7cdb21b0ep-31

/* erf_inv(x) / x in w - 2.5, for w = -log(1 - x^2) up to 5. */
#define ERF_INV_MIDDLE_f32                                                                                         \
    0x1.805c5ep+0, 0x1.f91e8ap-3, -0x1.11c506p-8, -0x1.48650cp-10, 0x1.c9e97p-13, -0x1.4db186p-18, -0x1.d0edap-19, \
        0x1.f6a6f8p-22, 0x1.90e8acp-26, -0x1.32e60ep-27

/* The same in sqrt(w) - 3, for w up to 16. */
#define ERF_INV_TAIL_f32                                                                                        \
    0x1.6a9efcp+1, 0x1.006dc6p+0, 0x1.358506p-7, -0x1.f4a368p-8, 0x1.7464bep-8, -0x1.d63ec6p-9, 0x1.88ca1cp-10, \
        -0x1.41b3eep-14, -0x1.508ba6p-12, 0x1.10a04cp-13

/* lgamma(2 + t) / t in t, from -1/2 to 1/2. */
#define LGAMMA_f32                                                                                             \
    0x1.b0ee6p-2, 0x1.4a34ccp-2, -0x1.13dffcp-4, 0x1.513222p-6, -0x1.e40f7p-8, 0x1.7ae6fep-9, -0x1.36ddb8p-10, \
        0x1.098f94p-11, -0x1.0a2582p-12, 0x1.dbf084p-14
#define LGAMMA_f64                                                                                                  \
    0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa6p-2, -0x1.13e001a55760ap-4, 0x1.51322ac7d848ap-6, -0x1.e404fc218dbaep-8, \
        0x1.7add6eadb5317p-9, -0x1.38ac5c2d48207p-10, 0x1.0b36af8779ca0p-11, -0x1.d3fd4b679c1c4p-13,                \
        0x1.a127afee53e7dp-14, -0x1.78de9ab752b81p-15, 0x1.580e0afa55850p-16, -0x1.3cb3be36ad88bp-17,               \
        0x1.258f3057730fap-18, -0x1.1276ebd557fb0p-19, 0x1.012012be3900ap-20, -0x1.ce17528bcf460p-22,               \
        0x1.b40adb09a1e12p-23, -0x1.2009c1a550d0dp-23, 0x1.11fa5e7c86f7bp-24

/* I1(x) / x in x^2, up to x = 8. */
#define BESSEL_f64                                                                                                  \
    0x1.0000000000000p-1, 0x1.0000000000001p-4, 0x1.5555555555540p-9, 0x1.c71c71c71c9ecp-15, 0x1.6c16c16c13a93p-21, \
        0x1.845c8a0d26f80p-28, 0x1.27e4fb73f1ad7p-35, 0x1.522a443ba2a26p-43, 0x1.2c97552280795p-51,                 \
        0x1.ab8234c2c46fbp-60, 0x1.f17258b099a34p-69, 0x1.e290ec0d14f98p-78, 0x1.8a6faa072cdf9p-87,                 \
        0x1.1dc3a22d140b2p-96, 0x1.1ec8e2d9b0ddbp-106, 0x1.20de50ee937a2p-115

/* I1(x) exp(-x) sqrt(x) in 16 / x - 1, from x = 8 on. */
#define BESSEL_TAIL_f64                                                                                 \
    0x1.8ebe783a84030p-2, -0x1.3f796198ee639p-7, -0x1.cbc54df1edaa5p-13, -0x1.f89c2304d604dp-17,        \
        -0x1.ec8e0ff0aba3dp-20, -0x1.7613844c77ab6p-22, -0x1.ad8dff9af71c0p-24, -0x1.7277e82f93396p-25, \
        -0x1.917107e7b92bbp-26, -0x1.21d8961e589b5p-27, 0x1.cb8b798693a02p-28, 0x1.e38d304e98d0ap-27,   \
        0x1.a8b11e3620df4p-28, -0x1.0aec33cc1a974p-27, -0x1.23aa112de2ab6p-27, 0x1.fc9369c33a266p-29,   \
        0x1.ff6099e632559p-28, -0x1.fa6c2762394ccp-30, -0x1.75b393ca37d99p-28, 0x1.fd5cd5e830a2fp-31,   \
        0x1.b8919158457f8p-29, -0x1.aca9d5e6b6995p-32, -0x1.7c46dcef479b1p-30, 0x1.e12f673b0c5edp-34,   \
        0x1.a01c7c9c867a8p-32, -0x1.000892f633b63p-36, -0x1.aa74a103bfb65p-35

#endif
