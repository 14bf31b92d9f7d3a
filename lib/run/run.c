/* Starting and resuming a run. */
#include "base/float_mode.h"
#include "op/isa.h"
#include "run/image.h"
#include "run/kernels.h"

static bool has_shape(const hlo_tensor *tensor, hlo_shape shape)
{
    if (tensor->dtype != shape.dtype || tensor->rank != shape.rank || (shape.rank > 0 && !tensor->dims))
        return false;
    for (int d = 0; d < shape.rank; d++)
        if (tensor->dims[d] != shape.dims[d])
            return false;
    return true;
}

/* Checks the caller's tensors against `values`, and puts them in the slots from `first_slot` on. */
static hlo_status bind_tensors(const hlo_program *program, hlo_frame_header *header, size_t first_slot, hlo_span values,
                               const hlo_tensor *tensors, size_t count, const char *what, hlo_diag *diag)
{
    if (count != values.count || (count > 0 && !tensors))
        return hlo_fail(diag, HLO_INVALID, "the program expects %" PRIu32 " %ss, but got %zu", values.count, what,
                        tensors ? count : 0);
    for (size_t i = 0; i < count; i++) {
        hlo_shape shape = hlo_value_shape(&program->graph, hlo_span_id(&program->graph, values, i));
        size_t alignment = hlo_dtypes[hlo_real_dtype(shape.dtype)].bytes;
        if (!has_shape(&tensors[i], shape))
            return hlo_fail(diag, HLO_INVALID, "%s %zu is %s, but the program expects %s", what, i,
                            hlo_tensor_text(&tensors[i]).text, hlo_shape_text(shape).text);
        /* Some 32-bit targets align a double to 4 bytes. */
        if (shape.count > 0 && (!tensors[i].data || (uintptr_t)tensors[i].data %
                                                        (alignment < _Alignof(double) ? alignment : _Alignof(double))))
            return hlo_fail(diag, HLO_INVALID, "the data of %s %zu is missing or not aligned for its type", what, i);
        header->slots[first_slot + i].data = shape.count > 0 ? tensors[i].data : (char *)header;
    }
    return HLO_OK;
}

static hlo_status check_arena(const hlo_program *program, const void *arena, hlo_diag *diag)
{
    if (!program || !arena || (uintptr_t)arena % HLO_ARENA_ALIGNMENT)
        return hlo_fail(diag, HLO_INVALID, "a run needs a program, and an arena aligned to %d bytes",
                        HLO_ARENA_ALIGNMENT);
    return HLO_OK;
}

static hlo_status start(const hlo_program *program, hlo_frame_header *header, const hlo_run_options *options,
                        hlo_diag *diag)
{
    header->cursor = (hlo_cursor){.function = program->image->entry};
    header->draws = 0;
    return hlo_resume(program, header, options, diag);
}

hlo_status hlo_run_trusted(const hlo_program *program, void *arena, const void *const *data,
                           const hlo_run_options *options, hlo_diag *diag)
{
    HLO_TRY(check_arena(program, arena, diag));

    hlo_frame_header *header = arena;
    for (size_t i = 0; i < hlo_program_parameter_count(program) + hlo_program_result_count(program); i++)
        header->slots[i].data = data[i] ? (char *)data[i] : arena; /* an empty tensor needs no data */
    return start(program, header, options, diag);
}

hlo_status hlo_run(const hlo_program *program, void *arena, size_t arena_size, const hlo_tensor *args, size_t arg_count,
                   const hlo_tensor *results, size_t result_count, const hlo_run_options *options, hlo_diag *diag)
{
    HLO_TRY(check_arena(program, arena, diag));

    const hlo_function_record *entry = hlo_program_entry(program);
    hlo_frame_header *header = arena;
    if (arena_size < entry->frame_size)
        return hlo_fail(diag, HLO_INVALID, "the arena has %zu bytes, but the program needs %" PRIu64, arena_size,
                        entry->frame_size);
    header->cursor = (hlo_cursor){0};
    HLO_TRY(bind_tensors(program, header, 0, entry->parameters, args, arg_count, "argument", diag));
    HLO_TRY(bind_tensors(program, header, arg_count, entry->results, results, result_count, "result", diag));
    return start(program, header, options, diag);
}

bool hlo_has_tile_kernels(const hlo_program *program)
{
    const uint16_t *ids = hlo_section(program->image, HLO_SECTION_KERNELS);

    for (size_t i = 1; i < program->image->sections[HLO_SECTION_KERNELS].size / sizeof *ids; i++)
        if (ids[i] >= HLO_FIRST_TILE_KERNEL)
            return true;
    return false;
}

/* A check that could not see every op would pass without meaning anything. */
static hlo_status check_options(const hlo_program *program, const hlo_run_options *options, hlo_diag *diag)
{
#ifdef HLO_TERSE
    if (options->check_nans || options->instruction_set)
        return HLO_UNSUPPORTED;
#endif
    if ((options->strict || options->check_nans) && hlo_has_tile_kernels(program))
        return hlo_fail(diag, HLO_UNSUPPORTED,
                        "the %s cannot see inside the tile path's fused kernels: use the reference kernels",
                        options->strict ? "strict check" : "check for NaNs");
    return HLO_OK;
}

hlo_status hlo_resume(const hlo_program *program, void *arena, const hlo_run_options *options, hlo_diag *diag)
{
    HLO_TRY(check_arena(program, arena, diag));

    hlo_frame_header *header = arena;
    if (header->cursor.function != program->image->entry)
        return hlo_fail(diag, HLO_INVALID, "the arena holds no paused run of this program");

    hlo_run_options full;
    hlo_copy_options(&full, sizeof full, options);
    HLO_TRY(check_options(program, &full, diag));

    hlo_cancellation cancellation = {full.cancel, false};
    hlo_frame frame = {.graph = &program->graph,
                       .memory = arena,
                       .constants = hlo_section(program->image, HLO_SECTION_CONSTANTS),
                       .kernels = program->kernels,
                       .codecs = program->codecs,
                       .options = &full,
                       .diag = diag,
                       .cancellation = full.cancel ? &cancellation : NULL,
                       .draws = &header->draws,
                       .steps_left = full.max_steps ? full.max_steps : UINT64_MAX,
                       .is_observed = full.before || full.after || full.check_nans,
                       .walk = hlo_walk};
#ifdef HLO_RUNTIME_ONLY
    const hlo_isa linked_isa = {
        program->linked->steps, program->linked->micro_kernels, HLO_RUNTIME_LANES, NULL, NULL, NULL};
    frame.isa = &linked_isa;
#endif
    hlo_status status;
    HLO_IN_IEEE_MODE(status = hlo_walk(&frame, &header->cursor));
    if (status == HLO_PAUSED)
        return hlo_fail(diag, status, "the run has not ended after %" PRIu64 " steps", full.max_steps);
    header->cursor.function = 0;
    return status;
}
