/* Finds which numbers of the results are those of a factor. Between a factorization and a result there may be any
 * number of ops that only move or select, so they are not analysed but tried: one run puts each number's tag in its
 * place, and the results show where the tags went. Three more runs, with real factors, must bear that out. */
#include "oracle/judge/factors.h"

#include "tensor/codec.h"

/* Those of a long loop's later iterations are left to the trials. */
enum { MOST_RECORDS = 1024 };

/* The float that stands for tag t is FLOAT_BASE + t * FLOAT_STEP, which no usual arithmetic makes of another. An
 * integer tag leaves room for the 1 that JAX takes from LAPACK's pivots. */
static const double FLOAT_BASE = 3141592653.589793, FLOAT_STEP = 0.7071067811865476;
enum { INTEGER_BASE = 1 << 28, INTEGER_STEP = 4, MOST_TAGS = 1 << 28 };

/* Number i of result `result` is sign * (the tagged number) + offset. */
typedef struct {
    size_t result, i, tag;
    int sign, offset;
} origin;

typedef struct {
    hlo_hearing *hearing;
    hlo_factors factors;
    HLO_VECTOR(origin) origins;
} inquest;

static double float_tag(size_t tag)
{
    return FLOAT_BASE + (double)tag * FLOAT_STEP;
}

/* Gives `count` if x is none of the first `count` tags. */
static size_t tag_of_float(double x, size_t count)
{
    double tag = rint((x - FLOAT_BASE) / FLOAT_STEP);

    return tag >= 0 && tag < (double)count && float_tag((size_t)tag) == x ? (size_t)tag : count;
}

static hlo_view tensor_of(const hlo_frame *frame, const hlo_node *op, int index)
{
    return index == HLO_FACTORED ? hlo_operand(frame, op, 0) : hlo_result(frame, op, index - 1);
}

/* A status is no factor: the module must see the real one. */
static hlo_factor factor_of(hlo_shape shape, int batch_rank, size_t first)
{
    int rank = shape.rank - batch_rank;

    return (hlo_factor){first, rank == 2 ? (size_t)shape.dims[batch_rank] : 1,
                        rank > 0 ? (size_t)shape.dims[shape.rank - 1] : 0, hlo_parts_of(shape.dtype),
                        shape.dtype == HLO_S32};
}

static size_t count_of(const hlo_record *record, int index)
{
    const hlo_factor *factor = &record->tensors[index];

    return record->members * factor->rows * factor->columns * factor->parts;
}

/* Q is formed from the factors of the reflectors, which are a QR's last result. */
static void link_to_qr(hlo_factors *factors, const hlo_view *taus, size_t members)
{
    for (size_t r = 0; r < factors->records.count && taus->shape.count > 0; r++) {
        hlo_record *qr = &factors->records.at[r];
        if ((qr->site->op == HLO_OP_QR || qr->site->op == HLO_OP_PIVOTED_QR) && qr->members == members &&
            hlo_doubles(taus)[0] == float_tag(qr->tensors[hlo_result_count(&qr->op)].first))
            qr->formed_q = factors->records.count;
    }
}

static hlo_status add_record(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_factors *factors = trials->factors;
    int batch_rank = hlo_operand_shape(op, 0).rank - 2;
    hlo_record record = {trials->site, *op, (size_t)hlo_dims_product(hlo_operand_shape(op, 0), 0, batch_rank),
                         .formed_q = 0};
    size_t next = factors->numbers.count;

    for (int i = 0; i <= hlo_result_count(op); i++) {
        record.tensors[i] = factor_of(tensor_of(frame, op, i).shape, batch_rank, next);
        next += count_of(&record, i);
    }
    if (factors->records.count != factors->executions || factors->records.count == MOST_RECORDS || next > MOST_TAGS)
        return HLO_OK;
    if (hlo_opcode_of(op) == HLO_OP_FORM_Q) {
        hlo_view taus = hlo_operand(frame, op, 1);
        link_to_qr(factors, &taus, record.members);
    }
    if (!HLO_RESERVE(trials->config, &factors->numbers, next - factors->numbers.count) ||
        !HLO_PUSH(trials->config, &factors->records, record))
        return hlo_out_of_memory(frame->diag);
    for (; factors->numbers.count < next; factors->numbers.count++)
        factors->numbers.at[factors->numbers.count] = (hlo_tagged){.state = HLO_UNCLAIMED};
    return HLO_OK;
}

/* NULL if this run has taken another way than the first. */
static hlo_record *current_record(const hlo_trials *trials)
{
    hlo_factors *factors = trials->factors;
    hlo_record *record =
        factors->executions < factors->records.count ? &factors->records.at[factors->executions] : NULL;

    if (record && record->site != trials->site)
        record->is_lost = true;
    return record && !record->is_lost ? record : NULL;
}

static void keep_version(hlo_factors *factors, const hlo_record *record, int index, const hlo_view *view)
{
    hlo_tagged *numbers = &factors->numbers.at[record->tensors[index].first];

    for (size_t i = 0; i < count_of(record, index); i++)
        numbers[i].versions[factors->version] =
            hlo_real_at(hlo_real_dtype(view->shape.dtype), view->data, (ptrdiff_t)i);
}

hlo_status hlo_note_factored(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_view operand = hlo_operand(frame, op, 0);

    if (trials->factors->version == HLO_AS_CLAIMED)
        return add_record(frame, op);
    if (current_record(trials))
        keep_version(trials->factors, current_record(trials), HLO_FACTORED, &operand);
    return HLO_OK;
}

static void put_tags(const hlo_record *record, int index, const hlo_view *view)
{
    for (size_t i = 0, tag = record->tensors[index].first; i < count_of(record, index); i++, tag++) {
        if (record->tensors[index].is_of_integers)
            ((int32_t *)(void *)view->data)[i] = (int32_t)(INTEGER_BASE + INTEGER_STEP * tag);
        else
            hlo_doubles(view)[i] = float_tag(tag);
    }
}

/* Noisy factors are rounded, so that a conversion that is exact for a backend is exact here too. */
void hlo_note_factors(hlo_frame *frame, const hlo_node *op)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_factors *factors = trials->factors;
    const hlo_record *record = current_record(trials);

    for (int index = 1; record && index <= hlo_result_count(op); index++) {
        hlo_view view = tensor_of(frame, op, index);
        bool is_rounded = trials->plan.kind == HLO_TRIAL_NOISY && !record->tensors[index].is_of_integers;
        for (size_t i = 0; is_rounded && i < count_of(record, index); i++)
            hlo_doubles(&view)[i] = hlo_round_to(&trials->site->format, hlo_doubles(&view)[i]);
        if (factors->version == HLO_AS_CLAIMED)
            put_tags(record, index, &view);
        else
            keep_version(factors, record, index, &view);
    }
    factors->executions++;
}

/* Gives the results, or NULL if the run did not come to its end with results of the same shapes. */
static hlo_status run_for(inquest *q, int version, const hlo_tensor **results, hlo_diag *diag)
{
    hlo_hearing *h = q->hearing;
    hlo_trials *worker = h->stage->workers[0];
    bool is_noisy = version == HLO_AS_NOISY || version == HLO_AS_NOISY_AGAIN;
    hlo_trial_plan plan = {is_noisy ? HLO_TRIAL_NOISY : HLO_TRIAL_WIDE, (uint64_t)version, 1, h->reading};

    q->factors.version = version;
    q->factors.executions = 0;
    worker->factors = &q->factors;

    hlo_status status = hlo_stage_run(h->stage, &plan, 1, diag);
    worker->factors = NULL;
    h->stage->runs++;
    *results = worker->status == HLO_OK ? worker->results : NULL;
    for (size_t r = 0; *results && r < h->count; r++)
        if (hlo_tensor_count(&worker->results[r]) != hlo_tensor_count(&h->verdict->results[r].expected))
            *results = NULL;
    for (size_t r = q->factors.executions; r < q->factors.records.count; r++)
        q->factors.records.at[r].is_lost = true;
    return status;
}

static double number_of(const hlo_tensor *results, const origin *o)
{
    return hlo_real_at(hlo_real_dtype(results[o->result].dtype), results[o->result].data, (ptrdiff_t)o->i);
}

/* Fills in the rest of `o`, and gives whether its number is a tag. */
static bool read_tag(const hlo_tensor *results, size_t tags, origin *o)
{
    double x = number_of(results, o);

    o->sign = x < 0 ? -1 : 1;
    if (hlo_dtype_is(results[o->result].dtype, HLO_KIND_INEXACT)) {
        o->tag = tag_of_float(fabs(x), tags);
        return o->tag < tags;
    }

    double tag = rint((x - INTEGER_BASE) / INTEGER_STEP);
    if (tag < 0 || tag >= (double)tags)
        return false;
    o->tag = (size_t)tag;
    o->offset = (int)(x - INTEGER_BASE - tag * INTEGER_STEP);
    return true;
}

static hlo_status find_origins(inquest *q, hlo_diag *diag)
{
    const hlo_hearing *h = q->hearing;
    const hlo_tensor *results;

    HLO_TRY(run_for(q, HLO_AS_CLAIMED, &results, diag));
    for (size_t r = 0; results && r < h->count; r++) {
        for (size_t i = 0; i < h->evidence[r].envelope.count; i++) {
            origin o = {.result = r, .i = i};
            if (read_tag(results, q->factors.numbers.count, &o) && !HLO_PUSH(h->memory.config, &q->origins, o))
                return hlo_out_of_memory(diag);
        }
    }
    return HLO_OK;
}

/* Drops the origins that this run contradicts, as it does if the module sorts the factors by their values. */
static hlo_status confirm_origins(inquest *q, int version, hlo_diag *diag)
{
    const hlo_tensor *results;
    size_t kept = 0;

    HLO_TRY(run_for(q, version, &results, diag));
    for (size_t k = 0; results && k < q->origins.count; k++) {
        origin o = q->origins.at[k];
        double source = q->factors.numbers.at[o.tag].versions[version], found = number_of(results, &o);
        if (found == o.sign * source + o.offset || (isnan(found) && isnan(source)))
            q->origins.at[kept++] = o;
    }
    q->origins.count = kept;
    return HLO_OK;
}

static double claim_of(const inquest *q, const origin *o)
{
    return (q->hearing->evidence[o->result].envelope.got_reals[o->i] - o->offset) * o->sign;
}

static void settle(const inquest *q, const origin *o)
{
    const hlo_tagged *number = &q->factors.numbers.at[o->tag];
    hlo_evidence *evidence = &q->hearing->evidence[o->result];
    const char *definition = number->definition;

    if (number->state == HLO_CLAIMED || number->state == HLO_IS_UNDECIDED)
        return;
    if (number->state == HLO_HOLDS && claim_of(q, o) != number->versions[HLO_AS_CLAIMED])
        definition = "it differs from another copy of the same factor";
    if (number->state == HLO_IS_FREE)
        hlo_envelope_settle(&evidence->envelope, o->i, HLO_UNSPECIFIED);
    else
        hlo_envelope_settle(&evidence->envelope, o->i, definition ? HLO_REFUTED : 0);
    if (definition && !evidence->refutation)
        evidence->refutation = definition;
    evidence->settled_catches = hlo_larger(evidence->settled_catches, number->catches);
}

static hlo_status inquire(inquest *q, hlo_diag *diag)
{
    HLO_TRY(find_origins(q, diag));
    for (int version = HLO_AS_EXACT; version < HLO_AS_CLAIMED && q->origins.count > 0; version++)
        HLO_TRY(confirm_origins(q, version, diag));
    for (size_t k = q->origins.count; k-- > 0;) {
        hlo_tagged *number = &q->factors.numbers.at[q->origins.at[k].tag];
        number->versions[HLO_AS_CLAIMED] = claim_of(q, &q->origins.at[k]);
        number->state = HLO_CLAIMED;
    }
    for (size_t r = 0; r < q->factors.records.count && q->origins.count > 0; r++)
        if (!q->factors.records.at[r].is_lost &&
            !hlo_check_definition(&q->factors, &q->factors.records.at[r], q->hearing->memory.config))
            return hlo_out_of_memory(diag);
    for (size_t k = 0; k < q->origins.count; k++)
        settle(q, &q->origins.at[k]);
    return HLO_OK;
}

hlo_status hlo_judge_factors(hlo_hearing *h, hlo_diag *diag)
{
    inquest q = {.hearing = h};
    hlo_status status = inquire(&q, diag);

    hlo_release(h->memory.config, q.factors.records.at);
    hlo_release(h->memory.config, q.factors.numbers.at);
    hlo_release(h->memory.config, q.origins.at);
    return status;
}
