#include "tools/shell.h"

#define PRODUCT                                                                           \
    "printf '%s\\n' 'ENTRY e {' 'a = f32[2,3] parameter(0)' 'b = f32[3,5] parameter(1)' " \
    "'ROOT c = f32[2,5] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} }' >dot.hlo; "

/* 2 x 5 sums of 3 multiply-adds are 60 operations, and 6 + 15 + 10 floats are 124 bytes. */
static const shell_case profiles[] = {
    {PRODUCT "hlo bench dot.hlo --random 0 --seconds 0 --profile | tr -s ' '", 0,
     " ref_dot_general_real %c = stablehlo.dot_general, line 4\n"},
    {PRODUCT "hlo bench dot.hlo --random 0 --seconds 0 --perfetto t.json && cat t.json", 0,
     "\"name\": \"stablehlo.dot_general\", \"args\": {\"result\": \"c\", \"line\": 4, \"kernel\": "
     "\"ref_dot_general_real\", \"operations\": 60, \"bytes\": 124}}\n]}\n"},
    {PRODUCT "hlo bench dot.hlo --random 0 --seconds 0 --profile", 0, "\nreference kernels took 100.0% of the time\n"},
    {PRODUCT "hlo bench dot.hlo --random 0 --profile --json", 2, "--perfetto"},
    {PRODUCT "hlo bench dot.hlo --random 0 --seconds 0 --perfetto no/such/t.json", 2, "no/such/t.json"},
#ifdef HLO_WITH_TILE
    {PRODUCT "sed 's/2,3/8,3/; s/2,5/8,5/' dot.hlo >8.hlo; hlo bench 8.hlo --random 0 --seconds 0 --kernels tile "
             "--perfetto t.json && cat t.json",
     0, "\"kernel\": \"tile_run_product\", \"operations\": 240, \"bytes\": 316}"},
    {PRODUCT "hlo bench dot.hlo --random 0 --seconds 0 --kernels tile --profile", 0,
     "\nreference kernels took 0.0% of the time\n"},
    {PRODUCT "hlo check dot.hlo --kernels tile --plan", 0, " bytes\nfunction 1, the entry\n  0: f32["},
    {PRODUCT "hlo run dot.hlo --random 0 --kernels tile --instruction-set mmx", 2, "no instruction set named 'mmx'"},
    {"hlo --version", 0, "\ninstruction sets: "},
    /* Large enough for the pool's threads to get a share each. */
    {PRODUCT "sed 's/2,3/200,300/; s/3,5/300,500/; s/2,5/200,500/' dot.hlo >big.hlo; for n in 1 3; do "
             "hlo run big.hlo --random 0 --kernels tile --threads $n -o $n.npy; done; cmp 1.npy 3.npy && echo same",
     0, "same\n"},
#endif
};

SHELL_TEST(profiles)

TESTS(profile)
{
    ADD_TABLE_TEST(tc, profiles_test, profiles);
}
