/* Writing images and opening them: sound ones, damaged ones, and ones that are wrong under a right checksum. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hlo/hlo.h>

#include "base/crc32.h"
#include "base/little_endian.h"
#include "run/image.h"
#include "run/kernels.h"
#include "support/failing.h"
#include "support/page.h"
#include "support/suite.h"

static hlo_program *prepared(const char *name, hlo_kernels kernels)
{
    page text = fixture_page("tests/pack", name);
    hlo_module *module;
    hlo_program *program;
    hlo_diag diag;

    ck_assert_msg(hlo_module_read(NULL, text.at, text.size, NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    ck_assert_int_eq(hlo_prepare(module,
                                 &(hlo_prepare_options){.size = sizeof(hlo_prepare_options), .kernels = kernels},
                                 &program, NULL),
                     HLO_OK);
    hlo_module_free(module);
    return program;
}

static page packed(const char *name, hlo_kernels kernels)
{
    hlo_program *program = prepared(name, kernels);
    page image = {.size = 0};

    ck_assert_int_eq(hlo_program_write(NULL, program, write_page, &image, NULL), HLO_OK);
    hlo_program_free(program);
    return image;
}

static void repair_checksum(page *image)
{
    uint32_t crc = UINT32_MAX;

    for (size_t i = HLO_CHECKED_FROM; i < image->size; i++)
        crc = hlo_crc_shift_byte(crc ^ image->at[i]);
    hlo_put_little(image->at + offsetof(hlo_image_header, checksum), ~crc, 4);
}

/* Sorted, {1, 2, 3, 7}; doubled twice, {4, 8, 12, 28}; scattered and negated, {-4, -100, -12, -28}; then the dot. */
static const int32_t sample_results[] = {-4, -50, -56, -12};

static void assert_gives(const hlo_program *program, const int32_t *expected)
{
    int32_t x[] = {3, 1, 7, 2}, result[4] = {0};
    size_t size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(size);

    ck_assert_int_eq(
        hlo_run(program, arena, size, &HLO_TENSOR(HLO_S32, x, 4), 1, &HLO_TENSOR(HLO_S32, result, 4), 1, NULL, NULL),
        HLO_OK);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(result[i], expected[i]);
    free(arena);
}

static void assert_opens_as_sample(const void *image, size_t size)
{
    hlo_program *program;
    hlo_diag diag;
    page again = {.size = 0};

    ck_assert_msg(hlo_program_open(NULL, image, size, &program, &diag) == HLO_OK, "%s", diag.message);
    assert_gives(program, sample_results);
    ck_assert_int_eq(hlo_program_write(NULL, program, write_page, &again, NULL), HLO_OK);
    ck_assert_uint_eq(again.size, size);
    ck_assert_mem_eq(again.at, image, size);
    hlo_program_free(program);
}

START_TEST(runs_in_place_or_from_any_address)
{
    page image = packed("sample.hlo", HLO_KERNELS_REFERENCE);

    assert_opens_as_sample(image.at, image.size);
    memmove(image.at + 1, image.at, image.size);
    assert_opens_as_sample(image.at + 1, image.size);
}
END_TEST

/* Never write this file again: it stands for the images that users have. */
START_TEST(version_1_still_runs)
{
    page image = fixture_page("tests/pack", "version1.hlopack");
    page migrated = {.size = 0};
    hlo_program *program;

    ck_assert_int_eq(hlo_program_open(NULL, image.at, image.size, &program, NULL), HLO_OK);
    assert_gives(program, sample_results);
    ck_assert_int_eq(hlo_program_write(NULL, program, write_page, &migrated, NULL), HLO_OK);
    ck_assert_int_eq(migrated.at[offsetof(hlo_image_header, version)], HLO_IMAGE_VERSION);
    assert_opens_as_sample(migrated.at, migrated.size);
    hlo_program_free(program);
}
END_TEST

#ifdef HLO_WITH_TILE
/* Nor this one. Element [i, j] of the product is 63 + 13 (i + j) + 4 i j, and the pooling keeps the odd rows, so column
 * j sums to 1930 + 530 j. That is largest at 19, and the result is the four columns before. */
START_TEST(version_1_still_runs_on_the_tile_path)
{
    page image = fixture_page("tests/pack", "version1_tiled.hlopack");
    hlo_program *program;
    hlo_diag diag;

    ck_assert_msg(hlo_program_open(NULL, image.at, image.size, &program, &diag) == HLO_OK, "%s", diag.message);
    assert_gives(program, (const int32_t[]){9880, 10410, 10940, 11470});
    hlo_program_free(program);
}
END_TEST
#endif

START_TEST(swapping_reverses_each_field_and_element)
{
    hlo_program *program = prepared("sample.hlo", HLO_KERNELS_REFERENCE);
    const hlo_image_header *image = program->image;
    page swapped = {.size = 0};

    write_page(&swapped, image, (size_t)image->size);
    hlo_swap_header(swapped.at, image);
    hlo_swap_tables(swapped.at, image, image);
    size_t constants = (size_t)image->sections[HLO_SECTION_CONSTANTS].offset;
    hlo_swap_constants(swapped.at + constants, hlo_section(image, HLO_SECTION_CONSTANTS), image);
    ck_assert_uint_eq(((hlo_image_header *)(void *)swapped.at)->version, HLO_IMAGE_VERSION << 24);
    ck_assert_mem_ne(swapped.at + image->size - 8 * 2, (const char *)image + image->size - 8 * 2, 8); /* the 2.0 */

    page back = swapped;
    hlo_swap_header(back.at, swapped.at);
    hlo_swap_tables(back.at, swapped.at, image);
    hlo_swap_constants(back.at + constants, swapped.at + constants, image);
    ck_assert_mem_eq(back.at, image, (size_t)image->size);
    hlo_program_free(program);
}
END_TEST

#define HEADER(field) offsetof(hlo_image_header, field)

static const struct {
    size_t at;
    int flip, growth;
    bool repairs;
    hlo_status status;
    const char *message;
} damage[] = {
    {1, 1, 0, false, HLO_INVALID, "not an image"},
    {4, 7, 0, false, HLO_INVALID, "copied as text"},
    {HEADER(version), 1, 0, false, HLO_UNSUPPORTED, "version 3, which is newer"},
    {HEADER(version), 2, 0, false, HLO_INVALID, "no header of any version"},
    {0, 0, -1, false, HLO_INVALID, "truncated"},
    {0, 0, 1, false, HLO_INVALID, "damaged: it has"},
    {1000, 1, 0, false, HLO_INVALID, "checksum does not match"},
    {HEADER(entry), 128, 0, true, HLO_INVALID, "no entry"},
    {HEADER(max_rank), 128, 0, true, HLO_LIMIT, "rank 130"},
    {HEADER(max_rank), 2, 0, true, HLO_INVALID, "no valid type"},
    {HEADER(sections), 1, 0, true, HLO_INVALID, "section 0 is out of place"},
};

START_TEST(damage_is_refused_by_cause)
{
    page image = packed("sample.hlo", HLO_KERNELS_REFERENCE);
    hlo_program *program;
    hlo_diag diag;

    image.at[damage[_i].at] ^= (uint8_t)damage[_i].flip;
    image.size += (size_t)damage[_i].growth;
    if (damage[_i].repairs)
        repair_checksum(&image);
    ck_assert_int_eq(hlo_program_open(NULL, image.at, image.size, &program, &diag), damage[_i].status);
    ck_assert_msg(strstr(diag.message, damage[_i].message), "got: %s", diag.message);
}
END_TEST

/* What hlo pack would write for the sample, with room to spoil each table. */
typedef struct {
    page image;
    hlo_kernel kernels[HLO_KERNEL_LIMIT];
    uint16_t ids[HLO_KERNEL_LIMIT];
    const hlo_codec *codecs[HLO_DTYPE_COUNT];
    int64_t ports[9];
    hlo_linked_image linked;
} firmware;

static void link_sample(firmware *f)
{
    hlo_program *full = prepared("sample.hlo", HLO_KERNELS_REFERENCE);
    size_t count = hlo_record_count(full->image, HLO_SECTION_KERNELS);

    *f = (firmware){.image = packed("sample.hlo", HLO_KERNELS_REFERENCE),
                    .ports = {1, 1, 0, HLO_S32, 1, 4, HLO_S32, 1, 4}};
    memcpy(f->kernels, full->kernels, count * sizeof *f->kernels);
    memcpy(f->ids, hlo_section(full->image, HLO_SECTION_KERNELS), count * sizeof *f->ids);
    memcpy(f->codecs, full->codecs, sizeof f->codecs);
    f->linked =
        (hlo_linked_image){f->image.at, f->image.size, f->kernels, count, f->codecs, HLO_DTYPE_COUNT,
                           f->ids,      count,         NULL,       NULL,  f->ports,  hlo_program_arena_size(full)};
    hlo_program_free(full);
}

static void trade_kernels(firmware *f)
{
    hlo_kernel kernel = f->kernels[1];
    uint16_t id = f->ids[1];

    f->kernels[1] = f->kernels[2];
    f->ids[1] = f->ids[2];
    f->kernels[2] = kernel;
    f->ids[2] = id;
}

typedef enum { NOTHING, A_BIT, THE_RANK, THE_VERSION, A_KERNEL, THE_ORDER, A_CODEC, A_PORT, THE_ARENA } spoilt;

static void spoil(firmware *f, spoilt what)
{
    switch (what) {
    case NOTHING: break;
    case A_BIT: f->image.at[f->image.size - 1] ^= 1; break;
    case THE_RANK:
        f->image.at[HEADER(max_rank)] ^= 128;
        repair_checksum(&f->image);
        break;
    case THE_VERSION:
        f->image = fixture_page("tests/pack", "version1.hlopack");
        f->linked.size = f->image.size;
        break;
    case A_KERNEL: f->ids[1] = HLO_OP_ATAN2 * HLO_KERNELS_PER_OP; break;
    case THE_ORDER: trade_kernels(f); break;
    case A_CODEC: f->codecs[HLO_S32] = NULL; break;
    case A_PORT: f->ports[HLO_COUNT(f->ports) - 1]++; break;
    case THE_ARENA: f->linked.arena_size -= HLO_ARENA_ALIGNMENT; break;
    }
}

static const struct {
    spoilt what;
    hlo_status compiled_in, as_update;
    const char *message;
} misfits[] = {
    {NOTHING, HLO_OK, HLO_OK, ""},
    {A_BIT, HLO_INVALID, HLO_INVALID, "checksum"},
    {THE_RANK, HLO_LIMIT, HLO_LIMIT, "HLO_MAX_RANK"},
    {THE_VERSION, HLO_UNSUPPORTED, HLO_UNSUPPORTED, "pack it again"},
    {A_KERNEL, HLO_UNSUPPORTED, HLO_UNSUPPORTED, "not linked"},
    {THE_ORDER, HLO_INVALID, HLO_OK, "another image"},
    {A_CODEC, HLO_UNSUPPORTED, HLO_UNSUPPORTED, "elements of s32"},
    {A_PORT, HLO_INVALID, HLO_INVALID, "other parameters, results"},
    {THE_ARENA, HLO_LIMIT, HLO_LIMIT, "needs an arena"},
};

START_TEST(firmware_opens_only_what_it_would_run_as_packed)
{
    static firmware f;
    hlo_kernel bound[HLO_KERNEL_LIMIT];
    hlo_program_room room;
    const hlo_program *program;
    hlo_diag diag = {0};

    link_sample(&f);
    spoil(&f, misfits[_i].what);

    hlo_status status = hlo_program_open_trusted(&f.linked, &room, &program, &diag);
    ck_assert_int_eq(status, hlo_host_is_little_endian() ? misfits[_i].compiled_in : HLO_UNSUPPORTED);
    if (!hlo_host_is_little_endian())
        return;
    ck_assert_msg(strstr(diag.message, misfits[_i].message), "got: %s", diag.message);
    if (status == HLO_OK)
        assert_gives(program, sample_results);
    status = hlo_program_open_update(&f.linked, f.image.at, f.image.size, &room, bound, &program, NULL);
    ck_assert_int_eq(status, misfits[_i].as_update);
    if (status == HLO_OK)
        assert_gives(program, sample_results);
}
END_TEST

/* Each buffer is a block of its own and of the exact size, so that a sanitizer sees any step outside. */
static void run_on_zeros(const hlo_program *program)
{
    size_t arg_count = hlo_program_parameter_count(program), count = arg_count + hlo_program_result_count(program);
    size_t size = (size_t)hlo_program_arena_size(program);
    hlo_run_options options = {.size = sizeof options, .max_steps = 200};
    hlo_tensor *tensors = calloc(count + 1, sizeof *tensors);
    void *arena = calloc(size, 1);

    for (size_t i = 0; i < count; i++) {
        tensors[i] =
            (i < arg_count ? hlo_program_parameter(program, i) : hlo_program_result(program, i - arg_count)).tensor;
        tensors[i].data = calloc((size_t)hlo_tensor_count(&tensors[i]), hlo_dtype_size(tensors[i].dtype));
    }

    hlo_status status =
        hlo_run(program, arena, size, tensors, arg_count, tensors + arg_count, count - arg_count, &options, NULL);
    if (status != HLO_OK && status != HLO_PAUSED)
        ck_abort_msg("an image that opened gave status %d", status);
    while (count > 0)
        free(tensors[--count].data);
    free(tensors);
    free(arena);
}

static const struct {
    const char *module;
    hlo_kernels kernels;
} mutated[] = {
    {"sample.hlo", HLO_KERNELS_REFERENCE},
    {"stream.hlo", HLO_KERNELS_REFERENCE},
    {"version1.hlopack", HLO_KERNELS_REFERENCE},
#ifdef HLO_WITH_TILE
    {"stream.hlo", HLO_KERNELS_TILE},
    {"tiled.hlo", HLO_KERNELS_TILE},
    {"version1_ops.hlopack", HLO_KERNELS_TILE},
#endif
};

START_TEST(no_changed_byte_takes_a_run_out_of_bounds)
{
    hlo_config config = hlo_config_resolve(&(hlo_config){.size = sizeof config, .max_arena_bytes = 1 << 20});
    hlo_crc_tables *tables = hlo_crc_tables_new(&config);
    const char *name = mutated[_i].module;
    page image = strstr(name, ".hlopack") ? fixture_page("tests/pack", name) : packed(name, mutated[_i].kernels);
    uint8_t *copy = malloc(image.size);
    size_t refused = 0, opened = 0;

    for (size_t trial = 2 * HLO_CHECKED_FROM; trial < 2 * image.size; trial++) {
        hlo_program *program;
        memcpy(copy, image.at, image.size);
        if (trial % 2)
            copy[trial / 2] += 1;
        else
            copy[trial / 2] += copy[trial / 2] % 8 ? 0xff : 8;
        hlo_put_little(copy + HEADER(checksum),
                       hlo_crc_extend(tables, 0, copy + HLO_CHECKED_FROM, image.size - HLO_CHECKED_FROM), 4);
        if (hlo_program_open(&config, copy, image.size, &program, NULL) != HLO_OK) {
            refused++;
            continue;
        }
        opened++;
        /* A tiled fold's plan can ask for 2^16 times the work, or far more, and still be in bounds. */
        if (mutated[_i].kernels == HLO_KERNELS_REFERENCE || trial / 2 % 8 < 2)
            run_on_zeros(program);
        hlo_program_free(program);
    }
    ck_assert(refused > image.size && opened > 100);
    free(copy);
    hlo_release(&config, tables);
}
END_TEST

/* Freezes all of the sample, so that the whole of it that can be is folded. */
static hlo_status freeze_write_and_open(const hlo_config *config, const void *subject, hlo_diag *diag)
{
    const page *text = subject;
    page image = {.size = 0};
    int32_t x[] = {3, 1, 7, 2};
    hlo_prepare_options options = {
        .size = sizeof options, .args = &HLO_TENSOR(HLO_S32, x, 4), .arg_count = 1, .freezes_args = 1};
    hlo_module *module = NULL;
    hlo_program *program = NULL, *opened = NULL;
    hlo_status status = hlo_module_read(config, text->at, text->size, NULL, &module, diag);

    status = status ? status : hlo_prepare(module, &options, &program, diag);
    status = status ? status : hlo_program_write(config, program, write_page, &image, diag);
    status = status ? status : hlo_program_open(config, image.at, image.size, &opened, diag);
    hlo_program_free(opened);
    hlo_program_free(program);
    hlo_module_free(module);
    return status;
}

static hlo_status open_image(const hlo_config *config, const void *subject, hlo_diag *diag)
{
    const page *image = subject;
    hlo_program *program = NULL;
    hlo_status status = hlo_program_open(config, image->at, image->size, &program, diag);

    hlo_program_free(program);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    page text = fixture_page("tests/pack", "sample.hlo");

    fail_each_allocation(freeze_write_and_open, &text);
#ifdef HLO_WITH_TILE
    page image = fixture_page("tests/pack", "version1_ops.hlopack");
#else
    page image = fixture_page("tests/pack", "version1.hlopack");
#endif
    fail_each_allocation(open_image, &image);
}
END_TEST

TESTS(image)
{
    tcase_add_test(tc, runs_in_place_or_from_any_address);
    tcase_add_test(tc, version_1_still_runs);
#ifdef HLO_WITH_TILE
    tcase_add_test(tc, version_1_still_runs_on_the_tile_path);
#endif
    tcase_add_test(tc, swapping_reverses_each_field_and_element);
    ADD_TABLE_TEST(tc, damage_is_refused_by_cause, damage);
    ADD_TABLE_TEST(tc, firmware_opens_only_what_it_would_run_as_packed, misfits);
    ADD_TABLE_TEST(tc, no_changed_byte_takes_a_run_out_of_bounds, mutated);
    tcase_add_test(tc, any_allocation_may_fail);
}
