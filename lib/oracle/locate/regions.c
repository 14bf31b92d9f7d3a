/* Follows the search into the regions of a loop, a branch or a call. Their arguments come from the reference. */
#include "oracle/locate/search.h"

#include "tensor/codec.h"

/* A failing loop's body is tried in each of its first iterations, and then at every power of two up to the last. */
enum { FIRST_ITERATIONS = 16, LAST_ITERATION = 1024 };

/* A loop in doubt has its instructions judged in at most this many iterations, which is more than a network has layers.
 */
enum { MOST_ITERATIONS_JUDGED = 128 };

enum { CONDITION, BODY };

static hlo_status run_case(hlo_search *s, const hlo_test_case *c, hlo_bump *memory, hlo_tensor **results, size_t *count)
{
    return hlo_run_reference(c->module, c->args.at, c->args.count, s->judge.run, memory, results, count, s->diag);
}

/* Sets `*goes_on`; if so, and `advances`, gives both regions the next state. It is their leading arguments. */
static hlo_status step_loop(hlo_search *s, hlo_test_case *regions[2], bool advances, bool *goes_on)
{
    hlo_bump memory = {.config = &s->config};
    hlo_tensor *results;
    size_t count = 0;
    hlo_status status = run_case(s, regions[advances], &memory, &results, &count);

    if (status == HLO_OK && !advances)
        *goes_on = *(const char *)results[0].data != 0;
    for (size_t k = 0; status == HLO_OK && advances && k < 2 * count; k++) {
        const hlo_tensor *state = &regions[k % 2]->args.at[k / 2];
        if (hlo_tensor_count(state) != hlo_tensor_count(&results[k / 2]))
            status = HLO_UNSUPPORTED;
        else
            memcpy(state->data, results[k / 2].data, (size_t)hlo_shape_bytes(hlo_shape_of_tensor(state)));
    }
    hlo_bump_release(&memory);
    return status;
}

/* Leaves `regions` at the first iteration in which one fails, and says which; or -1. */
static hlo_status find_iteration(hlo_search *s, hlo_test_case *regions[2], int *failing, int64_t *iteration)
{
    for (*iteration = 0; *iteration <= LAST_ITERATION && !s->is_time_up; ++*iteration) {
        bool is_tried = *iteration < FIRST_ITERATIONS || (*iteration & (*iteration - 1)) == 0, goes_on = false;
        HLO_TRY(step_loop(s, regions, false, &goes_on));
        for (int region = 0; is_tried && region <= goes_on; region++) {
            bool fails = false;
            if (region == 1 || *iteration == 0 || !goes_on)
                HLO_TRY(hlo_try_case(s, regions[region], &fails));
            *failing = fails ? region : -1;
            if (fails)
                return HLO_OK;
        }
        if (!goes_on)
            break;
        HLO_TRY(step_loop(s, regions, true, &goes_on));
    }
    return HLO_OK;
}

static hlo_status locate_in(hlo_search *s, const hlo_test_case *region, bool fails, bool *is_found)
{
    hlo_subject subject = hlo_subject_of(region, s->judge.run);

    return hlo_locate(s, &subject, fails, is_found);
}

static hlo_status cut_loop(hlo_search *s, const hlo_subject *whole, size_t position, hlo_test_case *regions[2])
{
    HLO_TRY(hlo_cut_region(whole, position, CONDITION, &regions[CONDITION], s->diag));
    return hlo_cut_region(whole, position, BODY, &regions[BODY], s->diag);
}

/* Sets `*fails` if a region fails by itself. That is then the finding's cut. */
static hlo_status try_loop(hlo_search *s, const hlo_subject *whole, size_t position, bool *fails, int64_t *iteration)
{
    hlo_test_case *regions[2] = {NULL, NULL};
    hlo_status status = cut_loop(s, whole, position, regions);
    int failing = -1;

    if (status == HLO_OK)
        status = find_iteration(s, regions, &failing, iteration);
    *fails = failing >= 0;
    if (*fails) {
        hlo_test_case_free(s->cut);
        s->cut = regions[failing];
        regions[failing] = NULL;
    }
    hlo_test_case_free(regions[CONDITION]);
    hlo_test_case_free(regions[BODY]);
    return status;
}

/* The region that a call or a branch takes. The case of a branch has its selector as an argument or as a constant. */
static hlo_status find_taken(const hlo_subject *whole, const hlo_node *op, int *region, hlo_diag *diag)
{
    *region = 0;
    if (hlo_opcode_of(op) != HLO_OP_IF && hlo_opcode_of(op) != HLO_OP_CASE)
        return HLO_OK;

    hlo_value selector = hlo_operand_value(op, 0);
    hlo_node maker = hlo_definition(whole->module, selector);
    hlo_test_case *cut;
    HLO_TRY(hlo_cut_with_operands(
        whole, &(hlo_piece){whole->module->entry, 0, 0, {&selector, 1}, .keeps_parameters = false}, &cut, diag));

    const void *data = cut->args.count ? cut->args.at[0].data : hlo_constant_blob(whole->module, &maker).data;
    int64_t choice = hlo_get_element(hlo_operand_shape(op, 0).dtype, data, 0).i, last = hlo_region_count(op) - 1;
    if (hlo_opcode_of(op) == HLO_OP_IF)
        *region = choice ? 0 : 1;
    else
        *region = (int)(choice >= 0 && choice < last ? choice : last);
    hlo_test_case_free(cut);
    return HLO_OK;
}

static hlo_status cut_taken(hlo_search *s, const hlo_subject *whole, size_t position, hlo_test_case **cut)
{
    hlo_node op = hlo_entry_node(whole->module, position);
    int region;

    HLO_TRY(find_taken(whole, &op, &region, s->diag));
    return hlo_cut_region(whole, position, region, cut, s->diag);
}

hlo_status hlo_enter_failing(hlo_search *s, const hlo_subject *whole, size_t position, bool *is_found)
{
    hlo_node op = hlo_entry_node(whole->module, position);
    int64_t iteration = -1;
    bool fails = false;

    if (hlo_opcode_of(&op) == HLO_OP_WHILE) {
        HLO_TRY(try_loop(s, whole, position, &fails, &iteration));
    } else {
        hlo_test_case *cut;
        HLO_TRY(cut_taken(s, whole, position, &cut));
        HLO_TRY(hlo_try_cut(s, cut, &fails));
    }
    /* A fault may be too small to show in one pass through the region, and still show in one of its instructions. */
    if (!fails)
        return s->finding.outcome == HLO_BACKEND_RAN ? hlo_enter_passing(s, whole, position, false, is_found) : HLO_OK;
    HLO_TRY(locate_in(s, s->cut, true, is_found));
    return *is_found ? hlo_enclose(s, &op, iteration) : HLO_OK;
}

static hlo_status judge_iterations(hlo_search *s, const hlo_node *loop, hlo_test_case *regions[2], bool in_doubt,
                                   bool *is_found)
{
    for (int64_t iteration = 0; !s->is_time_up; iteration++) {
        bool goes_on = false;
        HLO_TRY(step_loop(s, regions, false, &goes_on));
        if (goes_on && iteration == MOST_ITERATIONS_JUDGED) {
            hlo_leave_unsettled(s, loop,
                                "is inconclusive as a whole, and too long to judge every iteration. Try fewer");
            break;
        }
        if (iteration == 0)
            HLO_TRY(locate_in(s, regions[CONDITION], false, is_found));
        if (goes_on && !*is_found)
            HLO_TRY(locate_in(s, regions[BODY], false, is_found));
        if (*is_found)
            return hlo_enclose(s, loop, iteration);
        if (!goes_on || !in_doubt || *s->skipped)
            break;
        HLO_TRY(step_loop(s, regions, true, &goes_on));
    }
    return HLO_OK;
}

hlo_status hlo_enter_passing(hlo_search *s, const hlo_subject *whole, size_t position, bool in_doubt, bool *is_found)
{
    hlo_node op = hlo_entry_node(whole->module, position);
    hlo_test_case *regions[2] = {NULL, NULL};
    bool is_loop = hlo_opcode_of(&op) == HLO_OP_WHILE;
    hlo_status status = is_loop ? cut_loop(s, whole, position, regions) : cut_taken(s, whole, position, &regions[0]);

    if (status == HLO_OK)
        status =
            is_loop ? judge_iterations(s, &op, regions, in_doubt, is_found) : locate_in(s, regions[0], false, is_found);
    if (status == HLO_OK && *is_found && !is_loop)
        status = hlo_enclose(s, &op, -1);
    hlo_test_case_free(regions[0]);
    hlo_test_case_free(regions[1]);
    return status;
}
